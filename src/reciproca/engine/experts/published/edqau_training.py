"""`edqau`'s examples, and its training."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl
import torch

from reciproca.engine.arrays import Array, incidence
from reciproca.engine.experts.activity import DAY
from reciproca.engine.experts.contract import answer_texts, question_texts
from reciproca.engine.experts.published.edqau_network import FEEDBACK, Histories, Network, hinge
from reciproca.engine.experts.published.history import History, latest_questions
from reciproca.engine.experts.published.limits import check_converged
from reciproca.engine.experts.published.networks import seeded, weights_of
from reciproca.engine.experts.published.vectors import deepwalk
from reciproca.engine.model import State
from reciproca.progress import Progress

if TYPE_CHECKING:
    from reciproca.engine.experts.published.edqau import EdqauSettings

NONE = -1


class Records(NamedTuple):
    """Some people's last answers at one time, oldest first, padded on the left with NONE."""

    people: Array
    answers: Array
    feedback: Array

    @classmethod
    def of(cls, history: History, people: Array, length: int) -> "Records":
        """`people` are in ascending order."""
        place = (pl.int_range(pl.len()) - pl.len() + length).over("person")
        last = (
            history.answers.filter(pl.col("person").is_in(people))
            .with_columns(place=place)
            .filter(pl.col("place") >= 0)
        )
        cells = np.searchsorted(people, last["person"].to_numpy()), last["place"].to_numpy()
        answers, feedback = np.full((len(people), length), NONE), np.zeros((len(people), length, FEEDBACK), np.float32)
        answers[cells] = last["answer"].to_numpy()
        feedback[cells] = last.select(pl.col("score").fill_null(0).arcsinh(), pl.col("accepted").cast(float)).to_numpy()
        return cls(people, answers, feedback)

    def only(self, rows: Array) -> "Records":
        return Records(*(values[rows] for values in self))


class Batch(NamedTuple):
    """Questions of one period. `chosen` (one each) and `rivals` are rows of `records`."""

    questions: Array
    chosen: Array
    rivals: Array
    records: Records


def recently_active(history: History, settings: "EdqauSettings") -> Array:
    """Those who answered in the days before the last answer; the latest of them, if they are many. Ascending."""
    recent = history.answers.filter(
        (pl.col("time") >= pl.col("time").max() - settings.active_days * DAY).fill_null(True)
    )
    return np.sort(recent["person"].reverse().unique(maintain_order=True).head(settings.candidates).to_numpy())


def chosen_answers(history: History) -> pl.DataFrame:
    """question, person: the accepted answerer. On a site where nothing is accepted, the one with the most votes."""
    answers = history.answers.filter(pl.col("person").ne_missing(pl.col("asker")))
    if answers["accepted"].any():
        answers = answers.filter("accepted")
    ordered = answers.sort("question", "score", descending=[False, True], nulls_last=True, maintain_order=True)
    return ordered.unique("question", keep="first", maintain_order=True).select("question", "person")


def batches(history: History, settings: "EdqauSettings") -> list[Batch]:
    """A batch's questions are close in time, so that they share their candidates and those people's histories."""
    chosen, found = chosen_answers(history), []
    questions = latest_questions(chosen, settings.questions)
    for past, period in history.periods(questions, -(-len(questions) // settings.batch)):
        known = chosen.filter(pl.col("question").is_in(period), pl.col("person").is_in(past.answerers))
        rivals = recently_active(past, settings)
        for part in known.iter_slices(settings.batch):
            people = np.union1d(rivals, part["person"].to_numpy())
            right, others = (np.searchsorted(people, some) for some in (part["person"].to_numpy(), rivals))
            found.append(Batch(part["question"].to_numpy(), right, others, Records.of(past, people, settings.answers)))
    return found


class Corpus:
    """The vectors that training reads. Only the posts in some record or batch are encoded."""

    def __init__(self, history: History, settings: "EdqauSettings", progress: Progress) -> None:
        snapshot, self.batches = history.whole, batches(history, settings)
        self.current = Records.of(history, recently_active(history, settings), settings.answers)
        records = [self.current, *(batch.records for batch in self.batches)]
        answers = np.setdiff1d(np.concatenate([some.answers.ravel() for some in records]), NONE)
        answered = snapshot.answers["question"].gather(answers).to_numpy()
        self._questions = np.unique(np.concatenate([answered, *(batch.questions for batch in self.batches)]))
        replies = answer_texts(snapshot.answers[answers])
        texts = pl.concat([question_texts(snapshot.questions[self._questions]), replies])
        self.vectors, replied = np.split(settings.text_encoder.encode_stored(texts, progress), [len(self._questions)])
        # By answer, with a last place for NONE.
        self._rows = np.zeros(snapshot.answers.height + 1, np.int64)
        self._relevance = np.zeros(snapshot.answers.height + 1, np.float32)
        self._rows[answers] = np.searchsorted(self._questions, answered)
        self._relevance[answers] = (self.vectors[self._rows[answers]] * replied).sum(axis=1)
        self._walks = long_term_interests(history, settings)

    def questions(self, questions: Array) -> torch.Tensor:
        return torch.from_numpy(self.vectors[np.searchsorted(self._questions, questions)])

    def histories(self, records: Records, *, social: bool) -> Histories:
        distinct, rows = np.unique(self._rows[records.answers], return_inverse=True)
        answers, walks = records.answers, self._walks[records.people] * social
        parts = self.vectors[distinct], rows, answers != NONE, self._relevance[answers], records.feedback, walks
        return Histories(*(torch.from_numpy(part) for part in parts))


def long_term_interests(history: History, settings: "EdqauSettings") -> Array:
    """DeepWalk on the graph of people who answered the same question."""
    answered = history.answered
    together = (answered @ answered.T).tocoo()
    others = together.row != together.col
    graph = incidence(together.row[others], together.col[others], together.shape)
    return deepwalk(graph, settings.walk_dimensions, settings.walks, settings.walk_length)


def train(corpus: Corpus, settings: "EdqauSettings", progress: Progress) -> State:
    """The network's weights, and the profiles of those who are candidates now."""
    random = np.random.default_rng(0)
    order = np.concatenate([random.permutation(len(corpus.batches)) for _ in range(settings.epochs)])
    with seeded():
        network = Network(corpus.vectors.shape[1], settings)
        optimiser = torch.optim.Adam(network.parameters(), lr=settings.rate)
        for step in progress(order, "Training edqau", len(order)):
            batch = corpus.batches[step]
            negatives = random.permutation(batch.rivals)[: settings.negatives]
            people = np.union1d(batch.chosen, negatives)
            profiles = network.profiles(corpus.histories(batch.records.only(people), social=settings.social))
            scores = network(corpus.questions(batch.questions), profiles)
            positives = scores[np.arange(len(scores)), np.searchsorted(people, batch.chosen)]
            counted = torch.from_numpy(batch.chosen[:, None] != negatives)
            optimiser.zero_grad()
            hinge(positives, scores[:, np.searchsorted(people, negatives)], counted, settings.margin).backward()
            optimiser.step()
    with torch.no_grad():
        profiles = network.eval().profiles(corpus.histories(corpus.current, social=settings.social))
    state = weights_of(network) | {name: values.numpy() for name, values in profiles._asdict().items()}
    check_converged(*state.values())
    return state | {"active": corpus.current.people, "dimensions": np.array([corpus.vectors.shape[1]])}
