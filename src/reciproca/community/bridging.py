"""Keep an old view in use after an import, until its successor is ready.

Live events, declines, opt-outs and forgetting reach it at once. What the import brought waits for the refit.
"""

from dataclasses import replace
from functools import cache

import polars as pl

from reciproca.community.database import LIVE_SOURCE, View
from reciproca.engine.snapshot import Snapshot
from reciproca.errors import StoreError
from reciproca.graph_schema.facts import TABLES, Facts
from reciproca.graph_schema.store import Head, Store
from reciproca.loaders.identity.decisions import Decision, decided
from reciproca.loaders.identity.tombstones import Tombstones
from reciproca.loaders.resolve import with_live_events

_WISHES = ("declines", "opt_outs", "decisions")


def brought_up_to(store: Store, view: View, wanted: Head) -> View:
    """`head.settled` stays as it is, so the view can still be told from its successor."""
    if wanted.store_id != view.head.store_id:
        raise StoreError("The database has been replaced, and the new one is being prepared.")
    while view.head.revision < wanted.revision:
        head = store.head()
        events = _events(store, view.head.revision, head)
        if store.head().settled == head.settled:  # else rows may have been erased under us
            snapshot = _without_forgotten(with_live_events(view.snapshot, events), events)
            view = replace(view, head=replace(view.head, revision=head.revision), snapshot=snapshot)
    return view


def _events(store: Store, after: int, head: Head) -> Facts:
    """An import may be huge, so only its wishes are read."""
    events = dict(_no_events())
    for table in store.tables_since(after):
        if after >= head.settled or table.name in _WISHES:
            chunks = list(store.scan(table, after, head.revision))
        else:
            chunks = [rows.filter(source=LIVE_SOURCE) for rows in store.scan(table, after, head.settled - 1)]
            chunks += store.scan(table, head.settled, head.revision)
        if chunks:
            events[table.name] = table.decode(pl.concat(chunks))
    return events


@cache
def _no_events() -> Facts:
    return {name: pl.DataFrame(schema=table.columns) for name, table in TABLES.items()}


def _without_forgotten(snapshot: Snapshot, facts: Facts) -> Snapshot:
    """Rows cannot move, so a forgotten person's stays: nameless, without aliases, and opted out."""
    if facts["decisions"].is_empty() or decided(facts, Decision.FORGET).is_empty():
        return snapshot
    ids = snapshot.people.select(person="id")
    gone = ~ids["person"].is_in(Tombstones(facts).screened("opt_outs", ids)["person"].implode())
    people = snapshot.people.with_columns(
        pl.when(~gone).then(pl.col("name", "orcid", "interests")), opted_out=pl.col("opted_out") | gone
    )
    return replace(snapshot, people=people, aliases=snapshot.aliases.remove(gone.gather(snapshot.aliases["person"])))
