"""Latent factors of people and questions, by stochastic gradient descent on squared error with L2.

    prediction(u, q) = (P_u + mean of X_j over u's questions j) · S_q + mean + b_q + b_u

Plain matrix factorisation is the same with P_u · S_q alone.
"""

from typing import NamedTuple

import numpy as np

from reciproca.engine.arrays import Array, Rows, Scores, Sparse, binary, ratio, row_counts, scale_rows
from reciproca.engine.experts.published.limits import check_converged
from reciproca.engine.kernels import kernel, row_of

INITIAL_SPREAD = 0.1


class Factors(NamedTuple):
    people: Scores
    """P"""
    questions: Scores
    """S"""
    implicit: Scores
    """X"""
    person_bias: Scores
    question_bias: Scores

    @classmethod
    def initial(cls, ratings: Sparse, size: int, random: np.random.Generator) -> "Factors":
        """Whoever has no rating stays at zero, and so gets the mean."""
        people, questions = row_counts(ratings) > 0, np.bincount(ratings.indices, minlength=ratings.shape[1]) > 0

        def drawn(rated: Array) -> Scores:
            vectors = np.zeros((len(rated), size), np.float32)
            vectors[rated] = INITIAL_SPREAD * random.standard_normal((rated.sum(), size), np.float32)
            return vectors

        biases = (np.zeros(count, np.float32) for count in ratings.shape)
        return cls(drawn(people), drawn(questions), drawn(questions), *biases)


class Predictor(NamedTuple):
    """Factors with each person's implicit feedback added in."""

    people: Scores
    questions: Scores
    person_bias: Scores
    """With the mean of all ratings."""
    question_bias: Scores

    def predict(self, people: Array, questions: Array) -> Scores:
        products = np.einsum("ij,ij->i", self.people[people], self.questions[questions])
        return products + self.person_bias[people] + self.question_bias[questions]


def factorise(
    ratings: Sparse, size: int, penalty: float, rate: float, epochs: int, *, plain: bool = False
) -> Predictor:
    """`ratings` is people × questions. A stored zero is a rating."""
    random = np.random.default_rng(0)
    factors, rows = Factors.initial(ratings, size, random), Rows.of(ratings)
    mean = np.float32(0 if plain or not ratings.nnz else ratings.data.mean())
    raters = np.flatnonzero(row_counts(ratings))
    for _ in range(epochs):
        descend(factors, rows, random.permutation(raters), mean, np.float32(rate), np.float32(penalty), plain)
    check_converged(*factors)
    shares = scale_rows(binary(ratings), ratio(not plain, row_counts(ratings)))
    people = factors.people + shares @ factors.implicit
    return Predictor(people, factors.questions, factors.person_bias + mean, factors.question_bias)


@kernel
def descend(
    factors: Factors, ratings: Rows, order: Array, mean: np.float32, rate: np.float32, penalty: np.float32, plain: bool
) -> None:
    """One epoch, a person at a time.

    Each of a person's ratings moves all of their X_j by the same affine map. So we track the mean of the X_j, and
    apply the composed map once. The result is that of the textbook steps, in linear rather than quadratic time.
    """
    size = factors.people.shape[1]
    kept = np.float32(1) - rate * penalty
    centre, shift = np.zeros(size, np.float32), np.zeros(size, np.float32)
    for person in order:
        questions, values = row_of(ratings, person)
        share = np.float32(0 if plain else 1 / len(questions))
        own, scale = factors.people[person], np.float32(1)
        centre[:], shift[:] = 0, 0
        for question in questions:
            _blend(centre, np.float32(1), factors.implicit[question], share)
        for i, question in enumerate(questions):
            asked = factors.questions[question]
            predicted = mean + factors.person_bias[person] + factors.question_bias[question]
            for f in range(size):
                predicted += (own[f] + centre[f]) * asked[f]
            step = rate * (values[i] - predicted)
            if not plain:
                factors.person_bias[person] = kept * factors.person_bias[person] + step
                factors.question_bias[question] = kept * factors.question_bias[question] + step
            for f in range(size):
                pull = step * asked[f]
                asked[f] = kept * asked[f] + step * (own[f] + centre[f])
                own[f] = kept * own[f] + pull
                centre[f] = kept * centre[f] + share * pull
                shift[f] = kept * shift[f] + share * pull
            scale = kept * scale if abs(scale) > 1e-20 else np.float32(0)  # subnormal numbers are slow
        for question in questions:
            _blend(factors.implicit[question], scale, shift, np.float32(1))


@kernel
def _blend(target: Scores, kept: np.float32, added: Scores, weight: np.float32) -> None:
    for f in range(len(target)):
        target[f] = kept * target[f] + weight * added[f]
