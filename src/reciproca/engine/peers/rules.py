"""Who may be suggested as a peer to whom."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import scipy.sparse as sp

from reciproca.engine.arrays import Mask, incidence, row_counts, with_empty_row
from reciproca.engine.eligibility import Rules
from reciproca.engine.network import REQUEST
from reciproca.engine.snapshot import Snapshot, start_of_year
from reciproca.engine.text import documents, mentions
from reciproca.errors import NotFoundError


@dataclass(frozen=True)
class Filters:
    """What a user may ask of their peers, on top of the rules that always hold."""

    other_institutions: bool = False
    """Nobody who works where the person does."""
    institution: str | None = None
    """Words of an institution's name."""
    active_since: float | None = None
    """Has a paper, or wrote to someone, at or after this time."""
    topic: str | None = None
    """Words that one of their papers, or their stated interests, must all have."""
    members_only: bool = False


NO_FILTERS = Filters()


def peer_rules(snapshot: Snapshot, filters: Filters = NO_FILTERS, settled: Snapshot | None = None) -> Rules:
    """A request for each person, and a last one for a newcomer.

    Never suggested: oneself, contacts and co-authors, either side of a decline or a conflict, and those who
    opted out. `settled`, the same snapshot without its latest events, saves building its network again.
    """
    settled, size = settled or snapshot, snapshot.size
    pairs = [
        snapshot.contacts.slice(settled.contacts.height).select(first="sender", second="recipient"),
        settled.contacts.filter(occurrence=REQUEST).select(first="sender", second="recipient"),
        snapshot.declines.select(first="sender", second="recipient"),
        snapshot.conflicts.select("first", "second"),
    ]
    first, second = pl.concat(pairs).get_columns()
    everyone = np.arange(size)
    extra = incidence(np.r_[first, second, everyone], np.r_[second, first, everyone], (size, size))
    circles = settled.network.large_teams
    if filters.other_institutions:
        circles = sp.hstack([circles, settled.works_at], format="csr")
    allowed = ~snapshot.people["opted_out"].to_numpy() & passing(snapshot, filters)
    barred = settled.network.in_touch + extra
    return Rules.of(allowed, with_empty_row(barred), (with_empty_row(circles), circles))


def rules_of_record(snapshot: Snapshot) -> Rules:
    """For learning and evaluating. An opt-out says nothing about who would have met, and may be undone."""
    return peer_rules(snapshot)._replace(allowed=np.ones(snapshot.size, dtype=bool))


def why_excluded(snapshot: Snapshot, filters: Filters, person: int, peer: int) -> str | None:
    """Why `peer` is not suggested, if it is something that `person` could know anyway.

    Declines, conflicts and opt-outs give None, so that they look like any other pair that was not shortlisted.
    """
    if person == peer:
        return "that is the same person"
    if (snapshot.wrote[[person]] * snapshot.wrote[[peer]]).nnz:
        return "they have already written a paper together"
    between = pl.col("sender").is_in([person, peer]) & pl.col("recipient").is_in([person, peer])
    if not snapshot.contacts.filter(between).is_empty():
        return "one has already written to the other"
    if filters.other_institutions and (snapshot.works_at[[person]] * snapshot.works_at[[peer]]).nnz:
        return "they work at the same institution"
    if not passing(snapshot, filters)[peer]:
        return "they do not pass the filters"
    return None


def is_newcomer(snapshot: Snapshot) -> Mask:
    """By person: has no paper, and is in touch with nobody."""
    return row_counts(snapshot.wrote) + row_counts(snapshot.network.in_touch) == 0


def passing(snapshot: Snapshot, filters: Filters) -> Mask:
    """By person: meets the filters that do not depend on who asks."""
    passes = np.ones(snapshot.size, dtype=bool)
    if filters.members_only:
        passes &= snapshot.people["member"].fill_null(False).to_numpy()
    if filters.institution is not None:
        named = mentions(snapshot.institutions["name"], filters.institution)
        if not named.any():
            raise NotFoundError(f"No institution's name has the words {filters.institution!r}.")
        passes &= snapshot.works_at @ named > 0
    if filters.topic is not None:
        on_topic = mentions(documents(snapshot), filters.topic)
        papers = snapshot.papers.height
        passes &= (snapshot.wrote @ on_topic[:papers] > 0) | on_topic[papers:]
    if filters.active_since is not None:
        passes &= _active_since(snapshot, filters.active_since)
    return passes


def _active_since(snapshot: Snapshot, time: float) -> Mask:
    # Only a paper's year is known, so one from the same year as `time` counts.
    recent_papers = np.flatnonzero((snapshot.papers["time"] >= start_of_year(time)).fill_null(False).to_numpy())
    active = row_counts(snapshot.wrote[:, recent_papers]) > 0
    active[snapshot.contacts.filter(pl.col("time") >= time)["sender"].to_numpy()] = True
    return active
