"""MSBPR: one-way content similarity, by CombMNZ over expertise, individual and institutional connectivity.

    CSim(u, v) = (Σ_p weight[p] · part_p(u, v) ÷ u's highest part_p) · (the parts in which v appears) ÷ 3

The last factor only keeps the score within [0, 1].
"""

from dataclasses import dataclass, fields
from typing import Annotated, NamedTuple, TypeVar

import numpy as np
import polars as pl
from annotated_types import Interval

from reciproca.engine.arrays import Mask, Positions, Scores, ratio, row_counts
from reciproca.engine.eligibility import Ranking, Rules, best_of
from reciproca.engine.model import State
from reciproca.engine.peers.content import Content, person_mixtures, topic_centres
from reciproca.engine.peers.contract import PEOPLE_PER_BLOCK, PeerModel
from reciproca.engine.peers.rules import rules_of_record
from reciproca.engine.peers.splits import rolling_splits
from reciproca.engine.snapshot import Snapshot, rows_in
from reciproca.engine.text import count_terms, documents, learn_vocabulary
from reciproca.engine.threads import in_blocks, shared_property
from reciproca.engine.topics import learn_topics, topic_mixtures
from reciproca.progress import Progress

EQUAL_WEIGHTS = np.full(3, 1 / 3, dtype=np.float32)
VALIDATION_SHARE = 0.2
FEWEST_VALIDATED, MOST_VALIDATED = 30, 2000


@dataclass(frozen=True)
class MsbprSettings:
    topics: Annotated[int, Interval(ge=2, le=1000)] = 50
    """How many topics LDA learns."""
    shortlist: Annotated[int, Interval(ge=2, le=5000)] = 300
    """How many topic and graph neighbours of each person are scored."""


class Similarities(NamedTuple):
    candidates: Positions
    toward: Scores
    """CSim(asker, candidate)."""
    back: Scores
    """CSim(candidate, asker)."""


ContentSettings = TypeVar("ContentSettings", bound=MsbprSettings)


class ContentModel(PeerModel[ContentSettings]):
    """What MSBPR and CRBPR share: they learn the same things."""

    @classmethod
    def fit_settings(cls, settings: ContentSettings) -> object:
        return tuple(getattr(settings, field.name) for field in fields(MsbprSettings))

    @classmethod
    def learn(cls, snapshot: Snapshot, settings: ContentSettings, progress: Progress) -> State:
        vocabulary, counts = learn_vocabulary(documents(snapshot))
        term_topics = learn_topics(counts, settings.topics, progress)
        of_papers, of_interests = np.split(topic_mixtures(counts, term_topics), [snapshot.papers.height])
        mixtures = person_mixtures(snapshot, of_papers, of_interests)
        centres = topic_centres(mixtures)
        content, rules = Content(snapshot, mixtures, centres), rules_of_record(snapshot)

        def highest(people: Positions) -> Scores:
            return content.parts(people, rules, settings.shortlist).toward.max(axis=1)

        everyone = np.arange(snapshot.size, dtype=np.int32)
        blocks = in_blocks(highest, everyone, PEOPLE_PER_BLOCK, "Measuring closeness", progress)
        return {
            "vocabulary": vocabulary,
            "term_topics": term_topics,
            "mixtures": mixtures,
            "centres": centres,
            "highest": np.concatenate(list(blocks)),
            "weights": _validated_weights(snapshot, of_papers, of_interests, settings.shortlist),
        }

    @shared_property
    def content(self) -> Content:
        return Content(self.snapshot, self.state["mixtures"], self.state["centres"])

    def similarities(self, people: Positions, rules: Rules, mixtures: Scores | None = None) -> Similarities:
        candidates, toward, back = self.content.parts(people, rules, self.settings.shortlist, mixtures)
        highest, weights = self.state["highest"], self.state["weights"]
        own_highest = highest[people, None] if mixtures is None else toward.max(axis=1, keepdims=True)
        return Similarities(
            candidates, comb_mnz(toward, own_highest, weights), comb_mnz(back, highest[candidates], weights)
        )

    def mixture_of(self, text: str) -> Scores:
        return topic_mixtures(count_terms(pl.Series([text]), self.state["vocabulary"]), self.state["term_topics"])


class Msbpr(ContentModel[MsbprSettings]):
    name = "msbpr"
    settings_type = MsbprSettings

    def best(self, people: Positions, k: int, rules: Rules) -> Ranking:
        candidates, toward, _ = self.similarities(people, rules)
        return best_of(rules, people, candidates, toward, k)

    def best_for_text(self, text: str, k: int, rules: Rules) -> Ranking:
        candidates, toward, _ = self.similarities(self.newcomer, rules, self.mixture_of(text))
        return best_of(rules, self.newcomer, candidates, toward, k)


def comb_mnz(parts: Scores, highest: Scores, weights: Scores) -> Scores:
    # A pair can outdo everyone on the shortlist that `highest` came from.
    normalised = ratio(parts, np.maximum(highest, parts))
    return (normalised * weights).sum(axis=-1) * (parts > 0).mean(axis=-1, dtype=np.float32)


def _validated_weights(snapshot: Snapshot, of_papers: Scores, of_interests: Scores, length: int) -> Scores:
    """Rank the latest fifth of the history from what came before it, and search for the best weights."""
    for split in rolling_splits(snapshot, 1, VALIDATION_SHARE):
        past = split.past
        people = split.sample(row_counts(split.reciprocal) > 0, MOST_VALIDATED)
        if len(people) >= FEWEST_VALIDATED:
            stated = past.people["interests"].is_not_null().to_numpy()[:, None]
            papers, interests = rows_in(snapshot.papers, past.papers), of_interests[snapshot.locate(past)] * stated
            mixtures = person_mixtures(past, of_papers[papers], interests)
            candidates, parts, _ = Content(past, mixtures, topic_centres(mixtures)).parts(
                people, rules_of_record(past), length
            )
            return greedy_weights(parts, split.hits(split.reciprocal, people, candidates))
    return EQUAL_WEIGHTS


def greedy_weights(parts: Scores, hits: Mask) -> Scores:
    """Double or halve one weight at a time, for as long as that raises the discounted gain of the hits."""
    highest = parts.max(axis=1, keepdims=True)
    discounts = 1 / np.log2(np.arange(parts.shape[1]) + 2)

    def gain(weights: Scores) -> float:
        order = np.argsort(-comb_mnz(parts, highest, weights), axis=1, kind="stable")
        return float((np.take_along_axis(hits, order, axis=1) * discounts).sum())

    weights, reached = EQUAL_WEIGHTS, gain(EQUAL_WEIGHTS)
    for _ in range(6):
        moves = weights * np.float32(2) ** np.concatenate([np.eye(3), -np.eye(3)], dtype=np.float32)
        moves /= moves.sum(axis=1, keepdims=True)
        gains = [gain(move) for move in moves]
        if max(gains) <= reached:
            break
        weights, reached = moves[np.argmax(gains)], max(gains)
    return weights
