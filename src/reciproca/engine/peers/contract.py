"""What every peer model does: fit on a snapshot, and rank a batch of people."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Self

import numpy as np

from reciproca.engine.arrays import Positions, row_counts
from reciproca.engine.eligibility import Ranking, Rules, fill
from reciproca.engine.kernels import in_blocks
from reciproca.engine.model import Model, Settings
from reciproca.engine.snapshot import Snapshot
from reciproca.progress import Progress, silent

PEOPLE_PER_BLOCK = 512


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

    def rank(self, people: Positions, k: int, rules: Rules, progress: Progress = silent) -> Ranking:
        """Lists that are full whenever enough people are eligible."""

        def full_lists(block: Positions) -> Ranking:
            return fill(self.best(block, k, rules), rules, block, self.reserves)

        people = np.array(people, dtype=np.int32)
        return Ranking.stacked(list(in_blocks(full_lists, people, PEOPLE_PER_BLOCK, "Ranking", progress)))

    def rank_for_text(self, text: str, k: int, rules: Rules) -> Ranking:
        """In `rules`, the newcomer is the request after the last person."""
        return fill(self.best_for_text(text, k, rules), rules, self.newcomer, self.reserves)

    @property
    def newcomer(self) -> Positions:
        return np.array([self.snapshot.size], dtype=np.int32)

    @cached_property
    def reserves(self) -> Positions:
        """Everyone, best connected first: who completes a list when the model has too few."""
        return np.argsort(-row_counts(self.snapshot.network.in_touch), kind="stable").astype(np.int32)
