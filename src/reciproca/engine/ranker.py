"""The learned ranker that peers and experts share.

    P(candidate c is the one chosen for request r) ∝ exp(Σ_s weight[s] · signal[r, c, s])

The weights maximise the likelihood of the community's own past choices, shrunk toward a prior, so
little history gives the prior. The score is a sum, so its terms explain it exactly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reciproca.engine.arrays import Array, Scores

MOST_STEPS = 20
NEGLIGIBLE_GAIN = 0.5  # in log-likelihood: well below what chance would give


@dataclass(frozen=True)
class Signal:
    name: str
    group: str
    prior: float = 0.0
    """The weight when there is no history."""
    leeway: float = 0.3
    """The prior's standard deviation: how readily history moves the weight."""


class Examples(NamedTuple):
    """Past requests. Every request has the same number of slots, and at least one relevant candidate."""

    signals: Scores
    """Requests × slots × signals."""
    offsets: Scores
    """Requests × slots, added to the score: -inf for an empty slot, log(1 / rate) for a sampled candidate."""
    relevance: Scores
    """Requests × slots: how much each candidate counts as having been chosen."""

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def prior_weights(signals: Sequence[Signal]) -> Scores:
    return np.array([signal.prior for signal in signals], dtype=np.float32)


def learn_weights(examples: Examples, signals: Sequence[Signal]) -> Scores:
    """Newton's method. The problem is convex and has few weights, so a handful of steps is enough."""
    prior = prior_weights(signals).astype(np.float64)
    precision = np.array([signal.leeway for signal in signals]) ** -2.0
    examples = examples._replace(signals=np.ascontiguousarray(examples.signals))
    flat = examples.signals.reshape(-1, len(signals))
    choices = examples.relevance.sum(axis=1, keepdims=True)
    chosen = np.nonzero(examples.relevance)

    def assess(weights: Array) -> tuple[float, Scores]:
        scores = (flat @ weights.astype(np.float32)).reshape(examples.offsets.shape) + examples.offsets
        log_chances = log_softmax(scores)
        fit = np.dot(examples.relevance[chosen].astype(np.float64), log_chances[chosen])
        return float(precision @ (weights - prior) ** 2 / 2 - fit), np.exp(log_chances)

    weights = prior
    loss, chances = assess(weights)
    for _ in range(MOST_STEPS if len(flat) else 0):
        expected = chances * choices
        gradient = (expected - examples.relevance).ravel() @ flat + precision * (weights - prior)
        step = np.linalg.solve(_curvature(examples.signals, chances, choices) + np.diag(precision), gradient)
        if gradient @ step / 2 < NEGLIGIBLE_GAIN:
            return (weights - step).astype(np.float32)
        for length in 0.5 ** np.arange(12):
            trial_loss, trial_chances = assess(weights - length * step)
            if trial_loss < loss:
                weights, loss, chances = weights - length * step, trial_loss, trial_chances
                break
    return weights.astype(np.float32)


def log_softmax(scores: Scores) -> Scores:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def lifts(values: Scores, typical: Scores, weights: Scores, signals: Sequence[Signal]) -> dict[str, Scores]:
    """By group of signals: how far it raised each score above that of a typical candidate."""
    terms = (values - typical) * weights
    groups = np.array([signal.group for signal in signals])
    return {str(group): terms[..., groups == group].sum(axis=-1) for group in dict.fromkeys(groups)}


def _curvature(signals: Scores, chances: Scores, choices: Scores) -> Array:
    """The sum, over requests, of the covariance of the signals under the current chances."""
    total = np.zeros((signals.shape[-1],) * 2)
    for start in range(0, len(signals), 64):  # blocks that stay in the processor's cache
        block = slice(start, start + 64)
        centred = signals[block] - chances[block, None, :] @ signals[block]
        centred *= np.sqrt(chances[block] * choices[block])[..., None]
        flat = centred.reshape(-1, signals.shape[-1])
        total += flat.T @ flat
    return total
