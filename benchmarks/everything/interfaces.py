"""The three ways in. Each runs the product in processes of its own, whose memory is watched."""

import os
import re
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import psutil
import requests

COMMAND = Path(sys.executable).with_name("reciproca")


class RefusedError(Exception):
    pass


@contextmanager
def peak_memory():
    """A list whose one item becomes the most bytes that our descendants held together, sampled 20 times a second."""
    peak, done = [0], threading.Event()

    def watch():
        while True:
            with suppress(psutil.Error):
                peak[0] = max(peak[0], sum(child.memory_info().rss for child in psutil.Process().children(True)))
            if done.wait(0.05):
                return

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()


@contextmanager
def cli(db):
    def ask(arguments):
        ended = subprocess.run([COMMAND, *arguments, "--db", db], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        if ended.returncode:
            raise RefusedError(f"exit {ended.returncode}: {ended.stderr.decode()[-300:]}")

    yield ask


@contextmanager
def python(db):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        process.submit(_opened, db).result()
        yield lambda call: process.submit(_call, db, *call).result()


@cache
def _community(db):
    from reciproca import Community

    return Community(db)


def _opened(db):
    _community(db)


def _call(db, method, arguments, keywords):
    from reciproca import ReciprocaError

    try:
        getattr(_community(db), method)(*arguments, **keywords)
    except ReciprocaError as error:
        raise RefusedError(str(error)) from None


@contextmanager
def http(db):
    token = secrets.token_hex(16)
    command = [COMMAND, "serve", "--port", "0", "--create", "--allow-cypher", "--db", db]
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(command, stderr=log, env=os.environ | {"RECIPROCA_TOKEN": token}) as server,
        requests.Session() as session,
    ):
        session.headers["Authorization"] = f"Bearer {token}"
        session.trust_env = False
        try:
            while not (address := re.search(r"http://127\.0\.0\.1:\d+", Path(log.name).read_text())):
                if server.poll() is not None:
                    raise RefusedError(Path(log.name).read_text())
                time.sleep(0.05)
            yield _Client(session, f"{address[0]}/api").ask
        finally:
            server.terminate()


class _Client:
    def __init__(self, session, address):
        self._session, self._address = session, address

    def ask(self, request):
        method, path, body = request
        body = body and {name: self._uploaded(value) for name, value in body.items()}
        answer = self._send(method, path, json=body)
        if answer.status_code == 202:
            while (job := self._send("GET", f"/jobs/{answer.json()['id']}").json())["state"] != "done":
                if job["state"] == "failed":
                    raise RefusedError(job["error"])
                time.sleep(0.05)

    def _uploaded(self, value):
        if not (isinstance(value, list) and isinstance(value[0], Path)):
            return value
        paths = [file for path in value for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
        with ExitStack() as files:
            parts = [("files", files.enter_context(path.open("rb"))) for path in paths]
            return self._send("POST", "/uploads", files=parts).json()["id"]

    def _send(self, method, path, **content):
        try:
            answer = self._session.request(method, self._address + path, **content)
        except requests.ConnectionError as error:  # as when an upload is too large
            raise RefusedError(str(error)) from None
        if not answer.ok:
            raise RefusedError(f"{answer.status_code}: {answer.text[:300]}")
        return answer


INTERFACES = {"cli": cli, "python": python, "http": http}
