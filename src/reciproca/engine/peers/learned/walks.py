"""Ways from one person to another. Each is a short random walk, so its value is a chance of arriving."""

from typing import NamedTuple

import numpy as np
import polars as pl

from reciproca.engine.arrays import (
    Scores,
    Sparse,
    incidence,
    row_counts,
    scale_columns,
    scale_rows,
    shares,
    summed,
    transposed,
)
from reciproca.engine.kernels import strongest_cells
from reciproca.engine.peers.learned.timeline import Clock, faded
from reciproca.engine.snapshot import Snapshot

# A walk follows only the strongest links at each step, so a person costs the same in any size of community.
FIRST_STEPS = 100
SECOND_STEPS = 150
VOTES = 100
VOTERS = 40

TIE_WALKS = ("lasting ties", "recent ties", "close co-authors")


def reach(limit: int, people: int) -> int:
    """A small community can afford to look further."""
    return int(limit * np.clip(20_000 / people, 1, 3))


class Walk(NamedTuple):
    out: Sparse
    """People × go-betweens, which may be people, institutions, papers and so on."""
    onward: Sparse
    """Go-betweens × people."""

    @classmethod
    def through(cls, out: Sparse, onward: Sparse | None = None) -> "Walk":
        """Out to the go-betweens, and by default back along the same links."""
        onward = transposed(out) if onward is None else onward
        first, second = (reach(limit, out.shape[0]) for limit in (FIRST_STEPS, SECOND_STEPS))
        return cls(shares(strongest_cells(out, first)), strongest_cells(_damped(onward), second))


class Ties(NamedTuple):
    """How strongly people are in touch, in either direction."""

    recent: Sparse
    lasting: Sparse

    @classmethod
    def of(cls, snapshot: Snapshot, ages: Scores) -> "Ties":
        messages = snapshot.network.messages

        def ties(half_life: float) -> Sparse:
            sent = summed(messages["sender"], messages["recipient"], faded(ages, half_life), (snapshot.size,) * 2)
            return (sent + transposed(sent)).sqrt()

        return cls(ties(0.03), ties(0.2))


def network_walks(snapshot: Snapshot, ties: Ties, clock: Clock, ages: Scores) -> dict[str, Walk]:
    """The first of these finds the voters."""
    walks = {"lasting ties": Walk.through(ties.lasting, ties.lasting)}
    if ages.any():
        walks["recent ties"] = Walk.through(ties.recent, ties.recent)
    if (pairs := snapshot.network.coauthorships).height:
        # Two authors of three know each other better than two of twenty.
        partners = row_counts(transposed(snapshot.wrote))[pairs["paper"].to_numpy()] - 1
        weights = faded(clock.age(pairs["time"]), 0.1) / partners
        close = summed(pairs["sender"], pairs["recipient"], weights, (snapshot.size,) * 2)
        walks["close co-authors"] = Walk.through(close, close)
    if (letters := _shared_letters(snapshot, ages)).nnz:
        readers = transposed(letters)
        walks["same letters"] = Walk.through(scale_columns(letters, row_counts(readers) ** -0.5), readers)
    return walks


def keyword_walk(keywords: Sparse, liveliness: Scores) -> Walk:
    """Of the many who share a keyword, it leads to those who use it most and are still around."""
    return Walk.through(keywords, transposed(scale_rows(keywords.power(2), np.sqrt(liveliness * len(liveliness)))))


def votes(snapshot: Snapshot, ties: Ties) -> dict[str, Sparse]:
    """A third step: people whose ties are like yours vote for those they are in touch with.

    As in CFRPR, whom they write to tells of taste, and who writes to them tells of attraction.
    """
    network, weights = snapshot.network, ties.lasting.sqrt()
    if snapshot.network.contacts.is_empty():
        ballots = {"their lasting ties": ties.lasting}
    else:
        ballots = {"taste": network.sent * weights, "attraction": network.received * weights}
    return {name: strongest_cells(_damped(links), reach(VOTES, snapshot.size)) for name, links in ballots.items()}


def record_walks(snapshot: Snapshot, clock: Clock, ties: Ties, wrote: Sparse) -> dict[str, Walk]:
    """Through the public record. `wrote` is people × papers, faded with age."""
    walks = {}
    papers = snapshot.papers.height
    if not snapshot.affiliations.is_empty():
        rows = snapshot.affiliations
        ages = np.where(rows["paper"].is_null().to_numpy(), 0, clock.age(rows["time"]))
        shape = (snapshot.size, snapshot.institutions.height)
        worked_at = summed(rows["person"], rows["institution"], faded(ages, 0.15), shape)
        walks["institution"] = Walk.through(worked_at)
        partners = shares(strongest_cells(ties.lasting, FIRST_STEPS)) @ shares(worked_at)
        walks["co-authors' institutions"] = Walk.through(partners, transposed(worked_at))
        walks["their co-authors' institutions"] = Walk.through(worked_at, transposed(partners))
    if not snapshot.citations.is_empty():
        cites = incidence(snapshot.citations["paper"], snapshot.citations["cited"], (papers, papers))
        has_cited, authors = wrote @ cites, transposed(snapshot.wrote)
        walks["you cite"] = Walk.through(has_cited, authors)
        walks["cites you"] = Walk.through(snapshot.wrote, transposed(has_cited))
        walks["same references"] = Walk.through(has_cited)
    return walks


def venues_of(snapshot: Snapshot) -> Sparse:
    """Papers × venues."""
    venue = snapshot.papers.select(pl.col("venue").rank("dense") - 1).with_row_index("paper").drop_nulls()
    return incidence(venue["paper"], venue["venue"], (snapshot.papers.height, venue["venue"].n_unique()))


def _shared_letters(snapshot: Snapshot, ages: Scores) -> Sparse:
    """People × letters that went to several at once."""
    contacts = snapshot.network.contacts
    contacts = contacts.with_columns(weight=faded(ages[: contacts.height], 0.4)).drop_nulls("time")
    letter = pl.struct("sender", "time").rle_id()
    times = contacts["time"].sort()  # sorting finds repeats in far less memory than hashing does
    repeated = times.filter(times == times.shift()).implode()
    copies = contacts.filter(pl.col("time").is_in(repeated)).sort("sender", "time", "recipient")
    copies = copies.filter(letter.is_duplicated()).with_columns(letter=letter)
    return summed(copies["recipient"], copies["letter"], copies["weight"], (snapshot.size, copies["letter"].n_unique()))


def _damped(links: Sparse) -> Sparse:
    """Each row as shares, which add up to less than 1 where its links have all but faded."""
    return scale_rows(links, 1 / (links.sum(axis=1) + np.float32(0.5)))
