from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

import polars as pl
import pytest

from reciproca.graph_schema.facts import TABLES
from reciproca.loaders.files import ReadOptions
from reciproca.loaders.reading import read_input


@dataclass
class Reading:
    """What the readers made of an input, before anyone is identified."""

    chunks: list
    reports: list

    def __getitem__(self, name):
        table = TABLES[name]
        parts = [table.decode(table.encode(chunk[name])).drop("source") for chunk in self.chunks if name in chunk]
        return pl.concat(parts).to_dicts() if parts else []

    def values(self, name, *columns):
        return [tuple(row[c] for c in columns) if len(columns) > 1 else row[columns[0]] for row in self[name]]

    @property
    def paper(self):
        (paper,) = self["papers"]
        return paper

    def authors(self, *fields):
        pick = itemgetter(*fields or ["name"])
        return [pick(author) for paper in self["papers"] for author in paper["authors"] or []]

    @property
    def problems(self):
        return {problem.cause: problem.lines for report in self.reports for problem in report.problems}


@pytest.fixture
def read(write):
    """read(text), read(path) or read(frame). Text goes into a file whose name says nothing."""

    def read_item(item, **options):
        item = item if isinstance(item, Path | pl.DataFrame) else write("input", item)
        reports = []
        return Reading(list(read_input(item, ReadOptions(**options), reports)), reports)

    return read_item
