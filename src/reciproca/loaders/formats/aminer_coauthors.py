"""AMiner's co-author pairs: `#id id collaborations`. Each pair is an undated contact both ways."""

import re
from collections.abc import Iterator

import polars as pl

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.files import InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.report import FileReport
from reciproca.loaders.tables.grid import line_chunks
from reciproca.loaders.tables.kinds.contacts import both_ways, skip_non_pairs
from reciproca.loaders.tables.sheet import Sheet

_PAIR = r"^\s*#(\d+)\s+(\d+)\s+\d+\s*$"


def recognises(file: InputFile) -> bool:
    return re.match(_PAIR, file.head.lstrip().partition("\n")[0]) is not None


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    for lines in line_chunks(file):
        pairs = lines.filter(pl.col("text").str.contains(r"\S")).select(
            "line",
            sender="aminer:" + pl.col("text").str.extract(_PAIR, 1),
            recipient="aminer:" + pl.col("text").str.extract(_PAIR, 2),
        )
        sheet = Sheet(pairs, file.options, report)
        sheet.skip(pl.col("sender").is_null(), "not `#id id collaborations`")
        skip_non_pairs(sheet, "sender", "recipient")
        report.records += sheet.rows.height
        report.quote(lines, pl.col("text"))
        yield {"contacts": both_ways(sheet.rows.select("sender", "recipient", occurrence=0))}


FORMAT = Format("AMiner co-authors", recognises, read)
