"""Bring a view up to date with what has been stored since.

A server also keeps an old view in use after an import, until its successor is ready. Live events, declines, opt-outs
and forgetting reach it at once. What the import brought waits for the refit.
"""

from dataclasses import replace

import polars as pl

from reciproca.community.database import LIVE_SOURCE, View
from reciproca.engine.snapshot import Snapshot
from reciproca.graph_schema.facts import Facts, no_facts
from reciproca.graph_schema.store import Head, Store
from reciproca.loaders.identity.decisions import Decision, decided
from reciproca.loaders.resolve import with_live_events

_WISHES = ("declines", "opt_outs", "decisions")
_MOST_CHUNKS = 4
_NO_EVENTS = no_facts()


def caught_up(store: Store, view: View, head: Head) -> View | None:
    """The view at `head`, or None if an import has just overtaken that, and may have erased rows under us.

    The view's own `head.settled` stays as it is, so it can still be told from its successor.
    """
    events = _events(store, view.head.revision, head)
    if not store.head().settled_with(head):
        return None
    snapshot = _without_forgotten(with_live_events(view.snapshot, events), events)
    return replace(view, head=replace(view.head, revision=head.revision), snapshot=_compacted(snapshot, view.settled))


def _events(store: Store, after: int, head: Head) -> Facts:
    """An import may be huge, so only its wishes are read."""
    events = dict(_NO_EVENTS)
    for table in store.tables_since(after):
        if after >= head.settled or table.name in _WISHES:
            chunks = list(store.scan(table, after, head.revision))
        else:
            chunks = [rows.filter(source=LIVE_SOURCE) for rows in store.scan(table, after, head.settled - 1)]
            chunks += store.scan(table, head.settled, head.revision)
        if chunks:
            events[table.name] = table.decode(pl.concat(chunks))
    return events


def _compacted(snapshot: Snapshot, settled: Snapshot) -> Snapshot:
    """Each event adds a chunk to its table, and polars copies a table of many chunks to pick one row from it."""
    tables = {}
    for name, rows in snapshot.tables.items():
        if rows is not (old := getattr(settled, name)) and rows.n_chunks() > _MOST_CHUNKS:
            tables[name] = pl.concat([rows.head(old.height).rechunk(), rows.slice(old.height).rechunk()])
    return replace(snapshot, **tables) if tables else snapshot


def _without_forgotten(snapshot: Snapshot, facts: Facts) -> Snapshot:
    """Rows cannot move, so a forgotten person's stays: nameless, without aliases, and opted out.

    So do those of their questions: closed, without a word, and under an id that nobody can ask for.
    """
    if facts["decisions"].is_empty() or decided(facts, Decision.FORGET).is_empty():
        return snapshot
    from reciproca.loaders.identity.tombstones import Tombstones

    ids = snapshot.people.select(person="id")
    gone = ~ids["person"].is_in(Tombstones(facts).screened("opt_outs", ids)["person"].implode())
    people = snapshot.people.with_columns(
        pl.when(~gone).then(pl.col("name", "orcid", "interests")), opted_out=pl.col("opted_out") | gone
    )
    theirs = gone.gather(snapshot.questions["person"]).fill_null(False)
    questions = snapshot.questions.with_columns(
        pl.when(~theirs).then(pl.col("title", "body")),
        id=pl.when(theirs).then(pl.format("{}: {}", "site", pl.int_range(pl.len()))).otherwise("id"),
        closed=pl.col("closed") | theirs,
    )
    aliases = snapshot.aliases.remove(gone.gather(snapshot.aliases["person"]))
    return replace(snapshot, people=people, aliases=aliases, questions=questions)
