"""What every peer model does: fit on a snapshot, and rank a batch of people."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from reciproca.engine.arrays import Positions, row_counts
from reciproca.engine.eligibility import NOBODY, Ranking, Rules, fill
from reciproca.engine.model import Model, Settings
from reciproca.engine.snapshot import Snapshot
from reciproca.engine.threads import Result, in_blocks
from reciproca.progress import Progress, silent

PEOPLE_PER_BLOCK = 1024


class PeerModel(Model[Settings], ABC):
    @abstractmethod
    def best(self, people: Positions, k: int, rules: Rules) -> Ranking:
        """For each person, up to k eligible peers with a positive score. Called from several threads."""

    def best_for_text(self, text: str, k: int, rules: Rules) -> Ranking:
        """The same for a newcomer who is known only by a text. A model that reads no text has nobody."""
        return Ranking.empty(1, k)

    def updated(self, snapshot: Snapshot) -> Self:
        """This model with later live events laid over it. Nothing is learned again."""
        return type(self)(snapshot, self.settings, self.state)

    def variants(self) -> Iterator[tuple[str, Self]]:
        """Named variants of this model, which show an evaluation what a setting or a part is worth."""
        return iter(())

    def swept(self, setting: str) -> Iterator[tuple[str, Self]]:
        """Variants in which a setting that needs no refit runs from 0 to 1."""
        settings: Any = self.settings
        for value in (0.0, 0.2, 0.4, 0.6, 0.8, 1.0):
            yield f"{setting}={value}", type(self)(self.snapshot, replace(settings, **{setting: value}), self.state)

    def rank(self, people: Positions, k: int, rules: Rules) -> Ranking:
        """Lists that are full whenever enough people are eligible."""
        return Ranking.stacked(list(_by_block(lambda block: self._full(block, k, rules), people, silent)))

    def suggest(self, people: Positions, k: int, rules: Rules, progress: Progress = silent) -> pl.DataFrame:
        """The same lists as rows: person, rank, peer, score, and whatever else the model can tell."""
        return pl.concat(_by_block(lambda block: self.described(block, k, rules), people, progress))

    def described(self, people: Positions, k: int, rules: Rules) -> pl.DataFrame:
        return listed(people, self._full(people, k, rules))

    def described_for_text(self, text: str, k: int, rules: Rules) -> pl.DataFrame:
        """In `rules`, the newcomer is the request after the last person."""
        return listed(self.newcomer, fill(self.best_for_text(text, k, rules), rules, self.newcomer, self.reserves))

    def _full(self, people: Positions, k: int, rules: Rules) -> Ranking:
        return fill(self.best(people, k, rules), rules, people, self.reserves)

    @property
    def newcomer(self) -> Positions:
        return np.array([self.snapshot.size], dtype=np.int32)

    @cached_property
    def reserves(self) -> Positions:
        """Everyone, best connected first: who completes a list when the model has too few."""
        return np.argsort(-row_counts(self.snapshot.network.in_touch), kind="stable").astype(np.int32)


def listed(people: Positions, ranking: Ranking) -> pl.DataFrame:
    row, place = np.nonzero(ranking.people != NOBODY)
    return pl.DataFrame(
        {
            "person": people[row],
            "rank": (place + 1).astype(np.int32),
            "peer": ranking.people[row, place],
            "score": ranking.scores[row, place],
        }
    )


def _by_block(work: Callable[[Positions], Result], people: Positions, progress: Progress) -> Iterable[Result]:
    return in_blocks(work, np.array(people, dtype=np.int32), PEOPLE_PER_BLOCK, "Ranking", progress)
