"""From edits that were made by hand in the public graph to the facts that they state."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from reciproca.engine.snapshot import Snapshot
from reciproca.graph_schema.facts import ADDRESS, TABLES, Facts
from reciproca.graph_schema.graph import (
    END,
    KINDS,
    RESEARCHER,
    START,
    WAS,
    Difference,
    Node,
    Relationship,
    value_properties,
)
from reciproca.graph_schema.store import Change
from reciproca.loaders.exported_tables import author_references
from reciproca.loaders.identity.tombstones import Tombstones
from reciproca.loaders.public_graph import present_ids

SOURCE = "neo4j"

# Nodes whose properties may be edited: the table that takes the edit, and that table's key.
_NODE_TABLES = {"Researcher": ("people", "person"), "Paper": ("papers", "id"), "Venue": ("venues", "name")}

# Relationships between people that may be added, changed and deleted: their table, and its two ends.
_PAIR_TABLES = {
    "CONTACTED": ("contacts", "sender", "recipient"),
    "DECLINED": ("declines", "sender", "recipient"),
    "CONFLICTS_WITH": ("conflicts", "first", "second"),
}


def acceptable(edits: Mapping[str, Difference]) -> dict[str, Difference]:
    """The edits that the record can express.

    Deleting a node is not among them, nor is losing the relationships that went with it: one careless
    DETACH DELETE must not erase a person's history.
    """
    accepted = {}
    for name, edit in edits.items():
        kind = KINDS[name]
        added, changed, removed = edit.added.clear(), edit.changed.clear(), edit.removed.clear()
        if name in _NODE_TABLES:
            cleared = (pl.col(c).is_null() & pl.col(WAS + c).is_not_null() for c in value_properties(kind))
            added, changed = edit.added, edit.changed.remove(pl.any_horizontal(cleared))
        elif isinstance(kind, Relationship) and name in _PAIR_TABLES:
            added, changed = edit.added.filter(pl.col(START) != pl.col(END)), edit.changed
            removed = edit.removed.remove(_was_deleted(START, kind.start, edits) | _was_deleted(END, kind.end, edits))
        elif name == "AUTHORED":
            added = edit.added
        accepted[name] = Difference(added, changed, removed)
    return accepted


def without_forgotten(edits: Mapping[str, Difference], facts: Facts) -> dict[str, Difference]:
    """Without the new nodes of people who have been forgotten, and without their relationships."""
    new = edits[RESEARCHER.name].added
    kept = Tombstones(facts).screened("people", new.with_columns(person="id", source=pl.lit(SOURCE)))
    gone = new.join(kept, on="id", how="anti")["id"].implode()
    allowed = {}
    for name, edit in edits.items():
        kind = KINDS[name]
        ends = {"id": kind} if isinstance(kind, Node) else {START: kind.start, END: kind.end}
        is_theirs = (pl.col(column).is_in(gone) for column, node in ends.items() if node is RESEARCHER)
        allowed[name] = replace(edit, added=edit.added.remove(pl.any_horizontal(False, *is_theirs)))
    return allowed


def restate(edits: Mapping[str, Difference], snapshot: Snapshot, facts: Facts) -> list[Change]:
    """One batch. Each row is written even if an earlier edit said the same, since it may have been overruled since."""
    stated = {
        table: _given(edits[name], name).rename({KINDS[name].key[0]: key})
        for name, (table, key) in _NODE_TABLES.items()
    }
    stated["opt_outs"] = stated["people"].select("person", "opted_out").drop_nulls()
    stated["preferences"] = _over_preferences(stated["people"], snapshot, facts)
    details = pl.any_horizontal(pl.exclude("person", "opted_out").is_not_null())
    stated["people"] = stated["people"].filter(details | ~pl.col("person").is_in(snapshot.people["id"].implode()))
    bylines = _bylines(edits["AUTHORED"].added, snapshot, facts)
    stated["papers"] = stated["papers"].join(bylines, on="id", how="full", coalesce=True)
    withdrawn = []
    for name, (table, start, end) in _PAIR_TABLES.items():
        edit, ends = edits[name], {START: start, END: end}
        stored = facts[table] if edit.added.height or edit.removed.height else facts[table].clear()
        stored = stored.with_columns(present_ids(snapshot, stored[column]) for column in (start, end))
        gone = edit.removed.rename(ends)
        if table == "conflicts":  # which have no direction
            gone = pl.concat([gone, gone.rename({start: end, end: start})], how="diagonal")
            stated[table] = pl.concat([edit.added, edit.changed], how="diagonal").rename(ends)
        else:
            stated[table] = _numbered(edit.added.rename(ends), stored)
        erased = stored.join(gone, on=TABLES[table].key, how="semi", nulls_equal=True)
        withdrawn.append(Change(TABLES[table], removed=erased.select(ADDRESS)))
    tombstones = Tombstones(facts)
    news = {name: tombstones.screened(name, rows.with_columns(source=pl.lit(SOURCE))) for name, rows in stated.items()}
    return [*withdrawn, *(Change(TABLES[name], TABLES[name].encode(rows)) for name, rows in news.items())]


def _over_preferences(people: pl.DataFrame, snapshot: Snapshot, facts: Facts) -> pl.DataFrame:
    """A member's own settings outrank their profile, so an edit of one takes its place."""
    own, columns = facts["preferences"], TABLES["preferences"].value_columns
    holders = {column: present_ids(snapshot, own.drop_nulls(column)["person"]).implode() for column in columns}
    rows = people.select("person", *(pl.when(pl.col("person").is_in(ids)).then(c) for c, ids in holders.items()))
    return rows.filter(pl.any_horizontal(pl.col(*columns).is_not_null()))


def _was_deleted(end: str, kind: Node, edits: Mapping[str, Difference]) -> pl.Expr:
    return pl.col(end).is_in(edits[kind.name].removed[kind.key[0]].implode())


def _given(edit: Difference, name: str) -> pl.DataFrame:
    """New nodes, and of changed ones only what changed, so that imports still decide the rest."""
    kind = KINDS[name]
    news = (pl.when(pl.col(c).ne_missing(pl.col(WAS + c))).then(c) for c in value_properties(kind))
    return pl.concat([edit.added.select(list(kind.columns)), edit.changed.select(*kind.key, *news)])


def _numbered(messages: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """New messages take the occurrences after those of identical ones in the record."""
    same = ["sender", "recipient", "time"]
    taken = stored.group_by(same).agg(last=pl.col("occurrence").max())
    messages = messages.join(taken, on=same, how="left", nulls_equal=True)
    return messages.with_columns(occurrence=pl.col("last").fill_null(-1) + 1 + pl.int_range(pl.len()).over(same))


def _bylines(added: pl.DataFrame, snapshot: Snapshot, facts: Facts) -> pl.DataFrame:
    """id, authors: the list of each paper that gained authors, with those at its end."""
    written = pl.col(START).replace(snapshot.people["id"], author_references(snapshot))
    author = pl.struct(person=written, name=written, orcid=pl.lit(None, pl.String), affiliation="affiliation")
    added = added.sort("position", START, nulls_last=True).select(id=END, new=author).group_by("id").agg("new")
    stored = TABLES["papers"].current(facts["papers"].join(added, on="id", how="semi", maintain_order="left"))
    authors = pl.col("authors").fill_null([]).list.concat("new")
    return added.join(stored, on="id", how="left").select("id", authors)
