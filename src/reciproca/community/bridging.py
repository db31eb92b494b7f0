"""Keep an old view in use after an import, until its successor is ready.

Live events, declines, opt-outs and forgetting reach it at once. What the import brought waits for the refit.
"""

from dataclasses import replace

import polars as pl

from reciproca.community.database import LIVE_SOURCE, View
from reciproca.engine.snapshot import Snapshot
from reciproca.errors import StoreError
from reciproca.graph_schema.facts import Facts
from reciproca.graph_schema.store import Head, Store
from reciproca.loaders.identity.decisions import Decision, decided
from reciproca.loaders.identity.tombstones import Tombstones
from reciproca.loaders.resolve import with_live_events

_WISHES = ("declines", "opt_outs", "decisions")


def brought_up_to(store: Store, view: View, wanted: Head) -> View:
    """`head.settled` stays as it is, so the view can still be told from its successor."""
    if wanted.store_id != view.head.store_id:
        raise StoreError("The database has been replaced, and the new one is being prepared.")
    while (after := view.head.revision) < wanted.revision:
        settled = store.head().settled
        head, events = store.read(after=max(after, settled))
        snapshot = view.snapshot
        if after < settled:
            skipped = {name: rows.clear() for name, rows in events.items()} | _up_to_import(store, after, settled)
            snapshot = _without_forgotten(with_live_events(snapshot, skipped), skipped)
            head = replace(head, settled=store.head().settled)
        if head.settled == settled:  # else rows may have been erased under us
            snapshot = with_live_events(snapshot, events)
            view = replace(view, head=replace(view.head, revision=head.revision), snapshot=snapshot)
    return view


def _up_to_import(store: Store, after: int, settled: int) -> Facts:
    """The import itself may be huge, so only its wishes are read."""
    return {
        table.name: store.rows(table, after, settled)
        if table.name in _WISHES
        else store.rows(table, after, settled - 1).filter(source=LIVE_SOURCE)
        for table in store.tables_since(after)
    }


def _without_forgotten(snapshot: Snapshot, facts: Facts) -> Snapshot:
    """Rows cannot move, so a forgotten person's stays: nameless, without aliases, and opted out."""
    if decided(facts, Decision.FORGET).is_empty():
        return snapshot
    ids = snapshot.people.select(person="id")
    gone = ~ids["person"].is_in(Tombstones(facts).screened("opt_outs", ids)["person"].implode())
    people = snapshot.people.with_columns(
        pl.when(~gone).then(pl.col("name", "orcid", "interests")), opted_out=pl.col("opted_out") | gone
    )
    return replace(snapshot, people=people, aliases=snapshot.aliases.remove(gone.gather(snapshot.aliases["person"])))
