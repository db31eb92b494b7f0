"""Servers on loopback, in place of those that the examples name."""

import json
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import ProxyHandler, build_opener

WORK = {"id": "https://openalex.org/W1", "title": "On engines", "authorships": [{"raw_author_name": "Ada Lovelace"}]}


@contextmanager
def service(*arguments):
    """Run a `reciproca` command that serves, on a free port, and give its address once it answers."""
    command = [sys.executable, "-c", "from reciproca.cli import main; main()", *arguments, "--port", "0"]
    if "serve" in arguments:
        command += ["--host", "127.0.0.1", "--url", ""]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8") as server:
        try:
            said = ""
            while not (address := re.search(r"http://127\.0\.0\.1:\d+", said)):
                said += (line := server.stdout.readline())
                assert line, said
            build_opener(ProxyHandler({})).open(f"{address[0]}/api/health", timeout=120).close()
            yield address[0]
        finally:
            server.terminate()


@contextmanager
def scheduler():
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        yield cluster.scheduler_address


class _OpenAlex(BaseHTTPRequestHandler):
    def do_GET(self):
        works = {"meta": {"count": 1, "next_cursor": None}, "results": [WORK]}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(works if "/works" in self.path else {"id": "https://openalex.org/I1"}).encode())


@contextmanager
def openalex():
    with HTTPServer(("127.0.0.1", 0), _OpenAlex) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
