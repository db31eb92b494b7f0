"""CRBPR: content reciprocity picks the candidates, and its blend with CFRPR orders them.

    ConBRec(u, v) = the harmonic mean of CSim(u, v) and CSim(v, u)
    ComRec(u, v)  = α · ConBRec ÷ its highest + (1 − α) · CFRec ÷ its highest, over u's candidates

A newcomer has no record to judge others by, so the candidate's preference, CSim(v, u), decides alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from reciproca.engine.arrays import Positions, Scores, harmonic_mean, ratio
from reciproca.engine.eligibility import NOBODY, Ranking, Rules, best_of
from reciproca.engine.model import State
from reciproca.engine.peers.cfrpr import Cfrpr, CfrprSettings, Share
from reciproca.engine.peers.msbpr import ContentModel, MsbprSettings
from reciproca.engine.peers.rules import is_newcomer
from reciproca.engine.snapshot import Snapshot


@dataclass(frozen=True)
class CrbprSettings(CfrprSettings, MsbprSettings):
    alpha: Share = 0.6
    """The weight of content against collaborative filtering."""


class Crbpr(ContentModel[CrbprSettings]):
    name = "crbpr"
    settings_type = CrbprSettings

    def __init__(self, snapshot: Snapshot, settings: CrbprSettings, state: State) -> None:
        super().__init__(snapshot, settings, state)
        self._collaborative = Cfrpr(snapshot, settings, {})
        self._is_newcomer = is_newcomer(snapshot)

    def best(self, people: Positions, k: int, rules: Rules) -> Ranking:
        has_content = self.state["highest"][people].any(axis=1)
        ranking = Ranking.empty(len(people), k)
        for chosen, method in ((has_content, self._blended), (~has_content, self._collaborative.best)):
            if chosen.any():
                ranking.people[chosen], ranking.scores[chosen] = method(people[chosen], k, rules)
        return ranking

    def best_for_text(self, text: str, k: int, rules: Rules) -> Ranking:
        candidates, _, back = self.similarities(self.newcomer, rules, self.mixture_of(text))
        return best_of(rules, self.newcomer, candidates, back, k)

    def variants(self) -> Iterator[tuple[str, Self]]:
        return self.swept("alpha")

    def _blended(self, people: Positions, k: int, rules: Rules) -> Ranking:
        candidates, toward, back = self.similarities(people, rules)
        content = harmonic_mean(toward, back)
        candidates = self._topped_up(people, candidates, k, rules)
        content, back = (np.pad(part, ((0, 0), (0, k))) for part in (content, back))
        collaborative = self._collaborative.scorer.scores(people, candidates) * (candidates != NOBODY)
        blend = self.settings.alpha * _scaled(content) + (1 - self.settings.alpha) * _scaled(collaborative)
        return best_of(rules, people, candidates, np.where(self._is_newcomer[people, None], back, blend), k)

    def _topped_up(self, people: Positions, candidates: Positions, k: int, rules: Rules) -> Positions:
        """With k more slots, which CFRPR fills where content alone has too few candidates for a list."""
        extra = np.full((len(people), k), NOBODY, dtype=np.int32)
        short = np.flatnonzero((candidates != NOBODY).sum(axis=1) < k)
        for row, found in zip(short, self._collaborative.best(people[short], k, rules).people, strict=True):
            extra[row] = np.where(np.isin(found, candidates[row]), NOBODY, found)
        return np.hstack([candidates, extra])


def _scaled(scores: Scores) -> Scores:
    return ratio(scores, scores.max(axis=1, keepdims=True))
