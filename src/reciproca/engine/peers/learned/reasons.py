"""Why someone is suggested, in plain words.

A reason is given only if its group of signals raised the score, and larger ones come first. Names, titles and
places come from the public record alone. What contacts contribute is told without names, counts or distances.
"""

from copy import copy
from typing import Self

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Positions, Rows, Scores, Sparse, cell_rows, scale_columns
from reciproca.engine.eligibility import NOBODY
from reciproca.engine.kernels import kernel, row_of, strongest_cells
from reciproca.engine.model import State
from reciproca.engine.peers.learned.evidence import Evidence
from reciproca.engine.peers.learned.scorer import Measured
from reciproca.engine.peers.learned.weighing import Weighing
from reciproca.engine.snapshot import Snapshot
from reciproca.engine.threads import shared_property
from reciproca.engine.topicality import topicality

MOST_REASONS = 3
IMPERSONAL = 0.2  # what is true of a candidate whoever asks tells less, so it gives way to reasons about the pair
LONGEST_TITLE = 90
LEAST_LIKE_CIRCLE = 0.15
RECENT_AGE, RECENT_YEARS = 0.15, 2

_BY_TIES = ("lasting ties", "same letters", "taste", "attraction", "their lasting ties")
_CITATIONS = {
    "cites you": "Has cited your work",
    "you cite": "You have cited their work",
    "same references": "Cites the same papers as you",
}

Offer = tuple[Array, pl.Series]
"""For each pair: how much a reason raised the score, and its words, or null where it is not true."""


class Reasons:
    def __init__(self, snapshot: Snapshot, state: State, evidence: Evidence, weighing: Weighing) -> None:
        self._snapshot, self._state, self._evidence, self._weighing = snapshot, state, evidence, weighing
        self._willing = ~snapshot.people["opted_out"].to_numpy()

    def minding(self, opted_out: pl.Series) -> Self:
        """Someone who has opted out is not offered as a go-between either."""
        reasons = copy(self)
        reasons._willing = ~opted_out.to_numpy()
        return reasons

    def for_pairs(self, chosen: Measured) -> pl.Series:
        """A list of reasons for each filled slot."""
        filled = chosen.candidates != NOBODY
        lifts = {group: values[filled] for group, values in self._weighing.lifts(chosen).items()}
        askers, peers = np.broadcast_to(chosen.people[:, None], filled.shape)[filled], chosen.candidates[filled]
        offers = [(IMPERSONAL * lifts[g], phrases.gather(peers)) for g, phrases in self._personal.items() if g in lifts]
        if "words" in chosen.pairs:
            mine = self._evidence.profiles[askers] if chosen.profiles is None else chosen.profiles[askers * 0]
            offers += self._topics(lifts["topics"], mine, peers)
        if chosen.profiles is None:
            reached = sum(chosen.pairs[walk][filled] for walk in _BY_TIES if walk in chosen.pairs) > 0
            alike = chosen.pairs["circle"][filled] > LEAST_LIKE_CIRCLE
            for group, is_real in (("network", reached), ("taste", reached), ("circles", alike)):
                lifts[group] = lifts[group] * is_real  # these groups have terms that are not 0 even for strangers
            offers += self._connections(lifts, askers, peers)
            offers += self._record(lifts, {name: t[filled] for name, t in self._weighing.terms(chosen).items()})
        return _strongest(offers)

    def _topics(self, lift: Scores, mine: Sparse, peers: Positions) -> list[Offer]:
        words = self._state["vocabulary"]["word"]
        common = (mine * self._evidence.profiles[peers])[:, : words.len()]
        shared = _named(scale_columns(common, self._topicality), words, 3)
        paper = _closest_papers(Rows.of(mine), mine.shape[1], peers, *self._papers)
        return [
            (lift, "Shared topics: " + shared),
            (lift / 2, self._paper_phrases.gather(_or_null(paper))),
            _always(lift / 2 * self._evidence.is_newcomer[peers], "New here, with stated interests like yours"),
        ]

    def _connections(self, lifts: dict[str, Scores], askers: Positions, peers: Positions) -> list[Offer]:
        snapshot, offers = self._snapshot, []
        unnamed = lifts["network"]
        if not snapshot.authorships.is_empty():
            between = scale_columns(self._joint_papers[askers] * self._joint_papers[peers], self._willing)
            names = _named(between, snapshot.people["name"], 1)
            offers.append((lifts["network"], "Your co-author " + names + " can introduce you"))
            unnamed = unnamed * names.is_null().to_numpy()
        if "institutions" in lifts:
            places = _named(snapshot.works_at[askers] * snapshot.works_at[peers], snapshot.institutions["name"], 1)
            offers.append((lifts["institutions"], "Also at " + places))
        return [
            *offers,
            _always(unnamed + lifts["taste"], "A good match for people like you"),
            _always(lifts["circles"], "Moves in circles like yours"),
        ]

    def _record(self, lifts: dict[str, Scores], terms: dict[str, Scores]) -> list[Offer]:
        offers = []
        if "citations" in lifts:
            ways = np.stack([terms[name] for name in _CITATIONS])
            offers.append((lifts["citations"], pl.Series(list(_CITATIONS.values())).gather(ways.argmax(axis=0))))
        if "venues" in lifts:
            offers.append(_always(lifts["venues"], "Publishes where you do"))
        return offers

    @shared_property
    def _personal(self) -> dict[str, pl.Series]:
        """By group, what may truthfully be said of each person."""
        snapshot, evidence = self._snapshot, self._evidence
        years = snapshot.papers["year"].fill_null(0).to_numpy()
        latest = np.zeros(snapshot.size, dtype=np.int64)
        np.maximum.at(latest, cell_rows(snapshot.wrote), years[snapshot.wrote.indices])
        facts = pl.DataFrame({name: evidence.standing_in(name) for name in ("degree", "silence", "tenure")})
        dated, silence, tenure = pl.col("tenure").max() > 0, pl.col("silence"), pl.col("tenure")
        well_connected = pl.col("degree") > pl.col("degree").median()
        phrases = facts.with_columns(year=latest, has_record=~evidence.is_newcomer).select(
            activity=pl.when(pl.col("year") >= max(years.max(initial=0) - RECENT_YEARS, 1))
            .then(pl.format("Published in {}", "year"))
            .when(dated & (silence < RECENT_AGE))
            .then(pl.lit("Recently active"))
            .when(well_connected)
            .then(pl.lit("Has been an active member")),
            openness=pl.when(well_connected).then(pl.lit("Open to new people")),
            seniority=pl.when(dated & pl.col("has_record") & (tenure < RECENT_AGE)).then(
                pl.lit("New to the community")
            ),
        )
        return phrases.to_dict()

    @shared_property
    def _topicality(self) -> Scores:
        return topicality(self._state["vocabulary"])

    @shared_property
    def _joint_papers(self) -> Sparse:
        return self._snapshot.network.joint_papers

    @shared_property
    def _papers(self) -> tuple[Rows, Rows]:
        return Rows.of(self._snapshot.wrote), Rows.of(self._state["paper_words"])

    @shared_property
    def _paper_phrases(self) -> pl.Series:
        title = pl.col("title")
        short = pl.when(title.str.len_chars() > LONGEST_TITLE).then(title.str.head(LONGEST_TITLE - 1) + "…")
        year = pl.format(" ({})", "year").fill_null("")
        return self._snapshot.papers.select(pl.format("Wrote “{}”{}", short.otherwise(title), year)).to_series()


def _always(lift: Array, phrase: str) -> Offer:
    return lift, pl.repeat(phrase, len(lift), eager=True)


def _or_null(rows: Array) -> pl.Series:
    return pl.Series(rows).replace(-1, None)


def _named(shared: Sparse, names: pl.Series, most: int) -> pl.Series:
    """For each row, the names of its largest columns, or null."""
    shared.eliminate_zeros()
    shared = strongest_cells(shared, most)
    rows = cell_rows(shared)
    columns = np.full((most, shared.shape[0]), -1)
    columns[np.arange(shared.nnz) - shared.indptr[rows], rows] = shared.indices[np.lexsort((-shared.data, rows))]
    parts = pl.DataFrame({str(place): names.gather(_or_null(found)) for place, found in enumerate(columns)})
    return parts.select(pl.concat_str(pl.all(), separator=", ", ignore_nulls=True).replace("", None)).to_series()


def _strongest(offers: list[Offer]) -> pl.Series:
    lifts = np.stack([lift * phrases.is_not_null().to_numpy() for lift, phrases in offers], axis=1)
    order = np.argsort(-lifts, axis=1, kind="stable")[:, :MOST_REASONS]
    places = order * len(lifts) + np.arange(len(lifts))[:, None]
    phrases = pl.concat([phrases for _, phrases in offers], rechunk=True).gather(places.ravel())
    phrases += ""  # a copy, or these few would keep every paper's phrase alive, and be stored and sent with them all
    raising = pl.Series((lifts > 0).sum(axis=1))
    return phrases.reshape(order.shape).arr.to_list().list.head(pl.lit(raising))


@kernel
def _closest_papers(profiles: Rows, width: int, peers: Positions, wrote: Rows, paper_words: Rows) -> Positions:
    """For each row of `profiles`, the peer's paper that is most like it, or -1 if none shares a word."""
    closest, mine = np.full(len(peers), -1, np.int32), np.zeros(width, np.float32)
    for i, peer in enumerate(peers):
        terms, weights = row_of(profiles, i)
        for j, term in enumerate(terms):
            mine[term] = weights[j]
        best = np.float32(0)
        for paper in row_of(wrote, peer)[0]:
            likeness = np.float32(0)
            for cell in range(paper_words.starts[paper], paper_words.starts[paper + 1]):
                likeness += mine[paper_words.columns[cell]] * paper_words.values[cell]
            if likeness > best:
                best, closest[i] = likeness, paper
        for term in terms:
            mine[term] = 0
    return closest
