"""How well two people suit each other, for any pair: the harmonic mean of what the learned model gives each way."""

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Mask, Positions, Scores, harmonic_mean
from reciproca.engine.crew import narrowed
from reciproca.engine.eligibility import NOBODY, Rules
from reciproca.engine.peers.contract import PEOPLE_PER_BLOCK
from reciproca.engine.peers.learned.model import Learned
from reciproca.engine.threads import in_blocks
from reciproca.progress import Progress, silent

PAIRS_PER_BLOCK = 65_536


class Fit:
    def __init__(self, model: Learned, rules: Rules, progress: Progress = silent) -> None:
        self.rules, self._model, self._progress = rules, model, progress

    def table(self, rows: Positions, columns: Positions) -> Scores:
        """Everyone with everyone, whatever the rules."""
        one_way = self._suits_all(rows, columns)
        return harmonic_mean(one_way, (one_way if np.array_equal(rows, columns) else self._suits_all(columns, rows)).T)

    def of_pairs(self, first: Positions, second: Positions) -> Scores:
        askers, candidates, slots = _by_asker(np.r_[first, second], np.r_[second, first])
        return harmonic_mean(*np.split(self._suits(askers, candidates).ravel()[slots], 2))

    def likeliest(self, askers: Positions, among: Mask, k: int) -> Positions:
        """Askers × k eligible people, from each asker's shortlist and by their own estimate of both directions."""
        model, rules = self._model, narrowed(self.rules, among)

        def best(block: Positions) -> Positions:
            measured = model.shortlists(block, 2 * k, rules)
            ways = (self._model.as_fit(way(measured)) for way in (model.weighing.logits, model.weighing.mirrored))
            order = np.argsort(-harmonic_mean(*ways), axis=1, kind="stable")[:, :k]
            return np.take_along_axis(measured.candidates, order, axis=1)

        return np.concatenate(list(in_blocks(best, askers, PEOPLE_PER_BLOCK, "Shortlisting", self._progress)))

    def reasons(self, askers: Positions, peers: Positions) -> pl.Series:
        """A list for each pair: what the asker may be told about the peer."""
        people, candidates, slots = _by_asker(askers, peers)

        def described(block: Array) -> pl.Series:
            measured = self._model.scorer.measure(people[block], self.rules, candidates[block])
            return self._model.reasons.for_pairs(measured)

        blocks = in_blocks(described, np.arange(len(people)), 4 * PEOPLE_PER_BLOCK, "Explaining", self._progress)
        return pl.concat(blocks).gather(np.argsort(np.argsort(slots)))

    def _suits_all(self, askers: Positions, peers: Positions) -> Scores:
        return self._suits(askers, np.broadcast_to(peers, (len(askers), len(peers))))

    def _suits(self, askers: Positions, candidates: Positions) -> Scores:
        def suits(block: Array) -> Scores:
            measured = self._model.scorer.measure(askers[block], self.rules, np.ascontiguousarray(candidates[block]))
            return self._model.as_fit(self._model.weighing.logits(measured))

        size = max(PAIRS_PER_BLOCK // candidates.shape[1], 1)
        return np.concatenate(list(in_blocks(suits, np.arange(len(askers)), size, "Scoring pairs", self._progress)))


def _by_asker(askers: Positions, peers: Positions) -> tuple[Positions, Positions, Array]:
    """Pairs as rows of one width, since each row costs a walk: the rows' askers, their peers, and each pair's cell."""
    order = np.argsort(askers, kind="stable")
    people, counts = np.unique(askers, return_counts=True)
    width = int(np.ceil(np.quantile(counts, 0.9)))
    rows = -(-counts // width)
    slots = np.empty(len(askers), np.int64)
    slots[order] = np.arange(len(askers)) + np.repeat((rows * width - counts).cumsum() - rows * width + counts, counts)
    candidates = np.full((rows.sum(), width), NOBODY, np.int32)
    candidates.ravel()[slots] = peers
    return np.repeat(people, rows).astype(np.int32), candidates, slots
