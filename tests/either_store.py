"""Fixtures for tests that run on both stores. A folder's conftest.py imports them."""

import os
from collections import Counter

import polars as pl
import pytest
from support import require

from reciproca import Community
from reciproca.graph_schema.graph import END, KINDS, START, Node
from reciproca.loaders.public_graph import public_graph

__all__ = ["address", "files", "neo4j_address", "opened", "outside", "server", "small"]


def scratch_server():
    """The server that scripts/neo4j started. NEO4J_URI alone may name a real one, which must not be wiped."""
    uri = os.environ.get("SCRATCH_NEO4J_URI")
    require(uri and uri == os.environ.get("NEO4J_URI"), "a scratch Neo4j: run `scripts/neo4j uv run pytest`")
    return uri


@pytest.fixture
def outside(db):
    """outside(query, **parameters) runs Cypher as another client would, on a server that starts empty."""
    uri = scratch_server()
    import neo4j

    login = os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"]
    with neo4j.GraphDatabase.driver(uri, auth=login, notifications_min_severity="OFF") as driver:

        def run(query, **parameters):
            with driver.session() as session:
                return session.run(query, parameters).values()

        wipe(run)
        yield run


def wipe(outside):
    outside("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 20000 ROWS")
    outside("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 20000 ROWS")


def assert_in_step(community, outside):
    for name, rows in public_graph(community._view().snapshot).items():
        kind = KINDS[name]
        sources = {START: "a.reciproca_id", END: "b.reciproca_id"}
        pattern = f"(it:{name})" if isinstance(kind, Node) else f"(a)-[it:{name}]->(b)"
        found = outside(f"MATCH {pattern} RETURN {', '.join(sources.get(c, f'it.{c}') for c in kind.columns)}")
        assert Counter(map(tuple, found)) == Counter(rows.rows()), name


@pytest.fixture
def neo4j_address(outside):
    return scratch_server().replace("bolt://", "neo4j://")


@pytest.fixture(params=["embedded", "neo4j"])
def address(request, db, monkeypatch):
    """A database that does not exist yet, in each store in turn. It is the default for `cli`."""
    chosen = str(db) if request.param == "embedded" else request.getfixturevalue("neo4j_address")
    monkeypatch.setenv("RECIPROCA_DB", chosen)
    return chosen


@pytest.fixture
def opened(address):
    with Community(address) as community:
        yield community


PEOPLE = """id,name,institution,interests
ada,Ada Lovelace,University of London,engines
bo,Bo Chen,Tsinghua University,graphs
cy,Cy Young,Tsinghua University,
di,Di Müller,ETH Zurich,
eve,Eve Quill,ETH Zurich,ciphers
"""
CONTACTS = """source,target,time,kind
ada,bo,1700000001,
ada,bo,1700000001,
bo,ada,1700000002,
ada,cy,1700000003,
cy,di,1700000004,
bo,di,1700000005,
di,bo,1700000006,
eve,ada,1700000007,decline
"""
PAPERS = """id,title,authors,year,venue,references
p1,Notes on engines,Ada Lovelace;Bo Chen,2020,VIS,
p2,"Ciphers & <""graphs"">",Di Müller;Eve Quill,2021,VIS,p1
"""
QUESTIONS = "id,title,asker,tags,time\n1,How do engines count?,cy,engines;maths,1700000010\n"
ANSWERS = "id,question,answerer,time,accepted\n2,1,ada,1700000011,yes\n3,1,bo,1700000012,no\n"


@pytest.fixture
def files(write):
    """A made-up community of five, with something of every kind."""
    tables = {"people": PEOPLE, "contacts": CONTACTS, "papers": PAPERS, "questions": QUESTIONS, "answers": ANSWERS}
    tables["grants"] = "id,holder,level,year\ng1,ada;bo,national,2019\n"
    tables["conflicts"] = "first,second,reason\ncy,eve,supervisor\n"
    return [write(f"{name}.csv", text) for name, text in tables.items()]


@pytest.fixture
def small(opened, files):
    opened.import_files(*files)
    return opened


@pytest.fixture
def server(neo4j_address, files, monkeypatch):
    """The small community, in Neo4j."""
    monkeypatch.setenv("RECIPROCA_DB", neo4j_address)
    with Community(neo4j_address) as community:
        community.import_files(*files)
        yield community


def contact(sender, recipient, time):
    """A live event."""
    return {"contacts": pl.DataFrame({"sender": sender, "recipient": recipient, "time": float(time), "occurrence": 0})}
