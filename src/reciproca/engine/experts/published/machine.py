"""A second-order factorization machine, by stochastic gradient descent on squared error with L2.

prediction(x) = w0 + Σ_i w_i x_i + Σ_{i<j} ⟨v_i, v_j⟩ x_i x_j
"""

from typing import NamedTuple

import numpy as np

from reciproca.engine.arrays import Array, Rows, Scores, Sparse
from reciproca.engine.experts.published.limits import check_converged
from reciproca.engine.kernels import kernel, row_of

INITIAL_SPREAD = 0.01


class Machine(NamedTuple):
    intercept: Scores
    """w0, as an array of one."""
    weights: Scores
    vectors: Scores

    @classmethod
    def initial(cls, rows: Sparse, labels: Array, size: int, random: np.random.Generator) -> "Machine":
        """A feature that no row has stays at zero, and so says nothing."""
        used = np.unique(rows.indices)
        vectors = np.zeros((rows.shape[1], size), np.float32)
        vectors[used] = INITIAL_SPREAD * random.standard_normal((len(used), size), np.float32)
        intercept = np.array([labels.mean() if len(labels) else 0], np.float32)
        return cls(intercept, np.zeros(rows.shape[1], np.float32), vectors)

    @classmethod
    def fit(cls, rows: Sparse, labels: Array, size: int, penalty: float, rate: float, epochs: int) -> "Machine":
        random = np.random.default_rng(0)
        machine = cls.initial(rows, labels, size, random)
        features, labels = Rows.of(rows), labels.astype(np.float32)
        # The rate falls, or the last few rows would decide the weights that most rows share.
        for step in np.linspace(rate, 0, epochs, endpoint=False, dtype=np.float32):
            descend(machine, features, labels, random.permutation(len(labels)), step, np.float32(penalty))
        check_converged(*machine)
        return machine

    def terms(self, rows: Sparse) -> tuple[Scores, Scores]:
        """What each row adds by itself, and its sum of x_i v_i. Two rows side by side also add those sums' product."""
        sums = rows @ self.vectors
        squares = rows.power(2) @ np.square(self.vectors).sum(axis=1)
        return rows @ self.weights + (np.square(sums).sum(axis=1) - squares) / 2, sums

    def predict(self, rows: Sparse) -> Scores:
        return self.intercept + self.terms(rows)[0]


@kernel
def descend(machine: Machine, rows: Rows, labels: Scores, order: Array, rate: np.float32, penalty: np.float32) -> None:
    """One epoch. Only the features of the row in hand move, and the intercept has no penalty."""
    size = machine.vectors.shape[1]
    kept = np.float32(1) - rate * penalty
    sums = np.zeros(size, np.float32)
    for row in order:
        features, values = row_of(rows, row)
        sums[:] = 0
        linear, pairs = machine.intercept[0], np.float32(0)
        for i, feature in enumerate(features):
            linear += machine.weights[feature] * values[i]
            for f in range(size):
                term = machine.vectors[feature, f] * values[i]
                pairs += sums[f] * term
                sums[f] += term
        step = rate * (labels[row] - linear - pairs)
        machine.intercept[0] += step
        for i, feature in enumerate(features):
            vector, value = machine.vectors[feature], values[i]
            machine.weights[feature] = kept * machine.weights[feature] + step * value
            for f in range(size):
                vector[f] = kept * vector[f] + step * value * (sums[f] - vector[f] * value)
