"""SIGKILL at a random moment: what was acknowledged stays, nothing half-written shows, and the next command works."""

import json
import re
import shutil
from contextlib import suppress
from http.client import HTTPException
from itertools import combinations
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from faults.harness import PHASES, Process

from reciproca import Community

WHO = "researcher-001"
QUERY = "MATCH (a:Researcher)-[c:CONTACTED]->(b) RETURN a.name, b.name, c.time ORDER BY c.time, a.name, b.name"


def rehearsed(*command):
    process = Process(*command, kill=(None, None, None)).finish()
    assert process.code == 0, process.output
    return process


def test_a_first_import(subject, editions, rounds):
    steps = rehearsed(*editions.command(0)).steps
    for _ in rounds:
        subject.erase()
        process = rounds.kill(steps, *editions.command(0))
        assert subject.imported() == editions.record(0) or (process.code and not subject.imported())
        editions.load(subject.address, 0)
        assert subject.imported() == editions.record(0)
        subject.assert_whole()
        subject.assert_no_litter()


def test_an_import_that_replaces_another(subject, editions, rounds):
    editions.load(subject.address, 0)
    steps = rehearsed(*editions.command(1)).steps
    for number in rounds:
        old, new = 1 - number % 2, number % 2
        with Community(subject.address) as community:
            community.record_contact(WHO, "researcher-002")
        process = rounds.kill(steps, *editions.command(new))
        assert subject.imported() in [editions.record(new)] + [editions.record(old)] * bool(process.code)
        subject.assert_whole()
        editions.load(subject.address, new)
        assert (subject.imported(), len(subject.live_contacts())) == (editions.record(new), number + 1)
        subject.assert_whole()
        subject.assert_no_litter()


def test_an_import_leaves_nothing_in_the_temporary_folder(db, editions, temporary):
    process = Process(*editions.command(0), kill=(PHASES.index("writing the record"), 0, 1)).finish()
    assert (process.code, list(temporary.iterdir())) == (-9, [])


def test_a_copy(subject, editions, rounds, tmp_path, cli):
    editions.load(tmp_path / "original", 0)
    command = "copy", tmp_path / "original", subject.address
    steps = rehearsed(*command).steps
    for _ in rounds:
        subject.erase()
        process = rounds.kill(steps, *command)
        assert subject.imported() == editions.record(0) or (process.code and not subject.imported())
        assert cli(*command).code == 0
        assert subject.imported() == editions.record(0)
        subject.assert_whole()
        subject.assert_no_litter()


@pytest.mark.parametrize(
    ("address", "command"),
    [("embedded", ("recommend", WHO)), ("neo4j", ("recommend", WHO)), ("embedded", ("cypher", QUERY))],
    ids=["embedded", "neo4j", "cypher"],
    indirect=["address"],
)
def test_a_fit(subject, editions, rounds, cli, command):
    editions.load(subject.address, 0)
    command = *command, "--format", "csv"
    expected = cli(*command).rows
    shutil.rmtree(subject.cache_folder())
    steps = rehearsed(*command).steps
    for _ in rounds:
        shutil.rmtree(subject.cache_folder())
        rounds.kill(steps, *command)
        assert cli(*command).rows == expected != []
        assert len(list(subject.cache_folder().rglob(".*"))) <= 1  # if it was all but done; the next write removes it


def test_the_server(subject, editions, rounds, monkeypatch):
    editions.load(subject.address, 0)
    monkeypatch.setenv("RECIPROCA_TOKEN", token := "the-operator-of-these-tests")
    monkeypatch.delenv("RECIPROCA_URL", raising=False)
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    with Community(subject.address) as community:
        snapshot = community._view().snapshot
    ids, met = snapshot.people["id"], set(snapshot.contacts.select("sender", "recipient").rows())
    strangers = ((ids[a], ids[b]) for a, b in combinations(range(len(ids)), 2) if not {(a, b), (b, a)} & met)
    stored = []
    for _ in rounds:
        server = Process("serve", "--port", 0, kill=rounds.aim({"writing the record": 500}))
        try:
            site = next(filter(None, (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.lines)))[0]
            with suppress(OSError, HTTPException):
                for pair in strangers:
                    body = json.dumps({"peer": pair[1]}).encode()
                    request = Request(f"{site}/api/researchers/{pair[0]}/contacts", body, headers)
                    try:
                        build_opener(ProxyHandler({})).open(request, timeout=120).close()
                    except HTTPError as error:
                        pytest.fail(error.read().decode())
                    stored.append(pair)
        finally:
            rounds.count(server.finish(patience=5))
        assert subject.live_contacts() in (stored, [*stored, pair])
        stored = subject.live_contacts()
        subject.assert_whole()
