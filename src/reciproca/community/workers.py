"""Heavy work in a process of its own, where it takes neither the GIL nor polars' threads from a server's readers."""

import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from reciproca.community import Community
from reciproca.errors import ReciprocaError, StoreError
from reciproca.progress import Step

Report = Callable[[str, int, int | None], None]
"""Is told the name of a stage, the steps done, and the steps in all if that is known."""

NICENESS = 19
IDLE_SECONDS = 60
SECONDS_BETWEEN_REPORTS = 0.2


def unreported(label: str, done: int, total: int | None) -> None:
    pass


class Worker:
    """Starts on its first task, takes one at a time, and ends with the process that made it."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._turn, self._starting = threading.Lock(), threading.Lock()
        self._process: BaseProcess | None = None
        self._is_closed = False

    def run(self, task: Callable[[Community], Any], report: Report = unreported) -> Any:
        """`task` and its result must be fit to be sent to another process."""
        with self._turn:
            with self._starting:  # or `close` could miss a process that is just taking the place of a dead one
                if self._is_closed:
                    raise StoreError("The server is stopping.")
                if self._process is None or not self._process.is_alive():
                    self._start()
            try:
                self._pipe.send(task)
                while (message := self._pipe.recv())[0] == "progress":
                    report(*message[1])
            except (EOFError, OSError) as error:
                self._process = None
                raise StoreError("The process that did this work was stopped, perhaps for lack of memory.") from error
        if message[0] == "failed":
            raise message[1]
        return message[1]

    def close(self) -> None:
        """Whatever it is writing is undone, since a batch is stored whole or not at all."""
        with self._starting:
            self._is_closed, process = True, self._process
        if process is not None:
            process.kill()
            process.join()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would inherit locks that other threads hold
        self._pipe, theirs = context.Pipe()
        with theirs:
            process = context.Process(target=_work, args=(self._address, theirs), daemon=True)
            process.start()
        self._process = process


def _work(address: str, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, which then stops its workers
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    with Community(address, progress=partial(_reported, pipe)) as community, suppress(EOFError, BrokenPipeError):
        while True:
            if not pipe.poll(IDLE_SECONDS):
                community.close()  # which frees its snapshot and models
            task = pipe.recv()
            try:
                pipe.send(("done", task(community)))
            except ReciprocaError as error:
                pipe.send(("failed", error))
            except Exception:
                pipe.send(("failed", RuntimeError(traceback.format_exc())))


def _end_with_the_server() -> None:
    """A server that is killed cannot stop its workers."""
    if (server := multiprocessing.parent_process()) is not None:
        server.join()
        os._exit(1)


def _reported(pipe: Connection, steps: Iterable[Step], label: str, total: int | None = None) -> Iterator[Step]:
    total = len(steps) if total is None and isinstance(steps, Sized) else total
    pipe.send(("progress", (label, 0, total)))
    last = time.monotonic()
    for done, step in enumerate(steps, 1):
        yield step
        if time.monotonic() - last > SECONDS_BETWEEN_REPORTS:
            pipe.send(("progress", (label, done, total)))
            last = time.monotonic()
