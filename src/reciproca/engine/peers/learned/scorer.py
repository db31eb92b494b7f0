"""Signals for people's shortlists, from one body of evidence."""

from copy import copy
from typing import NamedTuple, Self

import numpy as np
import polars as pl
import scipy.sparse as sp

from reciproca.engine.arrays import Array, Mask, Positions, Rows, Scores, Sparse, incidence, shares
from reciproca.engine.eligibility import NOBODY, Rules
from reciproca.engine.peers.learned.evidence import Evidence, as_profile, keywords_of
from reciproca.engine.peers.learned.pairs import pair_signals
from reciproca.engine.peers.learned.shortlist import Askers, Candidates, Workspace, measure
from reciproca.engine.peers.learned.walks import TIE_WALKS

# How much of a person's first steps go to those they have met since the fit.
FRESH_SHARE = 0.3


class Measured(NamedTuple):
    people: Positions
    """The askers. One past the last person is a newcomer known only by a text."""
    asker_is_new: Mask
    profiles: Sparse | None
    """That newcomer's."""
    candidates: Positions
    """Askers × slots, with `NOBODY` in an empty one."""
    pairs: dict[str, Scores]
    """By signal, askers × slots."""

    def at(self, slots: Array) -> "Measured":
        """Only some slots of each asker."""
        flat = slots + np.arange(len(slots))[:, None] * self.candidates.shape[1]
        pairs = {name: values.take(flat) for name, values in self.pairs.items()}
        return self._replace(candidates=self.candidates.take(flat), pairs=pairs)

    def standing_of_askers(self, standing: Scores) -> Scores:
        return (standing.take(self.people, mode="clip") * ~self.asker_is_new)[:, None]


class Scorer:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self._pool = Candidates.of(evidence)
        self._fresh_steps: Sparse | None = None
        self._idle: list[Workspace] = []

    def having_met(self, contacts: pl.DataFrame) -> Self:
        evidence, scorer = self.evidence, copy(self)
        one, other = np.r_[contacts["sender"], contacts["recipient"]], np.r_[contacts["recipient"], contacts["sender"]]
        names = evidence.walk_names.tolist()
        starts = [evidence.walk_bounds[names.index(name)] for name in TIE_WALKS if name in names]
        steps = incidence(np.tile(one, len(starts)), np.add.outer(starts, other).ravel(), evidence.out.shape)
        scorer._fresh_steps = shares(steps) * FRESH_SHARE * len(starts)
        return scorer

    def measure(self, people: Positions, rules: Rules, candidates: Positions | int) -> Measured:
        """The given candidates, or else a shortlist of that length."""
        if isinstance(candidates, int):
            candidates = np.full((len(people), candidates), NOBODY, np.int32)
        evidence = self.evidence
        out, profiles, vectors = evidence.out[people], evidence.profiles[people], evidence.vectors[people]
        if self._fresh_steps is not None:
            out += self._fresh_steps[people]
        measures = self._measure(Askers(Rows.of(out), Rows.of(profiles), vectors), people, rules, candidates)
        pairs = pair_signals(evidence, measures, people, candidates)
        return Measured(people, evidence.is_newcomer[people], None, candidates, pairs)

    def measure_newcomer(self, words: Sparse | None, rules: Rules, length: int) -> Measured:
        """A shortlist for someone whose only evidence is one row of words."""
        evidence = self.evidence
        out, profiles = (sp.csr_array((1, m.shape[1]), dtype=np.float32) for m in (evidence.out, evidence.profiles))
        vectors = np.zeros((1, evidence.vectors.shape[1]), dtype=np.float32)
        if words is not None:
            start = evidence.walk_bounds[evidence.walk_names.tolist().index("keywords")]
            out, profiles = _widened(shares(keywords_of(words)), start, out), _widened(as_profile(words), 0, profiles)
        newcomer, candidates = np.array([len(evidence.vectors)], np.int32), np.full((1, length), NOBODY, np.int32)
        askers = Askers(Rows.of(out), Rows.of(profiles), vectors)
        measures = self._measure(askers, newcomer, rules, candidates)
        pairs = pair_signals(evidence, measures, newcomer, candidates)
        return Measured(newcomer, np.ones(1, dtype=bool), profiles, candidates, pairs)

    def signals(self, measured: Measured) -> dict[str, Scores]:
        """Those about the pair, and those about the candidate."""
        standing = self.evidence.standing.take(measured.candidates, axis=1)
        return measured.pairs | dict(zip(self.evidence.standing_names.tolist(), standing, strict=True))

    def names(self) -> list[str]:
        """The signals that this evidence gives."""
        nobody = np.zeros(0, np.int32)
        return list(self.signals(self.measure(nobody, Rules.of(self.evidence.is_newcomer, self.evidence.out[:0]), 1)))

    def _measure(self, askers: Askers, requests: Positions, rules: Rules, lists: Positions) -> Scores:
        try:
            space = self._idle.pop()
        except IndexError:
            space = Workspace.beside(self._pool)
        measures = measure(self._pool, askers, requests, rules, lists, space)
        self._idle.append(space)
        return measures


def _widened(row: Sparse, start: int, like: Sparse) -> Sparse:
    return sp.csr_array((row.data, row.indices + start, row.indptr), shape=like.shape)
