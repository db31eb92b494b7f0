"""From a snapshot to the public graph."""

import hashlib
from collections.abc import Callable
from dataclasses import replace

import polars as pl

from reciproca.engine.snapshot import POINTS_TO, Snapshot
from reciproca.graph_schema.facts import MESSAGE_TABLES
from reciproca.graph_schema.graph import END, KINDS, RESEARCHER, START, Graph, Kind, Node

# Neo4j refuses to index a value of more than about 8,000 bytes.
LONGEST_INDEXED_BYTES = 4000

YEAR = pl.from_epoch(pl.col("time").cast(pl.Int64)).dt.year()

_Projection = Callable[[Snapshot], pl.DataFrame]


def _affiliations(snapshot: Snapshot) -> pl.DataFrame:
    people, places = snapshot.works_at.nonzero()
    current = pl.DataFrame({"person": people, "institution": places}).cast(pl.Int32).with_columns(current=True)
    ever = snapshot.affiliations.select("person", "institution").unique(maintain_order=True)
    ever = ever.join(current, on=ever.columns, how="left", maintain_order="left")
    return _ends(snapshot, ever.with_columns(pl.col("current").fill_null(False)), "person", "institution")


def _contacts(snapshot: Snapshot) -> pl.DataFrame:
    pair = pl.col("sender").cast(pl.Int64) * snapshot.size + pl.col("recipient")
    return _ends(snapshot, snapshot.contacts.with_columns(initial=pair.is_first_distinct()), "sender", "recipient")


def _grants(snapshot: Snapshot) -> pl.DataFrame:
    return snapshot.grants.with_columns(year=YEAR).unique("id", keep="first", maintain_order=True)


def _venues(snapshot: Snapshot) -> pl.DataFrame:
    return snapshot.papers.select("quartile", name="venue").drop_nulls("name").unique("name", maintain_order=True)


def _tagged(snapshot: Snapshot) -> pl.DataFrame:
    rows = snapshot.questions.select("id", pl.col("tags").list.unique(maintain_order=True)).explode("tags")
    return _ends(snapshot, rows, "id", "tags")


def _ends(snapshot: Snapshot, rows: pl.DataFrame, start: str, end: str) -> pl.DataFrame:
    """Rows as relationships. A column of row numbers becomes the ids that it points to."""

    def keys(column: str) -> pl.Series:
        return snapshot.tables[POINTS_TO[column]]["id"].gather(rows[column]) if column in POINTS_TO else rows[column]

    rows = rows.drop_nulls([start, end])
    return rows.with_columns(keys(start).alias(START), keys(end).alias(END))


def _nodes(table: str) -> tuple[str, _Projection]:
    return table, lambda snapshot: snapshot.tables[table]


def _links(table: str, start: str, end: str) -> tuple[str, _Projection]:
    return table, lambda snapshot: _ends(snapshot, snapshot.tables[table], start, end)


# For each kind: the table that it comes from, and how its rows are made.
_PROJECTIONS: dict[str, tuple[str, _Projection]] = {
    "Researcher": _nodes("people"),
    "Institution": _nodes("institutions"),
    "Paper": _nodes("papers"),
    "Venue": ("papers", _venues),
    "Grant": ("grants", _grants),
    "Question": _nodes("questions"),
    "Answer": _nodes("answers"),
    "Tag": ("questions", lambda snapshot: _tagged(snapshot).select(name=pl.col(END).unique(maintain_order=True))),
    "AFFILIATED_WITH": ("affiliations", _affiliations),
    "AUTHORED": _links("authorships", "person", "paper"),
    "CITES": _links("citations", "paper", "cited"),
    "PUBLISHED_IN": _links("papers", "id", "venue"),
    "HOLDS": _links("grants", "person", "id"),
    "CONTACTED": ("contacts", _contacts),
    "DECLINED": _links("declines", "sender", "recipient"),
    "CONFLICTS_WITH": _links("conflicts", "first", "second"),
    "PAIRED_WITH": _links("pairings", "first", "second"),
    "ASKED": _links("questions", "person", "id"),
    "TAGGED": ("questions", _tagged),
    "WROTE": _links("answers", "person", "id"),
    "ANSWERS": _links("answers", "id", "question"),
    "REACTED": _links("reactions", "person", "question"),
    "INVITED_TO": _links("invitations", "person", "question"),
}

# Merging people can leave two rows about the same pair.
_MAY_REPEAT = ("HOLDS", "CONFLICTS_WITH", "PAIRED_WITH")


def public_graph(snapshot: Snapshot) -> Graph:
    return {name: project(snapshot, name) for name in KINDS}


def project(snapshot: Snapshot, name: str) -> pl.DataFrame:
    kind, (table, projection) = KINDS[name], _PROJECTIONS[name]
    if snapshot.tables[table].is_empty():
        return pl.DataFrame(schema=kind.columns)
    rows = projection(snapshot)
    if name in _MAY_REPEAT:
        rows = rows.unique(kind.key, keep="first", maintain_order=True)
    return as_kind(rows, kind)


def as_kind(rows: pl.DataFrame, kind: Kind) -> pl.DataFrame:
    rows = rows.select(pl.col(column).cast(values) for column, values in kind.columns.items())
    indexed = (*kind.key, *kind.indexed) if isinstance(kind, Node) else (START, END)
    return rows.with_columns(_bounded(rows[column]) for column in indexed)


def touched_kinds(before: Snapshot, after: Snapshot) -> set[str]:
    """The kinds that live events between two snapshots may have changed."""
    old, new = before.tables, after.tables
    changed = {table for table in old if old[table] is not new[table] and not old[table].equals(new[table])}
    return {name for name, (table, _) in _PROJECTIONS.items() if table in changed}


def of_latest_senders(before: Snapshot, after: Snapshot) -> tuple[Snapshot, Snapshot]:
    """Both, with only the messages of whoever has sent one in between. No other message's row can have changed."""
    for name in MESSAGE_TABLES:
        theirs = pl.col("sender").is_in(after.tables[name]["sender"].slice(before.tables[name].height).implode())
        before, after = (replace(one, **{name: one.tables[name].filter(theirs)}) for one in (before, after))
    return before, after


def present_ids(snapshot: Snapshot, ids: pl.Series) -> pl.Series:
    """For each id or other alias, the id that the person has now, or null."""
    now = snapshot.people["id"].gather(snapshot.aliases["person"])
    return ids.replace_strict(snapshot.aliases["alias"], now, default=None, return_dtype=pl.String)


def heirs(snapshot: Snapshot, kind: Node, keys: pl.Series) -> pl.Series:
    return present_ids(snapshot, keys) if kind is RESEARCHER else keys.clear(keys.len())


def _bounded(texts: pl.Series) -> pl.Series:
    too_long = texts.filter(texts.str.len_bytes() > LONGEST_INDEXED_BYTES)
    if too_long.is_empty():
        return texts
    return texts.replace({text: f"{text[:200]}…{hashlib.sha256(text.encode()).hexdigest()[:16]}" for text in too_long})
