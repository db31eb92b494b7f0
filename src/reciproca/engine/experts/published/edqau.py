"""`edqau`: a person as their recent interest, long-term interest and expertise, matched with the question.

p_i = (cos(q_i, a_i) + FFN(feedback_i)) · q_i             for each of their answers a_i, to question q_i
expertise = Σ_i softmax(q W p_i) · p_i                    for the new question q
score = cos(q, projection of [BERT4Rec of their last questions; DeepWalk; expertise])
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
import polars as pl
from annotated_types import Ge, Le, MinLen

from reciproca.engine.arrays import Scores
from reciproca.engine.experts.contract import ExpertModel, question_texts
from reciproca.engine.experts.published.encoder import DEFAULT_ENCODER, Encoder
from reciproca.engine.experts.published.extra import require_neural
from reciproca.engine.experts.published.history import History
from reciproca.engine.experts.published.limits import Count, Fraction, Rate, Size, SizeOrZero
from reciproca.engine.model import State
from reciproca.engine.snapshot import Snapshot
from reciproca.errors import InputError
from reciproca.progress import Progress

if TYPE_CHECKING:
    from reciproca.engine.experts.published.edqau_network import Network, Profiles

QUESTIONS_PER_STEP = 64
# DeepWalk holds every step of every walk, and learns from them on one core.
MOST_STEPS = 20_000_000


@dataclass(frozen=True)
class EdqauSettings:
    encoder: Annotated[str, MinLen(1)] = DEFAULT_ENCODER
    """A model on the Hugging Face hub, a folder that holds one, or `bert-base` as in the paper."""
    tokens: Annotated[int, Ge(8), Le(512)] = 128
    width: SizeOrZero = 64
    """Text vectors are projected to this size. With 0 they keep the encoder's, as in the paper."""
    recent: Literal["bert4rec", "lstm", "none"] = "bert4rec"
    recent_answers: Size = 30
    layers: Annotated[int, Ge(1), Le(12)] = 2
    heads: Size = 2
    social: bool = True
    walk_dimensions: Size = 256
    walks: Size = 10
    walk_length: Size = 20
    expertise: bool = True
    relevance: bool = True
    """Weigh an answer by its cosine with its question, as well as by its feedback."""
    answers: Size = 100
    """How many of a person's last answers are read."""
    active_days: Count = 90
    candidates: Count = 500
    """The most people that count as recently active."""
    questions: Count = 2000
    """Learn from this many of the latest that have an accepted answer."""
    negatives: Size = 32
    margin: Fraction = 0.2
    rate: Rate = 0.001
    batch: Size = 32
    epochs: Size = 8

    @property
    def text_encoder(self) -> Encoder:
        return Encoder(self.encoder, self.tokens)


class Edqau(ExpertModel[EdqauSettings]):
    name = "edqau"
    settings_type = EdqauSettings

    @classmethod
    def learn(cls, snapshot: Snapshot, settings: EdqauSettings, progress: Progress) -> State:
        require_neural("The model edqau")
        history = History.to_learn_from(snapshot, cls.name)
        if (steps := len(history.answerers) * settings.walks * settings.walk_length) > MOST_STEPS:
            raise InputError(
                f"edqau would walk {steps:,} steps among {len(history.answerers):,} answerers, and takes at most "
                f"{MOST_STEPS:,}. Lower the settings `walks` and `walk_length`, or use the default model."
            )
        from reciproca.engine.experts.published.edqau_training import Corpus, train

        return train(Corpus(history, settings, progress), settings, progress)

    def score(self, questions: pl.DataFrame) -> Scores:
        return self.score_vectors(self.settings.text_encoder.encode(question_texts(questions)))

    def score_vectors(self, questions: Scores) -> Scores:
        """Cosines for the recently active. The others follow below −1, by their last answer, to fill a long list."""
        network, profiles = self._parts
        import torch

        scores = np.tile(self._reserves, (len(questions), 1))
        active = np.searchsorted(self.candidates, self.state["active"])
        for start in range(0, len(questions), QUESTIONS_PER_STEP):
            rows = slice(start, start + QUESTIONS_PER_STEP)
            scores[rows, active] = network(torch.from_numpy(questions[rows]), profiles).numpy()
        return scores

    @cached_property
    def _reserves(self) -> Scores:
        history = History.of(self.snapshot)
        answers = history.answers.with_columns(order=pl.int_range(pl.len()) / pl.len())
        last = history.by_person(answers, last=pl.col("order").max()).to_series().fill_null(0)
        return last.to_numpy()[self.candidates].astype(np.float32) - 2

    @cached_property
    def _parts(self) -> "tuple[Network, Profiles]":
        require_neural("The model edqau")
        import torch

        from reciproca.engine.experts.published.edqau_network import Network, Profiles
        from reciproca.engine.experts.published.networks import restored

        network = restored(lambda: Network(int(self.state["dimensions"][0]), self.settings), self.state)
        return network, Profiles(*(torch.tensor(self.state[name]) for name in Profiles._fields))
