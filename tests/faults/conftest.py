import os
import shutil
import sys
import tempfile
from collections import Counter
from functools import cache

import polars as pl
import pytest
from either_store import *  # noqa: F403
from either_store import assert_in_step, wipe
from polars.testing import assert_frame_equal

from reciproca import Community, StoreError
from reciproca.community.database import LIVE_SOURCE
from reciproca.graph_schema.address import is_server
from reciproca.graph_schema.facts import ADDRESS
from reciproca.loaders.generated import generated_community
from reciproca.loaders.resolve import resolve

collect_ignore_glob = [] if sys.platform == "linux" else ["*"]


def pytest_collection_modifyitems(items):
    """The dearer cases are for runs that set FAULT_ROUNDS."""

    def is_dear(item):
        return item.name.endswith(("[neo4j]", "cache]", "[cypher]")) and "replaces_another" not in item.name

    if "FAULT_ROUNDS" not in os.environ:
        items[:] = [item for item in items if not ("rounds" in getattr(item, "fixturenames", ()) and is_dear(item))]


@pytest.fixture
def rounds(request):
    from faults.harness import Rounds

    yield (rounds := Rounds(request.node.name))
    print(f"\n{request.node.name}: {dict(sorted(rounds.outcomes.items()))}")


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    """The temporary folder of the processes that meet faults."""
    (folder := tmp_path / "temporary").mkdir()
    tempfile.gettempdir()  # which this process then remembers
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


class Editions:
    """Two editions of one source, with the same 30 people and little else in common."""

    def __init__(self, folder):
        self._folder = folder
        for edition in (0, 1):
            (folder / str(edition)).mkdir()
            for name, rows in generated_community(30, edition).items():
                rows.write_csv(folder / str(edition) / f"{name}.csv")
        self.record = cache(self._record)

    def command(self, edition, source="generated"):
        return "import", self._folder / str(edition), "--source", source, "--replace"

    def load(self, address, edition):
        with Community(address) as community:
            community.import_files(self._folder / str(edition), source="generated", replace=True)

    def _record(self, edition):
        self.load(self._folder / f"db{edition}", edition)
        return Subject(str(self._folder / f"db{edition}")).imported()


@pytest.fixture(scope="session")
def editions(tmp_path_factory):
    return Editions(tmp_path_factory.mktemp("editions"))


class Subject:
    """The database that faults befall. Each look at it is that of a new process."""

    def __init__(self, address, outside=None):
        self.address, self.outside = address, outside

    def facts(self):
        try:
            with Community(self.address) as community:
                return community._store().read()[1]
        except StoreError as error:
            if "There is no database" not in str(error):
                raise
            return {}

    def imported(self):
        kept = {name: rows.remove(source=LIVE_SOURCE).drop(ADDRESS) for name, rows in self.facts().items()}
        return Counter((name, repr(row)) for name, rows in kept.items() for row in rows.rows())

    def live_contacts(self):
        return self.facts()["contacts"].filter(pl.col("source") == LIVE_SOURCE).select("sender", "recipient").rows()

    def cache_folder(self):
        with Community(self.address) as community:
            return community._store().cache_folder

    def erase(self):
        wipe(self.outside) if self.outside else shutil.rmtree(self.address, ignore_errors=True)

    def assert_whole(self):
        """The snapshot, cached or not, and the graph in Neo4j are what the record says."""
        with Community(self.address) as community:
            for name, rows in resolve(community._store().read()[1]).tables.items():
                found = community._view().snapshot.tables[name]
                assert_frame_equal(found, rows, check_row_order=name != "contacts")
            if self.outside:
                community.cypher("RETURN 1")
                assert_in_step(community, self.outside)

    def assert_no_litter(self):
        assert list(self.cache_folder().rglob(".*/files/*")) == []
        assert len(list(self.cache_folder().iterdir())) == 1


@pytest.fixture
def subject(address, request):
    return Subject(address, request.getfixturevalue("outside") if is_server(address) else None)
