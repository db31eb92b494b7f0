"""What a site's history teaches: at some earlier times, who went on to answer the questions that came next."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Positions, Scores, places_in, summed
from reciproca.engine.snapshot import Snapshot
from reciproca.progress import Progress, silent

# As shares of the dated questions: where the history is cut, and how much of what follows is predicted.
CUTS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98)
WINDOW = 0.1
MOST_QUESTIONS = 700

# A line-up holds the most active people, whoever answered, and a sample of the rest.
REGULARS, SLOTS = 80, 128

# Overlapping windows show a question more than once.
WORTH_OF_ACCEPTED, WORTH_OF_OTHER = 0.8, 0.12


class Lesson(NamedTuple):
    past: Snapshot
    questions: pl.DataFrame
    """The columns of a batch to route, with askers as rows of `past`, and question: its row in the whole snapshot."""
    answers: pl.DataFrame
    """request (a row of `questions`), person (a row of `past`), accepted: one row for each pair"""

    @property
    def known(self) -> Array:
        return _known(self.past).to_numpy()

    def line_ups(self, candidates: Positions, activity: Array) -> tuple[Positions, Scores, Scores]:
        """Questions × slots: places in `candidates`, and the offsets and relevance that `Examples` takes."""
        shape = (self.questions.height, len(candidates))
        worth = np.where(self.answers["accepted"], WORTH_OF_ACCEPTED, WORTH_OF_OTHER)
        chosen = summed(self.answers["request"], places_in(candidates, self.answers["person"].to_numpy()), worth, shape)
        order, random = np.argsort(-activity, kind="stable"), np.random.default_rng(0)
        places, offsets = np.zeros((shape[0], SLOTS), np.int32), np.full((shape[0], SLOTS), -np.inf, np.float32)
        relevance = np.zeros_like(offsets)
        for request, (start, end) in enumerate(zip(chosen.indptr[:-1], chosen.indptr[1:], strict=True)):
            answerers = chosen.indices[start:end][: SLOTS - REGULARS - 1]
            sure = np.concatenate([answerers, _without(order[:REGULARS], answerers)])
            rest = len(order[REGULARS:])
            drawn = order[REGULARS + random.choice(rest, min(rest, SLOTS - len(sure)), replace=False)]
            sample = _without(drawn, answerers)
            places[request, : len(sure) + len(sample)] = np.concatenate([sure, sample])
            offsets[request, : len(sure)] = 0
            offsets[request, len(sure) : len(sure) + len(sample)] = np.log(max(rest, 1) / max(len(drawn), 1))
            relevance[request, : len(answerers)] = chosen.data[start : start + len(answerers)]
        offsets[candidates[places] == self.questions["person"].fill_null(-1).to_numpy()[:, None]] = -np.inf
        return places, offsets, relevance


def lesson_at(snapshot: Snapshot, cut: float, window: float, *, most: int | None = None) -> Lesson | None:
    """The questions in a window that someone known by then, as an answerer or author, went on to answer."""
    dated = (
        snapshot.questions.with_row_index("question").cast({"question": pl.Int32}).drop_nulls("time").sort("time", "id")
    )
    start, end = (int(dated.height * share + 1e-9) for share in (cut, cut + window))
    if dated[start:end].is_empty():
        return None
    time = dated["time"][start]
    past = snapshot.before(time)
    then = pl.lit(pl.Series(past.locate(snapshot))).gather(pl.col("person")).replace(-1, None).alias("person")
    questions = dated[start:end].with_columns(then)
    answers = (
        snapshot.answers.filter(pl.col("time") >= time)
        .select("question", then, "accepted")
        .filter(pl.col("person").is_in(_known(past).implode()))
        .join(questions.select("question", asker="person"), on="question")
        .filter(pl.col("person").ne_missing(pl.col("asker")))
    )
    questions = questions.join(answers, on="question", how="semi", maintain_order="left")
    if questions.is_empty() or past.answers["person"].drop_nulls().is_empty():
        return None
    if most:
        questions = questions[np.linspace(0, questions.height - 1, min(most, questions.height)).round().astype(int)]
    answers = answers.join(questions.select("question").with_row_index("request"), on="question")
    return Lesson(past, questions, answers.group_by("request", "person").agg(pl.col("accepted").any()).sort(pl.all()))


def lessons(snapshot: Snapshot, share: float, progress: Progress = silent) -> Iterator[Lesson]:
    """From cuts within the latest `share` of the history."""
    for cut in progress(CUTS, "Learning from the site's history", len(CUTS)):
        if lesson := lesson_at(snapshot, 1 - share * (1 - cut), share * WINDOW, most=MOST_QUESTIONS):
            yield lesson


def _without(people: Array, few: Array) -> Array:
    return people[(people != few[:, None]).all(axis=0)]


def _known(past: Snapshot) -> pl.Series:
    return pl.concat([past.answers["person"], past.authorships["person"]]).drop_nulls().unique()
