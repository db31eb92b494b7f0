"""Tables about pairs of people: contacts, declines and conflicts."""

import polars as pl

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.tables.recognition import TableKind
from reciproca.loaders.tables.sheet import Sheet

_KINDS = dict.fromkeys(("contact", "message", "reply", "accept", "accepted"), "contact") | dict.fromkeys(
    ("decline", "declined"), "decline"
)


def contact_facts(sheet: Sheet) -> Facts:
    _skip_non_pairs(sheet, "source", "target")
    sheet.parse_choice("kind", _KINDS, vital=True)
    sheet.parse("rating", pl.col("rating").cast(pl.Float64, strict=False).fill_nan(None), "a number", vital=True)
    sheet.parse_time("time")
    declined = ((pl.col("kind") == "decline") | (pl.col("rating") < 0)).fill_null(False)
    messages = sheet.rows.select("time", sender="source", recipient="target", declined=declined)
    # Identical rows are separate messages. Numbering them makes a second import recognise each.
    messages = messages.with_columns(occurrence=pl.int_range(pl.len()).over(messages.columns))
    return {"contacts": messages.remove("declined"), "declines": messages.filter("declined")}


def conflict_facts(sheet: Sheet) -> Facts:
    _skip_non_pairs(sheet, "first", "second")
    pair = ("first", "second")
    return {"conflicts": sheet.rows.select("reason", first=pl.min_horizontal(pair), second=pl.max_horizontal(pair))}


def _skip_non_pairs(sheet: Sheet, one: str, other: str) -> None:
    for column in (one, other):
        sheet.skip(pl.col(column).is_null(), f"`{column}` is empty")
    sheet.skip(pl.col(one) == pl.col(other), "links a person to themselves")


KINDS = [
    TableKind(
        "contacts",
        ["source sender from source_id", "target recipient receiver to target_id"],
        ["time date timestamp datetime sent year", "kind", "rating"],
        contact_facts,
    ),
    TableKind("conflicts", ["first person researcher", "second conflicts_with conflict"], ["reason"], conflict_facts),
]
