"""SNAP and KONECT edge lists: two numeric ids a line, then perhaps a weight and a time, with no header."""

import re
from collections.abc import Iterator

import polars as pl

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.files import FileReport, InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.tables.kinds.contacts import contact_facts
from reciproca.loaders.tables.sheet import Sheet

_FIELD = r"[^\s,;]+"
_EDGE = re.compile(r"\s*\d+[\s,;]+\d+([\s,;]+[-+]?\d[\d.:/eE+TZ-]*){0,2}[\s,;]*")
_LARGEST_RATING = 100


def recognises(file: InputFile) -> bool:
    lines = [line for line in file.head.splitlines() if line.strip() and line.lstrip()[0] not in "#%"]
    return bool(lines) and _EDGE.fullmatch(lines[0]) is not None


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    with file.open_text() as text:
        lines = pl.Series("text", text.read().split("\n")).to_frame().with_row_index("line", offset=1)
    edges = lines.filter(pl.col("text").str.contains(r"^\s*[^\s#%]")).select(
        "line", fields=pl.col("text").str.replace(r"(-\d\d) (\d\d?:)", "${1}T$2").str.extract_all(_FIELD)
    )
    columns = _columns(edges["fields"], is_konect=file.head.startswith("%"))
    values = {name: pl.col("fields").list.get(i, null_on_oob=True) for i, name in enumerate(columns)}
    absent = {name: pl.lit(None, pl.String) for name in ("kind", "rating", "time") if name not in values}
    sheet = Sheet(edges.with_columns(**values, **absent), file.options, report)
    sheet.skip(pl.col("fields").list.len() != len(columns), f"not the {len(columns)} fields of the other lines")
    sheet.skip(pl.concat_str("source", "target").str.contains(r"\D"), "an id is not a number")
    sheet.rows = sheet.rows.drop("fields")
    facts = contact_facts(sheet)
    report.records = sheet.rows.height
    if len(columns) > 2:
        report.notes.append(f"columns read as {', '.join(columns)}")
    if re.match(r"%\s*sym\b", file.head):  # KONECT lists an undirected edge once
        back = facts["contacts"].rename({"sender": "recipient", "recipient": "sender"})
        facts["contacts"] = pl.concat([facts["contacts"], back], how="diagonal")
    yield facts


def _columns(fields: pl.Series, *, is_konect: bool) -> list[str]:
    width = fields.list.len().mode().sort()[-1]
    if width == 3:
        third = fields.list.get(2, null_on_oob=True).cast(pl.Float64, strict=False).drop_nulls()
        is_rating = is_konect or (not third.is_empty() and (third.abs() <= _LARGEST_RATING).all())
        return ["source", "target", "rating" if is_rating else "time"]
    return ["source", "target", "rating", "time"][: max(width, 2)]


FORMAT = Format("edge list", recognises, read, priority=-2)
