"""A Q&A site as the papers' models see it: now, or as it stood before each period that they learn from."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Positions, Sparse, incidence
from reciproca.engine.snapshot import Snapshot
from reciproca.engine.totals import REPUTATION_FOR_ACCEPTANCE, REPUTATION_FOR_UP_VOTE
from reciproca.errors import InputError

PAIR = ["question", "person"]


@dataclass(frozen=True, eq=False)
class History:
    """`person`, `question` and `answer` are rows of the whole snapshot, at whatever time the site is seen."""

    whole: Snapshot
    seen: Snapshot
    questions: pl.DataFrame
    """question, person, time, score"""
    answers: pl.DataFrame
    """answer, question, person, asker, time, score, accepted: oldest first, without orphans and ownerless ones"""
    reactions: pl.DataFrame
    """question, person, kind, time"""

    @classmethod
    def of(cls, snapshot: Snapshot, before: float | None = None) -> Self:
        seen = snapshot if before is None else snapshot.before(before)
        questions = _posts(seen, snapshot, "question").select("question", "person", "time", "score")
        question = pl.lit(questions["question"]).gather(pl.col("question")).alias("question")
        asker = pl.lit(questions["person"]).gather(pl.col("question")).alias("asker")
        answers = _posts(seen, snapshot, "answer").drop_nulls(PAIR).sort("time", maintain_order=True)
        answers = answers.select("answer", question, "person", asker, "time", "score", "accepted")
        reactions = seen.reactions.select(question, _person(seen, snapshot), "kind", "time")
        return cls(snapshot, seen, questions, answers, reactions)

    @classmethod
    def to_learn_from(cls, snapshot: Snapshot, learner: str) -> Self:
        history = cls.of(snapshot)
        if history.answers.is_empty():
            raise InputError(
                f"{learner} learns from answers to questions, and there are none. Import a Q&A site first."
            )
        return history

    @property
    def now(self) -> float:
        """The time of the last post."""
        return pl.select(pl.concat([self.questions["time"], self.answers["time"]])).max().fill_null(0).item()

    @property
    def answerers(self) -> Positions:
        return np.unique(self.answers["person"].to_numpy())

    @property
    def answered(self) -> Sparse:
        """People × questions."""
        shape = (self.whole.size, self.whole.questions.height)
        return incidence(self.answers["person"], self.answers["question"], shape)

    def table(self, name: str) -> pl.DataFrame:
        """Another table of the snapshot that has a `person`."""
        return self.seen.tables[name].with_columns(_person(self.seen, self.whole))

    def by_person(self, rows: pl.DataFrame, **totals: pl.Expr) -> pl.DataFrame:
        """A row for everyone in order, null for those who are not in `rows`."""
        everyone = pl.select(person=pl.int_range(self.whole.size, dtype=pl.Int32))
        found = rows.group_by("person").agg(**totals)
        return everyone.join(found, on="person", how="left", maintain_order="left").drop("person")

    def reputations(self) -> pl.Series:
        """As the site states them, or else as the posts' scores and acceptances would earn them."""
        posts = pl.concat([self.questions, self.answers], how="diagonal")
        points = REPUTATION_FOR_UP_VOTE * pl.col("score").sum() + REPUTATION_FOR_ACCEPTANCE * pl.col("accepted").sum()
        earned = self.by_person(posts, reputation=(1 + points).clip(1)).to_series().fill_null(1)
        stated = self.by_person(self.table("user_totals"), reputation=pl.col("reputation").max())
        return stated.to_series().fill_null(earned)

    def votes(self) -> pl.DataFrame:
        """question, person, votes, accepted: each person's best answer. With no score, acceptance is the one vote."""
        votes = pl.col("score").fill_null(pl.col("accepted").cast(pl.Int64)).cast(pl.Float64)
        return self.answers.group_by(PAIR).agg(votes=votes.max(), accepted=pl.col("accepted").any()).sort(PAIR)

    def periods(self, questions: Array, count: int) -> Iterator[tuple[Self, Array]]:
        """Some questions in up to `count` runs by time, each with the site as it was when the run began.

        So no example is described by what it led to. Without dates, there is only the site as it is.
        """
        times = self.whole.questions["time"].gather(questions).fill_null(-np.inf).to_numpy()
        if len(np.unique(times)) < 2:
            yield self, questions
            return
        cuts = np.unique(np.quantile(times[times > -np.inf], np.arange(count) / count, method="lower"))
        for start, end in zip(cuts, [*cuts[1:], np.inf], strict=True):
            yield self.of(self.whole, start), questions[(start <= times) & (times < end)]

    def strangers(self, questions: Array, each: int, deeds: pl.DataFrame) -> pl.DataFrame:
        """question, person: about `each` of the answerers per question at random, but no pair of `deeds`."""
        pool = self.answerers
        asked = np.repeat(questions, each if len(pool) else 0).astype(np.int32)
        people = np.random.default_rng(len(pool)).choice(pool, len(asked))
        drawn = pl.DataFrame({"question": asked, "person": people}).unique(maintain_order=True)
        return drawn.join(deeds, on=PAIR, how="anti", maintain_order="left")


def latest_questions(rows: pl.DataFrame, count: int) -> Array:
    """The last distinct questions that some rows point to."""
    return np.unique(rows["question"].to_numpy())[-count:]


def _person(seen: Snapshot, whole: Snapshot) -> pl.Expr:
    if seen is whole:
        return pl.col("person")
    return pl.lit(pl.Series(whole.locate(seen))).gather(pl.col("person")).alias("person")


def _posts(seen: Snapshot, whole: Snapshot, post: str) -> pl.DataFrame:
    """Where votes have no dates, an earlier post has the score that the whole snapshot gives it."""
    final = whole.tables[f"{post}s"].select("id", final="score", **{post: pl.int_range(pl.len(), dtype=pl.Int32)})
    posts = seen.tables[f"{post}s"].join(final, on="id", maintain_order="left")
    return posts.with_columns(_person(seen, whole), score=pl.coalesce("score", "final"))
