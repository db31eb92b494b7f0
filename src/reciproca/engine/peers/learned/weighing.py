"""From signals and weights to scores, in both directions, and to the terms that explain them."""

import numpy as np
import polars as pl

from reciproca.engine.arrays import Scores, ratio
from reciproca.engine.eligibility import NOBODY
from reciproca.engine.peers.learned.evidence import Evidence
from reciproca.engine.peers.learned.scorer import Measured
from reciproca.engine.peers.learned.signals import MIRRORS, NEWCOMER_WEIGHTS, SIGNALS
from reciproca.engine.ranker import lifts

# For a newcomer, topics must lead: how active a candidate is only decides between close matches.
NEWCOMER_STANDING = np.float32(0.5)
NEWCOMERS_PER_LIST = 2
EMPTY_SLOT = np.float32(-1e30)


class Weighing:
    def __init__(self, evidence: Evidence, weights: pl.DataFrame) -> None:
        self._evidence = evidence
        self._weights = {name: np.float32(weight) for name, weight in weights.iter_rows()}
        names = evidence.standing_names.tolist()
        typical = ratio(np.sum(evidence.standing, axis=1, where=~evidence.is_newcomer), (~evidence.is_newcomer).sum())
        vector = np.array([self._weights.get(name, 0) for name in names], dtype=np.float32)
        groups = lifts(evidence.standing.T, typical, vector, [SIGNALS[name] for name in names])
        # Unknown is not zero: someone with no history stands as a typical member does.
        self._standing_lifts = {group: values * ~evidence.is_newcomer for group, values in groups.items()}
        self.standing: Scores = np.sum(list(self._standing_lifts.values()), axis=0)

    def terms(self, measured: Measured) -> dict[str, Scores]:
        """Weight × value, for each signal about the pair."""
        return {name: self._weight(name, measured) * values for name, values in measured.pairs.items()}

    def logits(self, measured: Measured) -> Scores:
        total = self.standing[measured.candidates] * self._standing_weight(measured)
        for name, values in measured.pairs.items():
            total += self._weight(name, measured) * values
        return np.where(measured.candidates == NOBODY, EMPTY_SLOT, total)

    def mirrored(self, measured: Measured) -> Scores:
        """The same sum with the roles swapped. What the two have in common counts for both."""
        total = measured.standing_of_askers(self.standing) * self._standing_weight(measured)
        for name in measured.pairs:
            total = total + self._weight(name, measured) * measured.pairs.get(MIRRORS.get(name, name), 0)
        return total

    def lifts(self, measured: Measured) -> dict[str, Scores]:
        """By group: how far it raised each score above that of a typical member with nothing in common."""
        weight = self._standing_weight(measured)
        groups = {group: values[measured.candidates] * weight for group, values in self._standing_lifts.items()}
        for name, term in self.terms(measured).items():
            groups[SIGNALS[name].group] = groups.get(SIGNALS[name].group, 0) + term
        return groups

    def with_newcomers_placed(self, measured: Measured) -> Scores:
        """Logits, with the best newcomers raised to the middle of the top ten if their topics match as well.

        Having no network, they could never get there, and so would never come to have one.
        """
        logits = self.logits(measured)
        is_new = self._evidence.is_newcomer[measured.candidates] & (measured.candidates != NOBODY)
        if "words" not in measured.pairs or not is_new.any():
            return logits
        words = measured.pairs["words"]
        top = np.argsort(-logits, axis=1, kind="stable")[:, :10]
        usual_words, usual_logit = (np.median(np.take_along_axis(x, top, axis=1), axis=1) for x in (words, logits))
        match = words * is_new
        turn = (measured.candidates + measured.people[:, None]) * np.int64(2654435761) % 1009  # equals take turns
        place = np.lexsort((turn, -match)).argsort(axis=1)
        raised = (match > 0) & (match >= usual_words[:, None]) & (place < NEWCOMERS_PER_LIST)
        return np.where(raised, np.maximum(logits, usual_logit[:, None] + match), logits)

    def _weight(self, name: str, measured: Measured) -> Scores | np.float32:
        learned = self._weights.get(name, np.float32(0))
        if not measured.asker_is_new.any():
            return learned
        return np.where(measured.asker_is_new[:, None], np.float32(NEWCOMER_WEIGHTS.get(name, 0)), learned)

    def _standing_weight(self, measured: Measured) -> Scores:
        return np.where(measured.asker_is_new, NEWCOMER_STANDING, np.float32(1))[:, None]
