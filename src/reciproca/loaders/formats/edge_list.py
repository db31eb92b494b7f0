"""SNAP and KONECT edge lists: two numeric ids a line, then perhaps a weight and a time, with no header."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

import polars as pl

from reciproca.errors import InputError
from reciproca.graph_schema.facts import Facts
from reciproca.loaders.files import InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.report import FileReport
from reciproca.loaders.tables.grid import line_chunks
from reciproca.loaders.tables.kinds.contacts import contact_facts
from reciproca.loaders.tables.sheet import Sheet
from reciproca.loaders.tables.streaming import as_if_whole
from reciproca.loaders.tables.verdicts import Verdicts

_FIELD = r"""[^\s,;"]+"""
_EDGE = re.compile(r"""[\s"]*\d+(\.0)?[\s,;"]+\d+(\.0)?([\s,;"]+[-+]?\d[\d.:/eE+TZ-]*){0,3}[\s,;"]*""")
_UNDIRECTED = re.compile(r"^(%\s*sym\b|#\s*undirected graph)", re.IGNORECASE | re.MULTILINE)
_ID = r"^\d+(\.0)?$"
_LONGEST_EDGE = 10_000
_USUAL_RATING = 100


def recognises(file: InputFile) -> bool:
    lines = (line for line in file.head.splitlines() if line.strip() and line.lstrip()[0] not in "#%")
    return _EDGE.fullmatch(next(lines, "")) is not None


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    if re.match(r"%\s*bip\b", file.head):
        raise InputError("this network is bipartite, so its two columns are not the same people.")

    def one_pass(report: FileReport, verdicts: Verdicts) -> Iterator[Facts]:
        for chunk in line_chunks(file):
            if not (lines := chunk.filter(pl.col("text").str.contains(r"^\s*[^\s#%]"))).is_empty():
                yield _facts(lines, file, report, verdicts)

    return as_if_whole(one_pass, report)


def _facts(lines: pl.DataFrame, file: InputFile, report: FileReport, verdicts: Verdicts) -> Facts:
    # The space between a date and its clock time does not separate fields.
    text = pl.col("text").str.replace(r"(\d[-/.]\d\d+) (\d\d?:)", "${1}T$2")
    edges = lines.select("line", fields=text.str.head(_LONGEST_EDGE).str.extract_all(_FIELD))
    columns = verdicts.decide(
        "columns", _counts(edges["fields"]), partial(_columns, is_konect=file.head.startswith("%"))
    )
    values = {name: pl.col("fields").list.get(i, null_on_oob=True) for i, name in enumerate(columns)}
    values["type"] = pl.lit("undirected" if _UNDIRECTED.search(file.head) else None, pl.String)
    absent = {name: pl.lit(None, pl.String) for name in ("kind", "status", "rating", "time") if name not in values}
    sheet = Sheet(edges.with_columns(**values, **absent), file.options, report, verdicts=verdicts)
    sheet.skip(pl.col("fields").list.len() != len(columns), f"not the {len(columns)} fields of the other lines")
    sheet.skip(~pl.all_horizontal(pl.col("source", "target").str.contains(_ID)), "an id is not a number")
    sheet.rows = sheet.rows.drop("fields")
    if len(columns) > 2:
        report.note(f"columns read as {', '.join(columns)}")
    facts = contact_facts(sheet)
    report.records += sheet.rows.height
    report.quote(lines, pl.col("text"))
    return facts


def _counts(fields: pl.Series) -> dict[tuple[str, int], float]:
    """How many lines have each width, and how many have a small number in each later place."""
    counts = {("width", width): lines for width, lines in fields.list.len().value_counts().iter_rows()}
    for place in (2, 3):
        numbers = fields.list.get(place, null_on_oob=True).cast(pl.Float64, strict=False)
        counts["small", place] = (numbers.abs() <= _USUAL_RATING).sum()
    return counts


def _columns(counts: Counter[tuple[str, int]], *, is_konect: bool) -> tuple[str, ...]:
    widths = [(lines, width) for (what, width), lines in counts.items() if what == "width"]

    def is_rating(place: int) -> bool:
        """Most ratings and weights are small, and most times are not."""
        return 2 * counts["small", place] > sum(lines for lines, _ in widths)

    width = max(widths)[1]
    if width > 2 and not (is_konect or is_rating(2)) and (width == 3 or is_rating(3)):
        return ("source", "target", "time", "rating")[:width]
    return ("source", "target", "rating", "time")[: max(width, 2)]


FORMAT = Format("edge list", recognises, read, priority=-3)
