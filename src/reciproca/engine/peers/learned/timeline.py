"""Time, told by the community's own clock."""

import numpy as np
import polars as pl

from reciproca.engine.arrays import Scores


class Clock:
    """An age is the share of all initial contacts made since: 0 is now, and 1 the beginning.

    One set of half-lives then fits a chat room and a journal alike, and a long silence ages nothing.
    """

    def __init__(self, first_contacts: pl.Series) -> None:
        self._ticks = first_contacts.drop_nulls().sort()

    def age(self, times: pl.Series) -> Scores:
        """What has no date is as old as can be, unless nothing has one."""
        if self._ticks.is_empty():
            return np.zeros(times.len(), dtype=np.float32)
        passed = self._ticks.search_sorted(times.fill_null(-np.inf), side="right").to_numpy()
        return (1 - passed / self._ticks.len()).astype(np.float32)


def faded(ages: Scores, half_life: float) -> Scores:
    return np.exp2(np.maximum(-ages / np.float32(half_life), -40))
