"""Time splits at the starts of months."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array
from reciproca.engine.evaluation.experts import MOST_SPLITS, measures
from reciproca.engine.evaluation.studies.results import Results, ranks
from reciproca.engine.experts.contract import QUESTION_SCHEMA
from reciproca.engine.experts.published.history import History
from reciproca.errors import InputError

# Two papers learn only from people who answered. Their studies add a variant that also draws this many who did not.
NON_ANSWERERS = 5
# Each method's scores for a split are held whole.
MOST_CELLS = 50_000_000


class Split(NamedTuple):
    past: History
    asked: Array
    """The questions that followed, as rows of the present site, in ascending order."""
    questions: pl.DataFrame
    """The same, as a model takes them."""
    people: Array
    """For each person of the present site, their row in the past, or -1."""

    def known(self, pairs: pl.DataFrame, among: Array) -> pl.DataFrame:
        """The present site's pairs of question and person that fall in this split, where the person is `among` some.

        `person` becomes a row of the past, `column` their place in `among`, and `row` the question's in `questions`.
        """
        pairs = pairs.filter(pl.col("question").is_in(self.asked))
        pairs = pairs.with_columns(person=self.people[pairs["person"].to_numpy()]).filter(pl.col("person").is_in(among))
        return pairs.with_columns(
            row=np.searchsorted(self.asked, pairs["question"].to_numpy()),
            column=np.searchsorted(among, pairs["person"].to_numpy()),
        )

    def rank(
        self, results: Results, scores: Mapping[str, Array], among: Array, right: pl.DataFrame, metrics: list[str]
    ) -> None:
        """Add how high each method's questions × `among` scores put the `right` pairs of question and person."""
        later = self.known(right, among)
        cells = later["row"].to_numpy(), later["column"].to_numpy()
        for method, values in scores.items():
            places = ranks(self.without_askers(values, among))[cells]
            found = measures(later.select(request="question", rank=places, others=len(among) - 1, accepted=True))
            chosen = {metric: found["everyone", metric] for metric in metrics}
            results.add("ranking", method, chosen, np.unique(later["question"].to_numpy()))

    def without_askers(self, scores: Array, among: Array) -> Array:
        askers = self.questions["person"].fill_null(-1).to_numpy()
        return np.where(askers[:, None] == among, -np.inf, scores)


def monthly_splits(history: History, count: int) -> Iterator[Split]:
    """A cut at the start of the month in which each of the last `count` tenths of the questions begins."""
    if not 1 <= count <= MOST_SPLITS:
        raise InputError(f"The number of splits must be from 1 to {MOST_SPLITS}.")
    snapshot = history.whole
    times = snapshot.questions["time"].to_numpy()
    dated = times[~np.isnan(times)]
    if not len(dated):
        raise InputError("A study splits the questions by time, and these have no dates.")
    tenths = np.quantile(dated, np.arange(10 - count, 10) / 10).astype("datetime64[s]")
    cuts = np.unique(tenths.astype("datetime64[M]").astype("datetime64[s]").astype(float))
    longest, people = np.bincount(np.searchsorted(cuts, dated, "right"))[1:].max(), len(history.answerers)
    if longest * people > MOST_CELLS:
        raise InputError(
            f"A study ranks every answerer for every question, and {longest:,} questions in a split × {people:,} "
            f"answerers is more than {MOST_CELLS:,} pairs. Study a smaller site, or use `evaluate experts`."
        )
    for start, end in zip(cuts, [*cuts[1:], np.inf], strict=True):
        past, asked = History.of(snapshot.before(start)), np.flatnonzero((start <= times) & (times < end))
        if not past.answers.is_empty():
            rows = past.whole.locate(snapshot)
            askers = pl.lit(pl.Series(rows).replace(-1, None)).gather(pl.col("person"))
            questions = snapshot.questions[asked].with_columns(person=askers).select(QUESTION_SCHEMA.names())
            yield Split(past, asked, questions, rows)


def answers_to_others(history: History) -> pl.DataFrame:
    """`History.votes`, without those who answered their own question: nobody would route it to them."""
    asker = pl.lit(history.questions["person"]).gather(pl.col("question"))
    return history.votes().filter(pl.col("person").ne_missing(asker))
