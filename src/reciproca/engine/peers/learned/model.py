"""The learned model: a weighted sum of signals about a pair and about the candidate.

    score(u, v) ∝ exp(Σ weight · signal(u, v)),   adding up to 1 over u's shortlist

The weights are those that best predict, at earlier cuts of this same history, who came to be in touch both ways.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np
import polars as pl
from annotated_types import Interval

from reciproca.engine.arrays import Mask, Positions, Scores
from reciproca.engine.eligibility import NOBODY, Ranking, Rules
from reciproca.engine.model import State
from reciproca.engine.network import REQUEST
from reciproca.engine.peers.contract import PeerModel, listed
from reciproca.engine.peers.learned import training
from reciproca.engine.peers.learned.evidence import Evidence
from reciproca.engine.peers.learned.reading import Reading
from reciproca.engine.peers.learned.reasons import Reasons
from reciproca.engine.peers.learned.scorer import Measured, Scorer
from reciproca.engine.peers.learned.signals import SIGNALS
from reciproca.engine.peers.learned.weighing import Weighing
from reciproca.engine.ranker import log_softmax
from reciproca.engine.snapshot import Snapshot
from reciproca.progress import Progress, silent


@dataclass(frozen=True)
class LearnedSettings:
    shortlist: Annotated[int, Interval(ge=10, le=5000)] = 128
    """How many candidates of each person are scored."""


class Learned(PeerModel[LearnedSettings]):
    name = "learned"
    settings_type = LearnedSettings

    def __init__(self, snapshot: Snapshot, settings: LearnedSettings, state: State) -> None:
        super().__init__(snapshot, settings, state)
        self.scorer = self._as_fitted = Scorer(Evidence(*(state[name] for name in Evidence._fields)))
        self.weighing = Weighing(self.scorer.evidence, state["weights"])
        self.reasons = Reasons(snapshot, state, self.scorer.evidence, self.weighing)

    @classmethod
    def learn(cls, snapshot: Snapshot, settings: LearnedSettings, progress: Progress) -> State:
        reading = Reading.of(snapshot)
        evidence, lessons = training.study(snapshot, reading, settings.shortlist, progress)
        weights = training.weights_from(lessons, Scorer(evidence).names())
        return _state(evidence, reading, weights, training.scale_of_scores(snapshot, evidence, weights))

    def variants(self) -> Iterator[tuple[str, Self]]:
        """For each group of signals, this model with its weights learned again without that group."""
        _, lessons = training.study(self.snapshot, Reading.of(self.snapshot), self.settings.shortlist, silent)
        names = self.state["weights"]["signal"].to_list()
        for group in dict.fromkeys(SIGNALS[name].group for name in names):
            weights = training.weights_from(lessons, [name for name in names if SIGNALS[name].group != group])
            yield f"without {group}", type(self)(self.snapshot, self.settings, {**self.state, "weights": weights})

    def updated(self, snapshot: Snapshot) -> Self:
        """New contacts become first steps of their own two people's walks. Other signals wait for a refit."""
        model = copy(self)
        fresh = snapshot.contacts.slice(self.snapshot.contacts.height).remove(occurrence=REQUEST)
        model.scorer = self._as_fitted.having_met(fresh)
        model.reasons = self.reasons.minding(snapshot.people["opted_out"])
        return model

    def having_read(self, snapshot: Snapshot) -> Self:
        """These weights on a snapshot with more people or more stated interests. Nothing is learned again."""
        reading = Reading.of(snapshot)
        evidence = Evidence.of(snapshot, reading, dated=bool(training.training_windows(snapshot)))
        weights = training.weights_from([], Scorer(evidence).names()).update(self.state["weights"], on="signal")
        return type(self)(snapshot, self.settings, _state(evidence, reading, weights, self.state["scale"]))

    @cached_property
    def reserves(self) -> Positions:
        return np.argsort(-self.weighing.standing, kind="stable").astype(np.int32)

    def best(self, people: Positions, k: int, rules: Rules) -> Ranking:
        return self._cut(self.shortlists(people, k, rules), k)[0]

    def described(self, people: Positions, k: int, rules: Rules) -> pl.DataFrame:
        return self._described(*self._cut(self.shortlists(people, k, rules), k))

    def described_for_text(self, text: str, k: int, rules: Rules) -> pl.DataFrame:
        return self._described(*self._cut(self._shortlist_for_text(text, k, rules), k))

    def explain(self, person: int, peer: int, k: int, rules: Rules) -> tuple[pl.DataFrame, dict[str, float]]:
        """One pair's row, with a rank if it is shortlisted, and how far each group of signals moved its score."""
        people = np.array([person], dtype=np.int32)
        shortlist = self.shortlists(people, k, rules)
        ranking, chosen = self._cut(shortlist, shortlist.candidates.shape[1])
        places = np.flatnonzero(ranking.people[0] == peer)
        if len(places):
            pair, score = chosen.at(places[None]), ranking.scores[:, places]
        else:
            pair = self.scorer.measure(people, rules, np.array([[peer]], np.int32))
            score = np.zeros((1, 1), np.float32)
        row = self._described(Ranking(pair.candidates, score), pair)
        rank = pl.lit(int(places[0]) + 1 if len(places) else None, pl.Int32)
        return row.with_columns(rank=rank), {g: float(v[0, 0]) for g, v in self.weighing.lifts(pair).items()}

    def shortlists(self, people: Positions, k: int, rules: Rules) -> Measured:
        return self.scorer.measure(people, rules, max(self.settings.shortlist, k))

    def as_fit(self, logits: Scores) -> Scores:
        """From 0 to 1, with 0.5 for a typical shortlisted pair."""
        middle, spread = self.state["scale"]
        return 1 / (1 + np.exp(np.clip((middle - logits) / spread, -30, 30)))

    def _shortlist_for_text(self, text: str, k: int, rules: Rules) -> Measured:
        words = Reading.words_of(text, self.state)
        return self.scorer.measure_newcomer(words, rules, max(self.settings.shortlist, k))

    def _cut(self, measured: Measured, k: int) -> tuple[Ranking, Measured]:
        """The best k of each shortlist, with their signals."""
        logits = self.weighing.with_newcomers_placed(measured)
        slots = _best_slots(logits, measured.candidates, k)
        chances = np.exp(log_softmax(logits))
        chosen = measured.at(slots)
        scores = np.take_along_axis(chances, slots, axis=1) * (chosen.candidates != NOBODY)
        if measured.profiles is not None and measured.profiles.nnz == 0:
            scores[:] = 0  # a text without one known word is no evidence
        return Ranking(chosen.candidates, scores), chosen

    def _described(self, ranking: Ranking, chosen: Measured) -> pl.DataFrame:
        filled: Mask = ranking.people != NOBODY
        return listed(chosen.people, ranking).with_columns(
            suits_you=self.as_fit(self.weighing.logits(chosen)[filled]),
            suits_them=self.as_fit(self.weighing.mirrored(chosen)[filled]),
            reasons=self.reasons.for_pairs(chosen),
        )


def _state(evidence: Evidence, reading: Reading | None, weights: pl.DataFrame, scale: Scores) -> State:
    return {**evidence._asdict(), **(reading.kept() if reading else {}), "weights": weights, "scale": scale}


def _best_slots(logits: Scores, candidates: Positions, k: int) -> Positions:
    """Best first; of equals, the lower row number."""
    margin = (logits - logits.min(axis=1, keepdims=True, where=candidates != NOBODY, initial=0) + 1).clip(0)
    keys = (margin.view(np.int32).astype(np.int64) << 32) | candidates.view(np.uint32) ^ np.uint32(0xFFFFFFFF)
    return np.argsort(-keys, axis=1)[:, :k].astype(np.int32)
