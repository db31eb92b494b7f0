"""A server that refuses, is down or dies gives one message, without the password."""

import socket
import subprocess
import sys
import textwrap

import pytest
from either_store import scratch_server
from support import ROOT

SECRET = "not-the-password"


def assert_one_message(code, message, cause, password=SECRET):
    assert (code, len(message.splitlines())) == (2, 1), message
    assert cause in message
    assert password not in message


def test_a_wrong_password(neo4j_address, cli, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", SECRET)
    run = cli("stats", "--db", neo4j_address)
    assert_one_message(run.code, run.err, "refused the password of user 'neo4j'")


@pytest.mark.parametrize("scheme", ["neo4j", "bolt"])
def test_a_server_that_is_down(cli, monkeypatch, scheme):
    monkeypatch.setenv("NEO4J_PASSWORD", SECRET)
    with socket.socket() as reserved:  # bound, so that nobody else listens there
        reserved.bind(("127.0.0.1", 0))
        run = cli("stats", "--db", f"{scheme}://127.0.0.1:{reserved.getsockname()[1]}")
    assert_one_message(run.code, run.err, "cannot be reached")


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        (f"neo4j://neo4j:{SECRET}@db.invalid", "NEO4J_PASSWORD"),
        (f"neo4j://db.invalid?password={SECRET}", "looks like"),
        ("http://db.invalid:7474", "looks like"),
        ("neo4j://db.invalid:port", "looks like"),
    ],
)
def test_an_unusable_address_is_not_repeated(cli, address, cause):
    run = cli("stats", "--db", address)
    assert_one_message(run.code, run.err, cause)


def test_a_server_that_dies_during_an_import(files):
    scratch_server()  # so Java and the server's libraries are at hand for a second one
    script = """
        import os, signal, sys
        from reciproca.cli import main
        from reciproca.graph_schema.neo4j import store

        def kill_the_server(table, rows, since, new_block=store._new_block):
            if table.name == "papers":
                os.kill(int(os.environ["SCRATCH_NEO4J_PID"]), signal.SIGKILL)
            return new_block(table, rows, since)

        store._new_block = kill_the_server
        print(os.environ["NEO4J_PASSWORD"])
        main(["import", "--db", os.environ["NEO4J_URI"], *sys.argv[1:]])
    """
    command = [ROOT / "scripts" / "neo4j", sys.executable, "-c", textwrap.dedent(script), *files]
    run = subprocess.run(command, capture_output=True, text=True)
    assert_one_message(run.returncode, run.stderr, "stopped answering", password=run.stdout.strip())
