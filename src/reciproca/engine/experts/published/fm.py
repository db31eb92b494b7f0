"""`fm`: a factorization machine over features of the question, the answerer, their topics and the network.

label(answer) = (votes − the question's fewest) ÷ (its most − its fewest), or 0.5 where those are equal
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import polars as pl
from annotated_types import Ge, Le

from reciproca.engine.arrays import Scores, incidence
from reciproca.engine.experts.contract import ExpertModel
from reciproca.engine.experts.published.fm_features import Blocks, Features
from reciproca.engine.experts.published.history import History, latest_questions
from reciproca.engine.experts.published.limits import Count, Fraction, Rate, Size, SizeOrZero
from reciproca.engine.experts.published.machine import Machine
from reciproca.engine.model import State
from reciproca.engine.snapshot import Snapshot
from reciproca.engine.threads import shared_property
from reciproca.errors import InputError
from reciproca.progress import Progress

Groups = Literal["basic", "basic+q", "basic+a", "basic+q+a", "basic+q+a+qa", "basic+q+a+qa+aa"]
_BLOCKS_OF_GROUP = {"basic": ("question", "person"), "q": ("tags", "Q"), "a": ("A",), "qa": ("QA",), "aa": ("AA",)}


@dataclass(frozen=True)
class FmSettings:
    groups: Groups = "basic+q+a+qa"
    labels: Literal["votes", "accepted"] = "votes"
    factors: Size = 16
    penalty: Fraction = 0.05
    rate: Rate = 0.005
    epochs: Size = 10
    bins: Annotated[int, Ge(2), Le(100)] = 10
    topics: Size = 30
    fewest_answers: Size = 1
    """Learn only from questions with this many. The paper asks for 4."""
    non_answerers: SizeOrZero = 0
    """People drawn per question who did not answer it, with the label 0. The paper has none."""
    questions: Count = 20_000
    """Learn from this many of the latest."""
    periods: Size = 12
    """People's features are recomputed this many times along the history."""

    @property
    def blocks(self) -> tuple[str, ...]:
        return tuple(block for group in self.groups.split("+") for block in _BLOCKS_OF_GROUP[group])


def labelled_answers(history: History, fewest_answers: int) -> pl.DataFrame:
    """question, person, and both kinds of label: votes, accepted."""
    fewest, most = pl.col("votes").min().over("question"), pl.col("votes").max().over("question")
    scaled = pl.when(most > fewest).then((pl.col("votes") - fewest) / (most - fewest)).otherwise(0.5)
    answers = history.votes().filter(pl.len().over("question") >= fewest_answers)
    return answers.with_columns(votes=scaled, accepted=pl.col("accepted").cast(pl.Float64))


def training_set(history: History, features: Features, settings: FmSettings) -> tuple[Blocks, pl.DataFrame]:
    """The features of each example, and its row of `labelled_answers`."""
    answers = labelled_answers(history, settings.fewest_answers)
    if answers.is_empty():
        raise InputError(f"No question has {settings.fewest_answers} answers. Lower the setting fewest_answers.")

    def periods() -> Iterator[tuple[History, pl.DataFrame]]:  # one past at a time, since each is as large as the site
        for past, questions in history.periods(latest_questions(answers, settings.questions), settings.periods):
            given = answers.filter(pl.col("question").is_in(questions))
            strangers = past.strangers(questions, settings.non_answerers, given)
            yield past, pl.concat([given, strangers], how="diagonal").fill_null(0)

    return features.examples(periods(), settings.bins)


def fit_machine(features: Features, blocks: Blocks, pairs: pl.DataFrame, settings: FmSettings) -> Machine:
    rows, labels = features.side_by_side(blocks, settings.blocks), pairs[settings.labels].to_numpy()
    return Machine.fit(rows, labels, settings.factors, settings.penalty, settings.rate, settings.epochs)


class FactorizationMachine(ExpertModel[FmSettings]):
    name = "fm"
    settings_type = FmSettings

    @classmethod
    def learn(cls, snapshot: Snapshot, settings: FmSettings, progress: Progress) -> State:
        history = History.to_learn_from(snapshot, cls.name)
        features = Features.learn(snapshot, settings.topics if "QA" in settings.blocks else 0, progress)
        machine = fit_machine(features, *training_set(history, features, settings), settings)
        return features.state | machine._asdict()

    def score(self, questions: pl.DataFrame) -> Scores:
        """A row is a question's part, a person's part and a bin of QA. So no row is built: the parts' terms add up."""
        person_terms, person_sums, interests = self._people
        question_terms, question_sums = self._terms(self._features.of_questions(questions))
        scores = self.state["intercept"] + question_terms[:, None] + person_terms + question_sums @ person_sums.T
        edges = self.state["edges.QA"][0]
        every_bin = np.arange(len(edges) + 1)
        bin_terms, bin_sums = self._terms({"QA": incidence(every_bin, every_bin, (len(every_bin),) * 2)})
        bins = np.searchsorted(edges, self._features.topics_of(questions) @ interests.T)
        scores += np.take_along_axis(bin_terms + question_sums @ bin_sums.T, bins, axis=1)
        return scores + np.take_along_axis(bin_sums @ person_sums.T, bins, axis=0)

    @shared_property
    def _features(self) -> Features:
        return Features(self.snapshot, self.state)

    @shared_property
    def _people(self) -> tuple[Scores, Scores, Scores]:
        history = History.of(self.snapshot)
        terms, sums = self._terms(self._features.of_people(self.candidates, history))
        return terms, sums, self._features.interests(history)[self.candidates]

    def _terms(self, blocks: Blocks) -> tuple[Scores, Scores]:
        machine = Machine(*(self.state[name] for name in Machine._fields))
        return machine.terms(self._features.side_by_side(blocks, self.settings.blocks))
