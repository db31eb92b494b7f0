"""What draws each person to a question: its subject, its asker and its hour.

Most signals are a lift, log((observed + b) / (expected + b)): how much of a person's answering went to questions
like this one, over what their number of answers alone predicts. The constant b keeps chance from counting.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
import scipy.sparse as sp

from reciproca.engine.arrays import (
    Array,
    Positions,
    Scores,
    Sparse,
    incidence,
    normalise,
    places_in,
    ratio,
    unit_rows,
    with_values,
)
from reciproca.engine.experts.activity import DAY, credited_answers
from reciproca.engine.experts.wording import dot_products
from reciproca.engine.experts.works import NO_WORK, Index, Works
from reciproca.engine.snapshot import Snapshot
from reciproca.engine.words import looked_up

TERM_SMOOTHING = 0.2
BACKGROUND_ANSWERS = 100
VOLUME_LEVELS = 64
PERIODS = 12
HOUR_SHARPNESS = 6

_CLOSENESS = np.exp(HOUR_SHARPNESS * np.cos(2 * np.pi * (np.arange(1440)[:, None] / 1440 - np.arange(24) / 24)))
_HOURS_NEAR_MINUTE = (_CLOSENESS / _CLOSENESS.sum(axis=1, keepdims=True)).astype(np.float32)


class Texts(NamedTuple):
    """Some texts as TF-IDF rows, and as sentence embeddings (of no width, unless they were asked for)."""

    words: Sparse
    meanings: Scores

    def take(self, rows: Array) -> "Texts":
        return Texts(self.words[rows], self.meanings[rows])

    def followed_by(self, more: "Texts") -> "Texts":
        return Texts(sp.vstack([self.words, more.words], "csr"), np.vstack([self.meanings, more.meanings]))


class Affinity:
    """Signals have a column for each of `people`, and a last one for anyone else.

    `asked` and `written` hold the texts of the snapshot's questions and answers, but for the first `unread` answers,
    which are left out. `themes` is terms × themes.
    """

    def __init__(self, snapshot: Snapshot, unread: int, asked: Texts, written: Sparse, themes: Scores) -> None:
        self.people: Positions = snapshot.answers["person"][unread:].drop_nulls().unique().sort().to_numpy()
        answers = credited_answers(snapshot, self.people, unread)
        count, self._size, self._themes = answers.height, snapshot.size, themes
        self._rows = np.append(answers["row"].cast(pl.Int32).to_numpy(), NO_WORK)
        placed = answers.with_row_index("place").drop_nulls("question")
        question_of = incidence(placed["place"], placed["question"], (count, snapshot.questions.height))
        gave = incidence(answers["who"], np.arange(count), (len(self.people) + 1, count))
        answered = gave @ question_of
        self._volume = gave.sum(axis=1).astype(np.float32)

        threads = question_of @ asked.words + written[self._rows[:-1]]
        self._works = Works(unit_rows(threads), gave)
        self._terms = _TermLifts(gave @ threads, count)
        # Subjects come and go, so a person is compared with what was being answered in their own day.
        periods = np.arange(count) * min(PERIODS, count) // max(count, 1)
        self._period_starts, lengths = np.unique(periods, return_index=True, return_counts=True)[1:]
        self._exposure = (gave @ incidence(np.arange(count), periods, (count, len(lengths)))).toarray() / lengths
        self._known_tags = snapshot.questions["tags"].explode().drop_nulls().unique().sort()
        self._tags = Index(answered @ self._tag_rows(snapshot.questions))
        self._askers = Index(answered @ self._asker_rows(snapshot.questions))
        self._leanings = _leanings(gave, normalise(threads @ themes))
        self._meanings = _leanings(gave, question_of @ asked.meanings)
        moments = _clock(answers["asked_time"]) + _clock(answers["time"])
        age = answers.select((pl.col("time").max() - pl.col("time")).fill_null(0)).to_series().to_numpy()
        self._hours = (gave @ (moments * (0.5 ** (age / (180 * DAY)))[:, None] / 2)).astype(np.float64)

    def signals(self, questions: pl.DataFrame, texts: Texts) -> Iterator[tuple[str, Scores]]:
        """Each signal's name and its questions × candidates."""
        yield from self._terms.signals(texts.words)
        likeness = self._works.likeness(texts.words)
        squares = np.square(likeness, out=likeness)
        expected = dot_products(np.add.reduceat(squares, self._period_starts, axis=1), self._exposure)
        similar = _log_ratio(self._works.totals(squares), expected, 0.03)
        yield "similar questions", similar
        yield "specialism", np.maximum(similar, 0)
        if self._known_tags.len():
            yield "tags", _lift(self._tags.products(self._tag_rows(questions)), self._volume, 1)
        yield "themes", dot_products(normalise(texts.words @ self._themes), self._leanings)
        if texts.meanings.shape[1]:
            yield "meaning", dot_products(texts.meanings, self._meanings)
        if questions["person"].null_count() < questions.height:
            yield "asker", _lift(self._askers.products(self._asker_rows(questions)), self._volume, 1)
        if questions["time"].null_count() < questions.height:
            hours = dot_products(_clock(questions["time"]), self._hours)
            yield "hour", _lift(hours, self._hours.sum(axis=1).astype(np.float32), 0.1)

    def closest_answers(self, texts: Texts, people: Positions, count: int) -> Positions:
        """Questions × k × count rows of answers by `people`, and then `NO_WORK`."""
        likeness = self._works.likeness(texts.words)
        return self._rows[self._works.closest(likeness, places_in(self.people, people), count)]

    def _tag_rows(self, questions: pl.DataFrame) -> Sparse:
        tagged = questions.select("tags").with_row_index("row").explode("tags")
        found, columns = looked_up(tagged["tags"], self._known_tags)
        return unit_rows(incidence(tagged["row"].gather(found), columns, (questions.height, self._known_tags.len())))

    def _asker_rows(self, questions: pl.DataFrame) -> Sparse:
        known = questions["person"].is_not_null().arg_true()
        return incidence(known, questions["person"].drop_nulls(), (questions.height, self._size))


class _TermLifts:
    """Word by word, so that one rare word in common is not drowned by the usual ones."""

    def __init__(self, profiles: Sparse, answers: int) -> None:
        mass = profiles.sum(axis=1)
        share = ratio(profiles.sum(axis=0), mass.sum())
        self._used = share > 0
        self._observed = Index(with_values(profiles, np.log1p(profiles.data / TERM_SMOOTHING)))
        # What is expected of a person depends only on their volume, so it is tabled for a few volumes.
        step = max(np.log1p(mass.max(initial=0)), 1) / (VOLUME_LEVELS - 1)
        self._level = np.rint(np.log1p(mass) / step).astype(np.int32)
        volumes = np.expm1(step * np.arange(VOLUME_LEVELS))
        self._expected = np.log1p(share[:, None] * volumes / TERM_SMOOTHING).astype(np.float32)
        background = BACKGROUND_ANSWERS * max(mass.sum(), 1) / max(answers, 1)
        self._surprise = Index(with_values(profiles, np.log1p(profiles.data / (background * share[profiles.indices]))))
        self._dilution = np.log1p(mass / background).astype(np.float32)

    def signals(self, words: Sparse) -> Iterator[tuple[str, Scores]]:
        yield "words", self._observed.products(words) - (words @ self._expected).take(self._level, axis=1)
        # The log-likelihood of the question under the person's smoothed language model, over the site's.
        yield "language", self._surprise.products(words) - (words @ self._used)[:, None] * self._dilution


def _lift(observed: Scores, volume: Scores, smoothing: float) -> Scores:
    expected = ratio(observed.sum(axis=1, keepdims=True), volume.sum()) * volume
    return _log_ratio(observed, expected, smoothing)


def _log_ratio(observed: Scores, expected: Scores, smoothing: float) -> Scores:
    """Overwrites both arrays: fresh memory would cost more than the arithmetic."""
    observed += smoothing
    expected += smoothing
    return np.log(np.divide(observed, expected, out=observed), out=observed)


def _leanings(gave: Sparse, vectors: Array) -> Array:
    """Each person's mean vector over the site's, after thirty average answers."""
    centred = vectors - vectors.sum(axis=0) / max(len(vectors), 1)
    return (5 * (gave @ centred) / (gave.sum(axis=1)[:, None] + 30)).astype(np.float64)


def _clock(times: pl.Series) -> Array:
    """Times × 24: each time of day, spread over the hours near it. No time, or a bare date, gives zeros."""
    seconds = times.fill_null(0).to_numpy() % DAY
    return _HOURS_NEAR_MINUTE[(seconds // 60).astype(np.int32) % 1440] * (seconds != 0)[:, None]
