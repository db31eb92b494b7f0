"""Time splits: the past as of a cut, and the pairs that first met in the window after it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Mask, Positions, Sparse, binary, transposed
from reciproca.engine.eligibility import NOBODY
from reciproca.engine.snapshot import Snapshot


@dataclass(frozen=True)
class Split:
    """Matrices are people × people of `past`, so a pair with someone who had not appeared is left out."""

    cut: float
    past: Snapshot
    initial: Sparse
    """The row wrote first to the column, in the window."""
    reciprocal: Sparse
    """The pair first met in the window, whoever wrote first, and in the end both wrote."""

    @classmethod
    def at(cls, snapshot: Snapshot, cut: float, end: float) -> "Split":
        past = snapshot.before(cut)
        rows = pl.lit(pl.Series(past.locate(snapshot)))
        new = (
            snapshot.network.first_messages.filter(pl.col("time").is_between(cut, end, closed="left"))
            .with_columns(rows.gather(pl.col(side)).alias(side) for side in ("sender", "recipient"))
            .filter(pl.col("sender") != NOBODY, pl.col("recipient") != NOBODY)
        )
        answered = past.network.matrix(new.filter("answered"))
        return cls(cut, past, past.network.matrix(new), binary(answered + transposed(answered)))

    @staticmethod
    def sample(chosen: Mask, most: int) -> Positions:
        """Up to `most` of the chosen people, the same on every run."""
        return np.sort(np.random.default_rng(0).permutation(np.flatnonzero(chosen))[:most]).astype(np.int32)

    @staticmethod
    def hits(truth: Sparse, people: Positions, candidates: Positions) -> Mask:
        """Which of each person's row of candidates are in `truth`."""
        if candidates.size == 0:
            return np.zeros(candidates.shape, dtype=bool)
        found = truth[np.repeat(people, candidates.shape[1]), candidates.ravel()]
        return (found.reshape(candidates.shape) > 0) & (candidates != NOBODY)


def cut_times(snapshot: Snapshot, count: int, share: float) -> Array:
    """Up to `count` rising times, each followed by about `share` of the initial contacts. None if undated."""
    times = snapshot.network.first_messages["time"].drop_nulls().sort().to_numpy()
    if len(times) == 0:
        return times
    cuts = np.unique(times[(len(times) * (1 - share * np.arange(count, 0, -1))).astype(int).clip(0, len(times) - 1)])
    return cuts[cuts > times[0]]


def rolling_splits(snapshot: Snapshot, count: int, share: float) -> Iterator[Split]:
    """Each split's window runs to the next one's cut."""
    for cut, end in pairwise([*cut_times(snapshot, count, share), np.inf]):
        yield Split.at(snapshot, float(cut), float(end))
