"""Tables about pairs of people: contacts, declines and conflicts."""

from collections.abc import Sequence

import polars as pl

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.identity.names import ADDRESS
from reciproca.loaders.tables.numbers import to_number
from reciproca.loaders.tables.recognition import TableKind
from reciproca.loaders.tables.sheet import Sheet, keyword

_CONTACTS = ("contact", "message", "reply", "accept", "accepted", "email", "e-mail", "call", "meeting")
_DECLINES = ("decline", "declined", "reject", "rejected", "refused")
_KINDS = dict.fromkeys(_CONTACTS, "contact") | dict.fromkeys(_DECLINES, "decline")


def contact_facts(sheet: Sheet) -> Facts:
    """Without `occurrence`, which only the whole table can give."""
    _one_pair_a_row(sheet, "source", "target")
    sheet.parse_choice("kind", _KINDS, vital=True)
    sheet.parse("rating", to_number(sheet.rows["rating"]), "a number", vital=True)
    if "date" in sheet.headers:  # the day may have a column to itself, with the clock time in another
        is_clock = pl.col("time").str.contains(r"^\d\d?:\d\d|^1899-12-3\d ")
        joined = pl.col("date").str.strip_suffix(" 00:00:00") + " " + pl.col("time").str.replace(r"^1899\S+ ", "")
        sheet.rows = sheet.rows.with_columns(time=pl.coalesce(pl.when(is_clock).then(joined), "time", "date"))
        sheet.headers = {"time": "date", **sheet.headers}
    sheet.parse_time("time")
    refusals = (_says(sheet.rows[column], _DECLINES) for column in ("kind", "type"))
    declined = pl.any_horizontal(pl.col("rating") < 0, *refusals).fill_null(False)
    messages = sheet.rows.select(
        "time",
        sender="source",
        recipient="target",
        declined=declined,
        mutual=_says(sheet.rows["type"], ["undirected"]),
        refused=_says(sheet.rows["status"], _DECLINES),
    )
    # A status tells what became of a request, so it is the recipient who declined.
    answers = messages.filter("refused", declined=False).with_columns(
        sender="recipient", recipient="sender", declined=True
    )
    messages = pl.concat([messages, answers]).drop("refused")
    messages = pl.concat([messages.remove("mutual"), both_ways(messages.filter("mutual"))]).drop("mutual")
    facts = {"contacts": messages.remove("declined"), "declines": messages.filter("declined")}
    return {name: rows.drop("declined") for name, rows in facts.items()}


def conflict_facts(sheet: Sheet) -> Facts:
    _one_pair_a_row(sheet, "first", "second")
    pair = ("first", "second")
    return {"conflicts": sheet.rows.select("reason", first=pl.min_horizontal(pair), second=pl.max_horizontal(pair))}


def both_ways(messages: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([messages, messages.with_columns(sender="recipient", recipient="sender")])


def skip_non_pairs(sheet: Sheet, one: str, other: str) -> None:
    for column in (one, other):
        sheet.skip(pl.col(column).is_null(), f"`{column}` is empty")
    sheet.skip(pl.col(one) == pl.col(other), "links a person to themselves")


def _says(cells: pl.Series, words: Sequence[str]) -> pl.Series:
    spellings = cells.unique().to_frame().filter(keyword(pl.first()).is_in(words)).to_series()
    return cells.is_in(spellings.implode())


def _one_pair_a_row(sheet: Sheet, one: str, other: str) -> None:
    for column in (one, other):  # a mail log writes "Ada <ada@example.org>, alan@example.org"
        if sheet.rows[column].str.contains("@", literal=True).any():
            cell, addresses = pl.col(column), pl.col(column).str.extract_all(ADDRESS)
            is_mail_header = (addresses.list.len() > 0) & cell.str.contains(rf"<{ADDRESS}>|{ADDRESS} ?,")
            sheet.rows = sheet.rows.with_columns(pl.when(is_mail_header).then(addresses.list.join(";")).otherwise(cell))
    sheet.explode(other)
    sheet.parse_ids(one, other)
    skip_non_pairs(sheet, one, other)


KINDS = [
    TableKind(
        "contacts",
        [
            "source sender from source_id sender_id from_id src",
            "target recipient receiver to recipients target_id recipient_id receiver_id to_id dst",
        ],
        [
            "time timestamp datetime seconds time_seconds time_utc timestamp_utc unix_time ts sent sent_at created_at",
            "date sent_date date_sent day when year",
            "kind",
            "rating weight sign",
            "type",
            "status outcome",
        ],
        contact_facts,
    ),
    TableKind(
        "conflicts",
        ["first person researcher", "second conflicts_with conflict_with conflict"],
        ["reason"],
        conflict_facts,
    ),
]
