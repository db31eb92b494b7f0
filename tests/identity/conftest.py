import polars as pl
import pytest
from either_store import *  # noqa: F403

from reciproca.graph_schema.facts import TABLES
from reciproca.loaders.identity.decisions import stored_decisions
from reciproca.loaders.identity.tombstones import Tombstones


class Library:
    """A community that is told of papers as a reader of exports would tell it."""

    def __init__(self, community):
        self.community = community

    def add(self, *papers, source="export"):
        """Each paper is (id, authors) or (id, authors, other columns). An author is a name or a dict."""
        rows = [
            {"id": id_, "title": f"On {id_}", "year": 2020, "authors": [_author(a) for a in authors], **dict(*more)}
            for id_, authors, *more in papers
        ]
        frame = pl.DataFrame(rows, schema=TABLES["papers"].columns).with_columns(source=pl.lit(source))
        store = self.community._store(create=True)
        store.append([{"papers": Tombstones(stored_decisions(store)).screened("papers", frame)}])

    def table(self, source, **columns):
        return self.community.import_files(pl.DataFrame(columns), source=source)

    @property
    def snapshot(self):
        return self.community._view().snapshot

    def papers_of(self, word):
        """For each person with this word in their name, the ids of their papers."""
        snapshot = self.snapshot
        people = snapshot.people["name"].str.contains(f"(?i){word}").arg_true()
        return sorted(sorted(snapshot.papers["id"].gather(snapshot.wrote[[row]].indices)) for row in people)

    def opted_out(self):
        return self.snapshot.people.filter("opted_out")["id"].to_list()


def _author(author):
    return {"name": author} if isinstance(author, str) else author


@pytest.fixture
def library(community):
    return Library(community)
