"""What every model of experts does: fit on a snapshot, then score a batch of questions."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Positions, Scores
from reciproca.engine.model import Model, Settings
from reciproca.engine.snapshot import Snapshot
from reciproca.engine.threads import Result, in_blocks
from reciproca.progress import Progress, silent

# A batch of questions to route. `person` is the asker's row in the model's snapshot. All but `tags` may be null.
QUESTION_SCHEMA = pl.Schema(
    {"title": pl.String(), "body": pl.String(), "tags": pl.List(pl.String), "person": pl.Int32(), "time": pl.Float64()}
)

CELLS_PER_BATCH = 4_000_000

_MARKUP = r"</?[a-zA-Z][^<>]*>|&(?:[a-zA-Z]+|#\w+);"


class Evidence(NamedTuple):
    """A row for each choice. Works are rows of the snapshot, the closest first, with -1 in unused places."""

    reasons: list[str]
    answers: Positions
    papers: Positions


class ExpertModel(Model[Settings]):
    """Subclasses write `learn` and `score`. Who may be asked is not their concern: see `ranking.py`."""

    @cached_property
    def candidates(self) -> Positions:
        """The people whom `score` scores, in ascending order. By default, everyone who has answered."""
        return np.unique(self.snapshot.answers["person"].drop_nulls().to_numpy()).astype(np.int32)

    def score(self, questions: pl.DataFrame) -> Scores:
        """Questions × candidates: higher for a better person to ask, and -inf where there is no ground to ask them.

        `questions` has the columns of `QUESTION_SCHEMA`. A row's scores depend on no other row.
        Several threads may call this at once.
        """
        raise NotImplementedError

    def caught_up(self, snapshot: Snapshot) -> Self:
        """The model with live events laid over it, unrefitted. `snapshot` has its people, and more posts."""
        return self

    def evidence(self, questions: pl.DataFrame, people: Positions) -> Evidence | None:
        """Why, for each cell of questions × k `people` that is not `NOBODY`, if the model can say."""
        return None

    def in_batches(
        self, work: Callable[[Array], Result], count: int, label: str = "", progress: Progress = silent
    ) -> Iterable[Result]:
        """`work` on blocks of the rows of `count` questions."""
        return in_blocks(work, np.arange(count, dtype=np.int32), self.batch_size, label, progress)

    @property
    def batch_size(self) -> int:
        """Few enough questions to score against everything at once."""
        width = max(self._answers_compared, self.snapshot.papers.height, len(self.candidates), 1)
        return int(np.clip(CELLS_PER_BATCH // width, 1, 256))

    @property
    def _answers_compared(self) -> int:
        return self.snapshot.answers.height


def without_markup(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(_MARKUP, " ")


def answer_texts(answers: pl.DataFrame) -> pl.Series:
    return answers.select(without_markup(pl.col("body")).fill_null("")).to_series()


def as_questions(texts: pl.Series) -> pl.DataFrame:
    """A batch of which nothing is known but the words."""
    questions = QUESTION_SCHEMA.to_frame().clear(texts.len())
    return questions.with_columns(pl.col("tags").fill_null([]), title=texts)


def question_texts(questions: pl.DataFrame) -> pl.Series:
    """Title, body and tags as plain text, for a batch or for the questions of a snapshot."""
    parts = pl.col("title"), without_markup(pl.col("body")), pl.col("tags").list.join(" ")
    return questions.select(text=pl.concat_str(parts, separator=" ", ignore_nulls=True)).to_series().fill_null("")
