"""The default model: the learned ranker over who is around, how well they answer, and what they answer.

    score(question, person) = P(the person gives the accepted answer) ∝ exp(Σ weight · signal)

The weights are learned on earlier cuts of the site's own history. Where nobody has answered yet, the score is
the relevance of a person's papers alone.
"""

import copy
from typing import Self

import numpy as np
import polars as pl
import scipy.sparse as sp

from reciproca.engine.arrays import Array, Positions, Scores, Sparse, incidence, places_in, row_counts, unit_rows
from reciproca.engine.eligibility import NOBODY
from reciproca.engine.experts.activity import HORIZONS, Activity
from reciproca.engine.experts.affinity import Affinity, Texts
from reciproca.engine.experts.contract import Evidence, ExpertModel, answer_texts, question_texts
from reciproca.engine.experts.literature import WORKS_SHOWN, Literature
from reciproca.engine.experts.reasons import reasons
from reciproca.engine.experts.signals import SIGNALS
from reciproca.engine.experts.training import Lesson, lessons
from reciproca.engine.experts.wording import TextSettings, learn_stems, stem_vectors, stop_words
from reciproca.engine.model import State
from reciproca.engine.ranker import Examples, learn_weights, lifts, log_softmax, prior_weights
from reciproca.engine.snapshot import POST_TABLES, Snapshot, rows_in
from reciproca.engine.threads import one_blas_thread
from reciproca.progress import Progress

THEMES = 30
# Older answers count toward activity and quality, but not subjects. So a question costs about the same on any site.
MOST_ANSWERS_READ = 200_000
# On a site that large, live events are studied in lots of this share of it. So an event too costs about the same.
SHARE_WORTH_STUDYING = 1e-4
FAINT_RELEVANCE = 0.1

Fit = list[tuple[Positions, dict[str, Scores]]]
"""Groups of signals that depend on the question: each candidate's column in a group, and its signals by name."""

_COLUMN = {signal.name: column for column, signal in enumerate(SIGNALS)}
_PAPERS = "papers_"


class Router(ExpertModel[TextSettings]):
    name = "router"
    settings_type = TextSettings

    @classmethod
    def learn(cls, snapshot: Snapshot, settings: TextSettings, progress: Progress) -> State:
        state = cls.read(snapshot, settings, progress)
        router = cls(snapshot, settings, state)
        share = 1 - router._unread / max(snapshot.answers.height, 1)
        if examples := [router.examples(lesson) for lesson in lessons(snapshot, share, progress)]:
            with one_blas_thread:
                state["weights"] = learn_weights(Examples.joined(examples), SIGNALS)
        return state

    @classmethod
    def read(cls, snapshot: Snapshot, settings: TextSettings, progress: Progress) -> State:
        """The texts as vectors, and the prior weights. A post that is too old to be read gets an empty row."""
        questions, answers = snapshot.questions, snapshot.answers
        unread = max(answers.height - MOST_ANSWERS_READ, 0)
        rows = np.arange(max(questions.height - MOST_ANSWERS_READ, 0), questions.height)
        rows = np.union1d(rows, answers["question"][unread:].drop_nulls())
        texts, ignored = question_texts(questions[rows]), stop_words()
        vocabulary, vectors = learn_stems(pl.concat([texts, answer_texts(answers[unread:])]), ignored)
        asked = _placed(vectors[: len(rows)], rows, questions.height)
        written = _placed(vectors[len(rows) :], np.arange(unread, answers.height), answers.height)
        meanings = np.zeros((len(rows), 0), np.float32)
        if settings.embeddings:
            meanings = settings.embedder.encode_stored(texts, progress)
        return {
            "vocabulary": vocabulary,
            "ignored": ignored,
            "unread": np.array(unread),
            "asked": asked,
            "meanings": _placed(meanings, rows, questions.height),
            "written": written,
            "themes": _themes(snapshot, asked, written),
            "weights": prior_weights(SIGNALS),
            **{_PAPERS + name: part for name, part in Literature.learn(snapshot, settings, progress).items()},
        }

    def __init__(self, snapshot: Snapshot, settings: TextSettings, state: State) -> None:
        super().__init__(snapshot, settings, state)
        papers = {name.removeprefix(_PAPERS): part for name, part in state.items() if name.startswith(_PAPERS)}
        self._literature = Literature(snapshot, settings, papers)
        self._asked, self._written = Texts(state["asked"], state["meanings"]), state["written"]
        self._unread = int(state["unread"])
        self._study_answers()
        self._study_activity()

    def caught_up(self, snapshot: Snapshot) -> Self:
        router, known = copy.copy(self), self.snapshot
        if self._unread and _events(snapshot) - _events(known) < _events(known) * SHARE_WORTH_STUDYING:
            return self
        router.snapshot = snapshot
        if snapshot.answers is not known.answers:
            # A question that was edited after it had been read keeps its old words until the next fit.
            router._asked = self._asked.followed_by(self._read(snapshot.questions[len(self._asked.meanings) :]))
            written = self._vectors(answer_texts(snapshot.answers[known.answers.height :]))
            router._written = sp.vstack([self._written, written], "csr")
            router._study_answers()
        if any(snapshot.tables[name] is not known.tables[name] for name in POST_TABLES):
            router._study_activity()
        return router

    def score(self, questions: pl.DataFrame) -> Scores:
        if not self._has_answers:
            return self._literature.score(questions)
        scores = self._activity.at(self._readiness, questions["time"])
        for columns, signals in self._assess(questions)[1]:
            total = sum(self.state["weights"][_COLUMN[name]] * values for name, values in signals.items())
            scores += np.take(total, columns, axis=1)
        return np.exp(log_softmax(scores).clip(min=-80))

    def evidence(self, questions: pl.DataFrame, people: Positions) -> Evidence:
        if not self._has_answers:
            return self._literature.evidence(questions, people)
        (texts, fit), places, filled = self._assess(questions), places_in(self.candidates, people), people != NOBODY
        groups = lifts(self._signals(questions, fit, places)[filled], self._typical, self.state["weights"], SIGNALS)
        for name in ("asker", "hour"):  # under a negative weight, a lift would mean the opposite of its phrase
            groups[name] = groups[name] * (self.state["weights"][_COLUMN[name]] > 0)
        answers = self._affinity.closest_answers(texts, people, WORKS_SHOWN)[filled]
        papers = self._literature.closest_papers(questions, people)[filled] if self._has_papers else answers[:, :0]
        return Evidence(reasons(groups, self._activity.records[places[filled]], answers, papers), answers, papers)

    def examples(self, lesson: Lesson) -> Examples:
        """The signals as they stood at an earlier time, beside who went on to answer."""
        past, then = lesson.past, copy.copy(self)
        then.snapshot, then._literature = past, self._literature.as_of(past)
        then._asked = self._asked.take(rows_in(self.snapshot.questions, past.questions))
        rows = rows_in(self.snapshot.answers, past.answers)
        then._written, then._unread = self._written[rows], int((rows < self._unread).sum())
        then._study_answers()
        then._study_activity()
        places, offsets, relevance = lesson.line_ups(then.candidates, then._activity.signals["recent"])
        texts = self._asked.take(lesson.questions["question"].to_numpy())

        def signals(rows: Array) -> Scores:
            return then._signals(
                lesson.questions[rows], then._fit(lesson.questions[rows], texts.take(rows)), places[rows]
            )

        return Examples(np.concatenate(list(then.in_batches(signals, len(places)))), offsets, relevance)

    @property
    def _answers_compared(self) -> int:
        return self.snapshot.answers.height - self._unread

    def _study_answers(self) -> None:
        self._last: tuple[object, Texts, Fit] | None = None
        answerers = self.snapshot.answers["person"].drop_nulls().unique().to_numpy()
        self._has_answers, self._has_papers = len(answerers) > 0, len(self._literature.candidates) > 0
        self.candidates = np.union1d(answerers, self._literature.candidates).astype(np.int32)
        self._affinity = Affinity(self.snapshot, self._unread, self._asked, self._written, self.state["themes"])
        # `NOBODY` is -1, and so picks the last column, which stands for anyone else.
        self._as_answerers = places_in(self._affinity.people, self.candidates)
        self._as_authors = places_in(self._literature.candidates, self.candidates)

    def _study_activity(self) -> None:
        self._activity = Activity(self.snapshot, self.candidates)
        self._readiness = np.zeros((len(HORIZONS), len(self.candidates)), np.float32)
        self._typical = np.zeros(len(SIGNALS), np.float32)
        for name, values in self._activity.signals.items() if self._has_answers else ():
            self._readiness += self.state["weights"][_COLUMN[name]] * values
            self._typical[_COLUMN[name]] = np.atleast_2d(values)[0].mean()

    def _assess(self, questions: pl.DataFrame) -> tuple[Texts, Fit]:
        """A single question is scored and then explained, so the last one's signals are kept."""
        if questions.height != 1:
            texts = self._read(questions)
            return texts, self._fit(questions, texts)
        key, last = questions.rows(), self._last
        if last is None or last[0] != key:
            texts = self._read(questions)
            self._last = last = key, texts, self._fit(questions, texts)
        return last[1:]

    def _fit(self, questions: pl.DataFrame, texts: Texts) -> Fit:
        fit = [(self._as_answerers, dict(self._affinity.signals(questions, texts)))]
        if self._has_papers:
            relevance = np.pad(self._literature.relevance(questions), ((0, 0), (0, 1)))
            fit.append((self._as_authors, {"papers": np.log1p(np.square(relevance / FAINT_RELEVANCE))}))
        return fit

    def _signals(self, questions: pl.DataFrame, fit: Fit, places: Positions) -> Scores:
        """Questions × k × signals, for the candidates at `places`."""
        signals = np.zeros((*places.shape, len(SIGNALS)), np.float32)
        for name, values in self._activity.signals.items():
            signals[..., _COLUMN[name]] = self._activity.at(values, questions["time"], places)
        for columns, group in fit:
            for name, values in group.items():
                signals[..., _COLUMN[name]] = np.take_along_axis(values, columns[places], axis=1)
        return signals

    def _read(self, questions: pl.DataFrame) -> Texts:
        texts = question_texts(questions)
        meanings = self.settings.embedder.encode(texts) if self.settings.embeddings else np.zeros((texts.len(), 0))
        return Texts(self._vectors(texts), meanings.astype(np.float32))

    def _vectors(self, texts: pl.Series) -> Sparse:
        return stem_vectors(texts, self.state["vocabulary"], self.state["ignored"])


def _events(snapshot: Snapshot) -> int:
    return sum(snapshot.tables[name].height for name in POST_TABLES)


def _placed(vectors: Sparse | Scores, rows: Array, height: int) -> Sparse | Scores:
    return vectors if len(rows) == height else incidence(rows, np.arange(len(rows)), (height, len(rows))) @ vectors


def _themes(snapshot: Snapshot, asked: Sparse, written: Sparse) -> Array:
    """Terms × themes: the main directions in which threads differ. The first, which they all share, is left out."""
    from sklearn.utils.extmath import randomized_svd

    placed = snapshot.answers.with_row_index("row").drop_nulls("question")
    replies = incidence(placed["question"], placed["row"], (asked.shape[0], written.shape[0]))
    threads = unit_rows(asked + 0.5 * (replies @ written))
    threads = threads[np.flatnonzero(row_counts(threads))]
    if min(threads.shape) <= THEMES:
        return np.zeros((asked.shape[1], 0), np.float32)
    with one_blas_thread:  # on matrices this narrow, more threads only wait for each other
        directions = randomized_svd(threads, THEMES, n_iter=5, random_state=0)[2]
    return np.ascontiguousarray(directions[1:].T, np.float32)
