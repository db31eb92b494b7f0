"""`arib`: Bayesian regression from implicit behaviour to the votes that an answer would get.

score(u, q) = β · (u's share of the behaviour on each of q's first tags, u's tendency to answer q, u's ability)
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

import numpy as np
import polars as pl
from annotated_types import Ge, Le

from reciproca.engine.arrays import Array, Scores
from reciproca.engine.experts.contract import ExpertModel
from reciproca.engine.experts.published import behaviour
from reciproca.engine.experts.published.behaviour import TAGS, Behaviour, Subjects, Thresholds
from reciproca.engine.experts.published.extra import require_neural
from reciproca.engine.experts.published.history import PAIR, History, latest_questions
from reciproca.engine.experts.published.limits import Count, Size, SizeOrZero
from reciproca.engine.model import State
from reciproca.engine.snapshot import Snapshot
from reciproca.engine.threads import shared_property
from reciproca.progress import Progress

if TYPE_CHECKING:
    from reciproca.engine.experts.published.tendency import Tendency

QUESTIONS_PER_STEP = 64
# The lowest level of tendency is learned from this many people per question who left it alone.
BYSTANDERS = 5


@dataclass(frozen=True)
class AribSettings:
    tags: Annotated[int, Ge(1), Le(TAGS)] = 3
    """How many of a question's tags enter the regression. The paper has 3 or 5."""
    months: Annotated[int, Ge(1), Le(24)] = 3
    few_views: Size = 3
    many_views: Size = 5
    few_comments: Size = 5
    implicit: bool = True
    """Count views, comments and favourites as well as answers."""
    tendency: bool = True
    ability: bool = True
    non_answerers: SizeOrZero = 0
    """People drawn per question who did not answer it, with the label 0. The paper has none."""
    questions: Count = 3000
    """Learn from this many of the latest."""
    periods: Size = 12
    """Behaviour is recounted this many times along the history."""

    def behaviour(self, history: History) -> Behaviour:
        counted = history if self.implicit else replace(history, reactions=history.reactions.clear())
        return Behaviour(counted, Thresholds(self.few_views, self.many_views, self.few_comments), self.months)

    def variables(self, shares: Scores, levels: Array, abilities: Array) -> Array:
        """A row of the regression for each pair of question and person."""
        return np.column_stack([shares[:, : self.tags], levels * self.tendency, abilities * self.ability])


def deeds(history: History, top: float) -> pl.DataFrame:
    """question, person, level, label. Level 1 is a reaction, 2 an answer and 3 a good one.

    Only answers have a label: their votes' quantile on the site, scaled to [0, top].
    """
    answers = history.votes().select(*PAIR, label=top * (pl.col("votes").rank() - 0.5) / pl.len())
    points = behaviour.answer_scores(history.answers, behaviour.mean_votes(history))
    answers = answers.join(points, on=PAIR).select(*PAIR, "label", level=pl.col("points") - behaviour.LOW_ANSWER + 2)
    reactions = history.reactions.select(*PAIR, level=1).unique().join(answers, on=PAIR, how="anti")
    return pl.concat([answers, reactions], how="diagonal_relaxed").sort(PAIR)


class Arib(ExpertModel[AribSettings]):
    name = "arib"
    settings_type = AribSettings

    @classmethod
    def learn(cls, snapshot: Snapshot, settings: AribSettings, progress: Progress) -> State:
        require_neural("The model arib")
        history = History.to_learn_from(snapshot, cls.name)
        return cls.learn_from(history, Subjects.learn(snapshot.questions), settings, progress)

    @staticmethod
    def learn_from(history: History, subjects: Subjects, settings: AribSettings, progress: Progress) -> State:
        from sklearn.linear_model import BayesianRidge

        from reciproca.engine.experts.published import networks, tendency

        parts = zip(*_examples(history, subjects, settings, progress), strict=True)
        shares, monthly, abilities, levels, labels = (np.concatenate(part) for part in parts)
        network, known = tendency.train(monthly, levels), ~np.isnan(labels)
        variables = settings.variables(shares[known], network.level(monthly[known]), abilities[known])
        regression = BayesianRidge().fit(variables.astype(np.float64), labels[known])
        fitted = {"weights": regression.coef_, "intercept": np.array([regression.intercept_])}
        return subjects.state | networks.weights_of(network) | fitted

    def score(self, questions: pl.DataFrame) -> Scores:
        (subjects, seen, network), people = self._parts, self.candidates
        scores = np.empty((questions.height, len(people)), np.float32)
        for start in range(0, questions.height, QUESTIONS_PER_STEP):
            asked = questions.slice(start, QUESTIONS_PER_STEP)
            shares, monthly = (np.concatenate(part) for part in seen.shares(*subjects.related(asked), people))
            variables = self.settings.variables(
                shares, network.level(monthly), np.tile(seen.ability[people], len(asked))
            )
            predicted = variables @ self.state["weights"] + self.state["intercept"]
            scores[start : start + QUESTIONS_PER_STEP] = predicted.reshape(len(asked), -1)
        return scores

    @shared_property
    def _parts(self) -> "tuple[Subjects, Behaviour, Tendency]":
        require_neural("The model arib")
        from reciproca.engine.experts.published import networks, tendency

        network = networks.restored(lambda: tendency.Tendency(TAGS), self.state)
        return Subjects(self.state), self.settings.behaviour(History.of(self.snapshot)), network


def _examples(
    history: History, subjects: Subjects, settings: AribSettings, progress: Progress
) -> Iterator[list[Array]]:
    """Shares, monthly shares, ability, level and label, for pairs as they stood before their question's period."""
    done = deeds(history, top=settings.tags + 2)
    periods = history.periods(latest_questions(history.answers, settings.questions), settings.periods)
    for past, questions in progress(periods, "Counting behaviour", settings.periods):
        seen, acted = settings.behaviour(past), done.filter(pl.col("question").is_in(questions))
        idle = past.strangers(questions, max(BYSTANDERS, settings.non_answerers), acted)
        regressed = pl.int_range(pl.len()).over("question") < settings.non_answerers
        pairs = pl.concat(
            [acted, idle.with_columns(label=pl.when(regressed).then(0.0), level=0)], how="diagonal_relaxed"
        )
        for start in range(0, len(questions), QUESTIONS_PER_STEP):
            asked = questions[start : start + QUESTIONS_PER_STEP]
            some = pairs.filter(pl.col("question").is_in(asked))
            people, columns = np.unique(some["person"].to_numpy(), return_inverse=True)
            cells = np.searchsorted(asked, some["question"].to_numpy()), columns
            shares, monthly = seen.shares(*subjects.related(history.whole.questions[asked]), people)
            outcomes = (some[name].to_numpy() for name in ("level", "label"))
            yield [shares[cells], monthly[cells], seen.ability[people][columns], *outcomes]
