"""`reciproca serve` as a process, on a port of the loopback interface."""

import json
import os
import re
import socket
import subprocess
import sys
from urllib.request import ProxyHandler, Request, build_opener

ME = "researcher-001"


def test_an_acknowledged_write_survives_a_kill(generated, community):
    environment = {
        name: value for name, value in os.environ.items() if name not in ("RECIPROCA_TOKEN", "RECIPROCA_URL")
    }
    command = [sys.executable, "-c", "from reciproca.cli import main; main()", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            links = (re.search(r"(http://127\.0\.0\.1:\d+)/#token=(\S+)", line) for line in server.stderr)
            site, token = next(filter(None, links)).groups()

            def call(path, body=None):
                headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
                request = Request(f"{site}/api/researchers/{ME}/{path}", body and json.dumps(body).encode(), headers)
                return json.load(build_opener(ProxyHandler({})).open(request, timeout=60))

            peer = call("peers")["peers"][0]["peer_id"]
            call("contacts", {"peer": peer})
        finally:
            server.kill()
    assert community.inbox(ME).row(0)[::2] == (peer, "sent")
    assert peer not in community.recommend(ME)["peer_id"]


def test_mistakes_at_the_start_are_named(cli, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another --port" in cli("serve", "--port", taken.getsockname()[1]).err
    assert "There is no database" in cli("serve", "--port", 0).err
    assert "not a site's address" in cli("serve", "--port", 0, "--url", "peers.example.org").err
    monkeypatch.setenv("RECIPROCA_TOKEN", "short")
    assert cli("serve", "--port", 0).code == 2
