"""`svdpp`: a person's expertise on one question, learned from the votes on answers.

    expertise(u, q) = sigmoid((votes − the question's mean votes) ÷ the site's mean votes)
    prediction(u, q) = (P_u + mean of X_j over u's answered questions j) · S_q + mean expertise + b_q + b_u

A new question takes S_q and b_q from its nearest old questions by text.
"""

from dataclasses import dataclass
from functools import cached_property

import polars as pl
from scipy.special import expit

from reciproca.engine.arrays import Scores, Sparse, shares, summed, transposed
from reciproca.engine.experts.contract import ExpertModel, question_texts
from reciproca.engine.experts.published.factors import Predictor, factorise
from reciproca.engine.experts.published.history import History, latest_questions
from reciproca.engine.experts.published.limits import Fraction, Rate, Size
from reciproca.engine.kernels import strongest_cells
from reciproca.engine.model import State
from reciproca.engine.snapshot import Snapshot
from reciproca.engine.text import count_terms, learn_vocabulary, tf_idf
from reciproca.progress import Progress


@dataclass(frozen=True)
class SvdppSettings:
    factors: Size = 100
    penalty: Fraction = 0.28
    """λ, the weight of the L2 term."""
    rate: Rate = 0.1
    epochs: Size = 20
    neighbours: Size = 3
    """How many old questions stand in for a new one."""
    plain: bool = False
    """Only P_u · S_q: the papers' baseline of plain matrix factorisation."""


PLAIN_FACTORISATION = SvdppSettings(factors=20, penalty=0.01, plain=True)


def expertise(history: History) -> pl.DataFrame:
    """question, person, votes, expertise. Where the site's mean is not positive, votes are left unscaled."""
    answers = history.votes()
    site_mean = answers["votes"].to_numpy().mean()
    lead = answers.select(pl.col("votes") - pl.col("votes").mean().over("question")).to_series().to_numpy()
    return answers.with_columns(expertise=expit(lead / (site_mean if site_mean > 0 else 1)))


def predictor(rated: pl.DataFrame, snapshot: Snapshot, settings: SvdppSettings) -> Predictor:
    """From rows of question, person and expertise."""
    ratings = summed(rated["person"], rated["question"], rated["expertise"], (snapshot.size, snapshot.questions.height))
    return factorise(ratings, settings.factors, settings.penalty, settings.rate, settings.epochs, plain=settings.plain)


class Svdpp(ExpertModel[SvdppSettings]):
    name = "svdpp"
    settings_type = SvdppSettings

    @classmethod
    def learn(cls, snapshot: Snapshot, settings: SvdppSettings, progress: Progress) -> State:
        rated = expertise(History.to_learn_from(snapshot, cls.name))
        learned, answered = predictor(rated, snapshot, settings), latest_questions(rated, rated.height)
        vocabulary, counts = learn_vocabulary(question_texts(snapshot.questions[answered]))
        learned = learned._replace(questions=learned.questions[answered], question_bias=learned.question_bias[answered])
        return {**learned._asdict(), "vocabulary": vocabulary, "terms": transposed(tf_idf(counts, vocabulary))}

    def score(self, questions: pl.DataFrame) -> Scores:
        state, nearest = self.state, self._nearest(questions)
        products = (nearest @ state["questions"]) @ self._people.T
        return products + state["person_bias"][self.candidates] + (nearest @ state["question_bias"])[:, None]

    @cached_property
    def _people(self) -> Scores:
        return self.state["people"][self.candidates]

    def _nearest(self, questions: pl.DataFrame) -> Sparse:
        """New × old questions: the few with the highest cosine, weighted by it. Rows add up to 1, or are empty."""
        vocabulary = self.state["vocabulary"]
        cosines = tf_idf(count_terms(question_texts(questions), vocabulary), vocabulary) @ self.state["terms"]
        cosines = strongest_cells(cosines[:, ::-1], self.settings.neighbours)[:, ::-1]  # of equals, the latest
        return shares(cosines)
