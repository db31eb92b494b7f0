"""Every format so far opens whole, and a newer one is refused untouched. The samples' people are made up."""

import base64
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
from either_store import assert_in_step

from reciproca import Community, StoreError
from reciproca.graph_schema.address import is_server
from reciproca.graph_schema.facts import FORMAT_VERSION

SAMPLES = Path(__file__).parent / "samples"
COMMANDS = [("stats",), ("recommend", "ada"), ("cypher", "RETURN 1"), ("contact", "ada", "eve"), ("serve", "--port", 0)]


def restore_folder(sample, folder):
    folder.mkdir()
    with closing(sqlite3.connect(folder / "graph.sqlite")) as file:
        file.executescript((sample / "embedded.sql").read_text(encoding="utf-8"))


def restore_server(sample, outside):
    def as_bytes(value):
        return base64.b64decode(value["base64"]) if "base64" in value else value

    lines = (sample / "neo4j.jsonl").read_text(encoding="utf-8").splitlines()
    items = [json.loads(line, object_hook=as_bytes) for line in lines]
    create = "UNWIND $nodes AS it CREATE (n:$(it.label)) SET n = it.properties RETURN it.node, elementId(n)"
    ids = dict(outside(create, nodes=[item for item in items if "node" in item]))
    join = """UNWIND $links AS it MATCH (a) WHERE elementId(a) = it.start MATCH (b) WHERE elementId(b) = it.end
        CREATE (a)-[r:$(it.type)]->(b) SET r = it.properties"""
    outside(join, links=[it | {"start": ids[it["start"]], "end": ids[it["end"]]} for it in items if "type" in it])


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_sample_opens_whole_and_goes_on(version, address, db, request):
    sample = SAMPLES / f"format-{version}"
    contents = json.loads((sample / "contents.json").read_text(encoding="utf-8"))
    outside = request.getfixturevalue("outside") if is_server(address) else None
    restore_server(sample, outside) if outside else restore_folder(sample, db)
    with Community(address) as community:
        facts = community._store().read()[1]
        for name, rows in contents["facts"].items():
            assert facts[name].select(list(rows[0])).to_dicts() == rows, name
        assert community.stats().items() >= contents["stats"].items()
        assert community.link_holder(contents["token"]) == "ada"
        assert community.describe_person("cy2").equals(community.describe_person("cy"))
        assert community.preferences("bo") == {"interests": "knots", "capacity": 2, "opted_out": False}
        assert community.preferences("di")["opted_out"]
        assert community.rounds()["round"].to_list() == ["spring"]
        assert not outside or community.sync().is_empty()

        community.import_files(pl.DataFrame({"source": ["fay", "cy"], "target": "eve", "time": 1800000000}))
        assert community.stats()["contacts"] == contents["stats"]["contacts"] + 1  # Fay stays forgotten
        if outside:
            assert_in_step(community, outside)


def assert_every_command_refuses(cli, files, other):
    with Community(other) as community:
        community.import_files(*files)
    for command in [*COMMANDS, ("import", *files), ("copy", other.with_name("backup"))]:
        run = cli(*command)
        assert (run.code, "format 99" in run.err, "Upgrade" in run.err) == (2, True, True), run.err


@pytest.mark.parametrize("was_killed", [False, True])
def test_a_newer_folder_is_refused_untouched(db, cli, files, tmp_path, was_killed):
    restore_folder(SAMPLES / "format-1", newer := tmp_path / "newer")
    with closing(sqlite3.connect(newer / "graph.sqlite")) as file:
        file.execute("PRAGMA user_version = 99")
        if was_killed:  # so only the log knows of the upgrade
            shutil.copytree(newer, db)
    if not was_killed:
        shutil.copytree(newer, db)

    def contents():
        """Any reader of a log builds its index again."""
        return {
            path: path.name.endswith("-shm") or (path.read_bytes(), path.stat().st_mtime_ns) for path in db.iterdir()
        }

    before = contents(), db.stat().st_mtime_ns
    assert_every_command_refuses(cli, files, tmp_path / "other")
    assert "format 99" in cli("copy", tmp_path / "other", db).err
    assert (contents(), db.stat().st_mtime_ns) == before


def test_a_newer_server_is_refused_untouched(neo4j_address, outside, cli, files, tmp_path, monkeypatch):
    monkeypatch.setenv("RECIPROCA_DB", neo4j_address)
    restore_server(SAMPLES / "format-1", outside)
    outside("MATCH (s:ReciprocaStore) SET s.format = 99")
    everything = "MATCH (n) RETURN properties(n) AS p UNION ALL MATCH ()-[r]->() RETURN properties(r) AS p"
    before = outside(everything), outside("SHOW INDEXES YIELD name")
    assert_every_command_refuses(cli, files, tmp_path / "other")
    assert "format 99" in cli("copy", tmp_path / "other", neo4j_address).err
    assert (outside(everything), outside("SHOW INDEXES YIELD name")) == before
    assert not (tmp_path / "user-cache").exists()


def test_nothing_is_written_to_a_folder_that_was_upgraded_while_open(community, files, db):
    community.import_files(*files)
    with closing(sqlite3.connect(db / "graph.sqlite")) as file:
        file.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="format 99"):
        community.record_contact("ada", "eve")
