"""Fixtures for tests that run on both stores. A folder's conftest.py imports them."""

import os

import pytest
from support import require

from reciproca import Community

__all__ = ["address", "neo4j_address", "opened", "outside"]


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

        run("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 20000 ROWS")
        run("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 20000 ROWS")
        yield run


@pytest.fixture
def neo4j_address(outside):
    return scratch_server()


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
