"""Who reviews what: expertise for every submission and reviewer, less the conflicts, solved within the loads."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
import scipy.sparse as sp

from reciproca.engine.arrays import Array, Positions, Scores, Sparse, incidence, places_in, row_counts
from reciproca.engine.eligibility import NOBODY
from reciproca.engine.experts.contract import as_questions
from reciproca.engine.experts.literature import Literature
from reciproca.engine.experts.works import NO_WORK
from reciproca.engine.matching.fairness import lifted
from reciproca.engine.matching.flow import Edges, Places
from reciproca.engine.matching.pricing import CELLS_PER_BLOCK, Table, best_assignment
from reciproca.engine.snapshot import Snapshot
from reciproca.engine.threads import in_blocks
from reciproca.progress import Progress, silent

MOST_KEPT_CELLS = 100_000_000
"""A larger table of scores is worked out again for each pass over it."""


class Bars(NamedTuple):
    """A reviewer is barred by any ground that they share with a submission, such as a person or an institution.

    One ground can bar a great many, so the pairs are worked out for a few submissions at a time.
    """

    grounds: Sparse
    """Submissions × grounds"""
    holders: Sparse
    """Grounds × reviewers"""

    def of(self, submissions: Array) -> Sparse:
        return self.grounds[submissions] @ self.holders

    def free(self, submissions: Array) -> Array:
        """How many reviewers each has that are not barred."""
        width = self.holders.shape[1]
        blocks = in_blocks(lambda rows: row_counts(self.of(rows)), submissions, max(CELLS_PER_BLOCK // width, 1))
        return width - np.concatenate(list(blocks))


class Expertise:
    """The `papers` model, reading only what the reviewers wrote."""

    def __init__(self, model: Literature, reviewers: Positions, texts: pl.Series) -> None:
        snapshot, state = model.snapshot, model.state
        theirs = np.r_[snapshot.wrote[reviewers].indices, snapshot.papers.height + reviewers]
        kept = np.flatnonzero(np.isin(state["documents"], theirs))
        authors = snapshot.authorships.filter(pl.col("person").is_in(pl.Series(reviewers).implode()))
        narrowed = state | {name: state[name][kept] for name in ("documents", "vectors")}
        self._model = Literature(replace(snapshot, authorships=authors), model.settings, narrowed)
        self._reviewers, self._columns = reviewers, places_in(self._model.candidates, reviewers)
        self._texts = as_questions(texts)

    def table(self, bars: Bars, progress: Progress = silent) -> Table:
        def scores(rows: Positions) -> Scores:
            relevance = np.pad(self._model.relevance(self._texts[rows]), ((0, 0), (0, 1)))[:, self._columns]
            relevance[bars.of(rows).nonzero()] = -np.inf
            return relevance

        if self._texts.height * len(self._reviewers) > MOST_KEPT_CELLS:
            return scores
        kept = np.empty((self._texts.height, len(self._reviewers)), np.float32)
        for _ in self._model.in_batches(
            lambda rows: kept.__setitem__(rows, scores(rows)), len(kept), "Scoring", progress
        ):
            pass
        return kept.__getitem__

    def closest_papers(self, reviews: Edges) -> Positions:
        """For reviews sorted by submission: the reviewer's paper that is most like it, or `NO_WORK`."""
        places = np.arange(len(reviews.left)) - np.searchsorted(reviews.left, reviews.left)
        people = np.full((self._texts.height, places.max(initial=0) + 1), NOBODY, np.int32)
        people[reviews.left, places] = self._reviewers[reviews.right]
        blocks = self._model.in_batches(
            lambda at: self._model.closest_papers(self._texts[at], people[at], 2), len(people)
        )
        first, second = np.concatenate(list(blocks))[reviews.left, places].T
        return np.where(first == NO_WORK, second, first)  # the closest may be their stated interests


def assign(table: Table, papers: int, per_paper: int, loads: Array, *, fair: bool = False) -> tuple[Edges, float]:
    """As many reviews as can be had, a shortage shared out evenly, and then the highest total; and a bound on it."""
    edges, chosen, bound = best_assignment(table, Places.of(np.full(papers, per_paper), per_paper), Places.of(loads))
    return edges.at(lifted(edges, chosen, papers, loads) if fair else chosen), bound


def close_to(snapshot: Snapshot, authors: Sparse, years: int) -> Sparse:
    """From submissions × their authors to those, their stored conflicts, and their co-authors of the last `years`.

    The years count back from the newest stored paper, and an undated paper counts as recent.
    """
    first, second = snapshot.conflicts["first", "second"]
    close = authors + authors @ incidence(np.r_[first, second], np.r_[second, first], (snapshot.size,) * 2)
    if years:
        year = pl.col("year")
        newest = year.max().clip(upper_bound=int(str(np.datetime64("today", "Y"))))
        recent = snapshot.papers.select((year >= newest - years).fill_null(True)).to_series().arg_true().to_numpy()
        wrote = snapshot.wrote[:, recent]
        close += (authors @ wrote) @ wrote.T
    return sp.csr_array(close)
