"""Write the samples of the present format. Those of a format that has been released are never written again.

scripts/neo4j uv run tests/stores/samples/make.py
"""

import base64
import json
import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import polars as pl

from reciproca import Community
from reciproca.graph_schema.facts import FORMAT_VERSION, TABLES

sys.path.insert(0, str(Path(__file__).parents[2]))
import either_store

FILES = {
    "people": either_store.PEOPLE + "cy2,C. Young,,\nfay,Fay Gone,,\n",
    # Over 50 rows, so that Neo4j holds blocks of both kinds.
    "contacts": either_store.CONTACTS + "fay,ada,1700000008,\n" + "".join(f"ada,bo,{n}e7,\n" for n in range(100, 150)),
    "papers": either_store.PAPERS,
    "questions": either_store.QUESTIONS,
    "answers": either_store.ANSWERS,
    "grants": "id,holder,level,year\ng1,ada;bo,national,2019\n",
    "conflicts": "first,second,reason\ncy,eve,supervisor\n",
    "venues": "venue,quartile\nVIS,1\n",
}
FACTS = {
    "votes": {"site": "site", "id": "1", "post": "2", "kind": "up", "time": 1700000020.25},
    "badges": {"site": "site", "id": "1", "person": "ada", "name": "Teacher", "grade": 3, "time": 1700000021.0},
    "user_totals": {"person": "ada", "reputation": 11, "views": 2, "up_votes": 1, "down_votes": 0},
}


def fill(community, folder):
    for name, text in FILES.items():
        (folder / f"{name}.csv").write_text(text)
    community.import_files(*(folder / f"{name}.csv" for name in FILES))
    community._store().append([{name: pl.DataFrame([row | {"source": "dump"}]) for name, row in FACTS.items()}])
    community.merge_people("cy", "cy2")
    community.forget_person("fay")
    community.save_round("spring", community.match_people())
    community.set_preferences("bo", interests="knots", capacity=2)
    community.fold_live_events()
    community.record_contact("eve", "bo")
    community.record_decline("di", "ada")
    community.opt_out("di")
    community.add_reaction(1, "bo", "view")
    community.add_invitations(1, ["eve"])
    token = community.issue_links("ada")["token"][0]
    facts = community._store().read()[1]
    assert not [name for name in TABLES if facts[name].is_empty()]
    return {"token": token, "stats": community.stats(), "facts": {n: rows.to_dicts() for n, rows in facts.items()}}


def as_text(value):
    return json.dumps(value, ensure_ascii=False, default=lambda data: {"base64": base64.b64encode(data).decode()})


def main():
    samples = Path(__file__).parent / f"format-{FORMAT_VERSION}"
    samples.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, Community(scratch) as community:
        os.environ["XDG_CACHE_HOME"] = scratch
        (samples / "contents.json").write_text(as_text(fill(community, Path(scratch))).replace(", {", ",\n{") + "\n")
        with closing(sqlite3.connect(Path(scratch, "graph.sqlite"))) as file:
            settings = ["PRAGMA journal_mode = WAL;", f"PRAGMA user_version = {FORMAT_VERSION};"]
            (samples / "embedded.sql").write_text("\n".join([*settings, *file.iterdump(), ""]))
        community.copy_to(uri := either_store.scratch_server())
        with Community(uri) as server:
            nodes = "MATCH (n) RETURN {node: id(n), label: labels(n)[0], properties: properties(n)}"
            links = "MATCH (a)-[r]->(b) RETURN {start: id(a), type: type(r), end: id(b), properties: properties(r)}"
            found = [item for query in (nodes, links) for (item,) in server._store().link.read(query)]
        (samples / "neo4j.jsonl").write_text("".join(f"{as_text(item)}\n" for item in found))


if __name__ == "__main__":
    main()
