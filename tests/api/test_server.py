"""`reciproca serve` as processes, on ports of the loopback interface."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
import requests
from support import require

from reciproca import Community
from reciproca.graph_schema.scratch import PREFIX
from reciproca.loaders.generated import generated_community

ME = "researcher-001"


class Server:
    def __init__(self, process):
        self.process = process

    def started(self):
        links = (re.search(r"(http://127\.0\.0\.1:\d+)/#token=(\S+)", line) for line in self.process.stderr)
        self.site, self.token = next(filter(None, links)).groups()
        return self

    def __call__(self, method, path, json=None, token=None, **options):
        with requests.Session() as session:
            session.trust_env = False  # no proxy
            headers = {"Authorization": f"Bearer {token or self.token}"}
            return session.request(method, f"{self.site}/api{path}", json=json, headers=headers, timeout=120, **options)

    def ok(self, *request, **options):
        response = self(*request, **options)
        assert response.ok, response.text
        return response.json() if response.content else None

    def peers(self, who):
        return [row["peer_id"] for row in self.ok("GET", f"/researchers/{who}/peers")["peers"]]

    def upload(self, text):
        return self.ok("POST", "/uploads", files={"files": ("people.csv", text)})["id"]

    def workers(self):
        require(Path("/proc/self/task").exists(), "Linux's list of processes")
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if state_of(folder.name)[1] == self.process.pid and b"spawn_main" in (folder / "cmdline").read_bytes():
                    found.append(int(folder.name))
        return found


def state_of(pid):
    state, parent, *_ = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return state, int(parent)


def is_gone(pid):
    with suppress(OSError):
        return state_of(pid)[0] == "Z"
    return True


def eventually(condition):
    deadline = time.monotonic() + 300
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


@pytest.fixture
def launch(db, tmp_path):
    """launch(*options, **variables) starts a Server, whose temporary files go under tmp_path."""
    environment = {name: value for name, value in os.environ.items() if not re.match("RECIPROCA_(TOKEN|URL)", name)}
    command = [sys.executable, "-c", "from reciproca.cli import main; main()", "serve", "--port", "0"]
    with ExitStack() as stack:

        def launched(*options, **variables):
            chosen = environment | {"TMPDIR": str(tmp_path)} | variables
            process = subprocess.Popen([*command, *options], stderr=subprocess.PIPE, text=True, env=chosen)
            stack.enter_context(process)
            stack.callback(process.kill)
            return Server(process)

        yield launched


def test_a_kill_loses_no_write_and_leaves_nothing_behind(generated, community, launch, tmp_path):
    server = launch().started()
    peer = server.peers(ME)[0]
    server.ok("POST", f"/researchers/{ME}/contacts", {"peer": peer})
    upload = server.upload("name\nNew Comer\n")
    (kept,) = tmp_path.glob(f"{PREFIX}*/files/*/0/people.csv")

    def while_writers_wait():
        server.ok("POST", "/imports", {"upload": upload})
        workers = eventually(server.workers)
        server.process.kill()
        eventually(lambda: all(map(is_gone, workers)))
        yield from ()

    community._store().commit(while_writers_wait())  # so the worker cannot end by finishing
    eventually(lambda: not kept.exists())
    assert community.inbox(ME).row(0)[::2] == (peer, "sent")
    assert peer not in community.recommend(ME)["peer_id"]


def test_it_stops_when_told_to_though_its_workers_are_killed(generated, launch, tmp_path):
    server = launch().started()
    server.ok("POST", f"/researchers/{ME}/contacts", {"peer": server.peers(ME)[0]})
    server.ok("POST", "/refits")
    for worker in eventually(server.workers):
        os.kill(worker, signal.SIGKILL)
    server.process.terminate()
    assert server.process.wait(60) == 0
    assert not list(tmp_path.glob(f"{PREFIX}*"))


def test_two_servers_on_one_neo4j_see_each_others_writes(neo4j_address, launch, tmp_path):
    """Each has its own caches, as if on its own machine."""
    with Community(neo4j_address) as community:
        community.import_files(*generated_community(30, 0).values(), source="generated")
    servers = [launch("--db", neo4j_address, XDG_CACHE_HOME=str(tmp_path / name)) for name in ("one", "other")]
    one, other = (server.started() for server in servers)

    link = one.ok("POST", "/links", {"people": [ME]})["links"][0]["token"]
    written, declined, unwilling, forgotten, *_ = other.peers(ME)
    with ThreadPoolExecutor(2) as pool:
        before = one.ok("GET", "/stats")["counts"]["contacts"]
        list(pool.map(lambda at: at.ok("POST", f"/researchers/{ME}/contacts", {"peer": written}, link), servers))
    assert other.ok("GET", "/stats")["counts"]["contacts"] == before + 1
    assert other.ok("GET", f"/researchers/{written}/inbox")["received"][0]["peer_id"] == ME
    one.ok("POST", f"/researchers/{declined}/contacts", {"peer": ME, "action": "decline"})
    one.ok("PATCH", f"/researchers/{unwilling}/settings", {"opted_out": True})
    assert not {written, declined, unwilling} & set(other.peers(ME))
    one.ok("DELETE", f"/links/{ME}")
    assert other("GET", "/session", token=link).status_code == 401

    def experts(server, question):
        return [row["expert_id"] for row in server.ok("GET", f"/questions/{question}/experts?budget=1")["experts"]]

    def invited(server, question):
        return server("POST", f"/questions/{question}/invitations", {"experts": [best], "budget": 1}).status_code

    for question in ("q1", "q2", "q3"):
        one.ok("PUT", f"/questions/{question}", {"title": "How does a laser affect a qubit?"})
    answerer = experts(other, "q1")[0]
    one.ok("PUT", "/answers/a1", {"question": "q1", "answerer": answerer})
    best, *rest = experts(other, "q1")
    assert answerer not in [best, *rest]
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(invited, servers, ("q1", "q2"))) == [204, 409]
    assert all(best not in experts(server, "q3") for server in servers)

    one.ok("POST", "/imports", {"upload": one.upload("name,interests\nNew Comer,glacier\n")})
    eventually(lambda: other("GET", "/researchers/new-comer/peers").ok)

    def cached(text):
        with suppress(FileNotFoundError):
            return [file for file in tmp_path.glob("o*/**/*.zip") if text.encode() in file.read_bytes()]
        return True

    assert cached(forgotten)
    with Community(neo4j_address) as community:
        community.forget_person(forgotten)
    for server in servers:
        assert server("GET", f"/researchers/{forgotten}").status_code == 404
        assert forgotten not in server.peers(ME)
    eventually(lambda: not cached(forgotten))


def test_mistakes_at_the_start_are_named(cli, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another --port" in cli("serve", "--port", taken.getsockname()[1]).err
    assert "There is no database" in cli("serve", "--port", 0).err
    assert "not a site's address" in cli("serve", "--port", 0, "--url", "peers.example.org").err
    monkeypatch.setenv("RECIPROCA_TOKEN", "short")
    assert cli("serve", "--port", 0).code == 2
