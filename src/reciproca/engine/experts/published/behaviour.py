"""`arib`'s variables: each person's share of the behaviour on a question's tags, overall and by month, and ability."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
import scipy.sparse as sp

from reciproca.engine.arrays import (
    Array,
    Scores,
    Sparse,
    binary,
    cell_rows,
    ratio,
    shares,
    summed,
    transposed,
    with_empty_row,
    with_values,
)
from reciproca.engine.experts.activity import DAY
from reciproca.engine.experts.contract import question_texts
from reciproca.engine.experts.published.history import PAIR, History
from reciproca.engine.experts.published.tags import known_tags, multi_hot, tag_columns
from reciproca.engine.experts.published.vectors import embed
from reciproca.engine.model import State
from reciproca.engine.text import count_terms, learn_vocabulary

TAGS = 5
MONTH = 30 * DAY
LOW_ANSWER, HIGH_ANSWER = 4, 5
# The paper drops tags that were used this often or less. Here such words are the last to stand in for tags.
RARE = 10

WORD_DIMENSIONS = 100
TEXTS_READ = 30_000
WORDS_READ = 2_000_000


@dataclass(frozen=True)
class Thresholds:
    """A count above each threshold scores one point more."""

    few_views: int
    many_views: int
    few_comments: int


def reaction_scores(reactions: pl.DataFrame, limits: Thresholds) -> pl.DataFrame:
    """question, person, points: 0 to 3 for views, 0 to 2 for comments, 0 or 1 for a favourite."""
    steps = {"view": (0, limits.few_views, limits.many_views), "comment": (0, limits.few_comments), "favourite": (0,)}
    points = (((pl.col("kind") == kind).sum() > step).cast(pl.Int32) for kind in steps for step in steps[kind])
    return reactions.group_by(PAIR).agg(points=pl.sum_horizontal(points))


def answer_scores(answers: pl.DataFrame, site_mean: float) -> pl.DataFrame:
    """question, person, points: 4 for an answer, or 5 for one above the site's mean votes."""
    above = (pl.col("score").max() > site_mean).fill_null(pl.col("accepted").any())
    return answers.group_by(PAIR).agg(points=pl.when(above).then(HIGH_ANSWER).otherwise(LOW_ANSWER))


def mean_votes(history: History) -> float:
    return history.answers.select(pl.col("score").mean().fill_null(0)).item()


def ability(history: History) -> Array:
    """In [0, 1]: the mean membership of the fuzzy set "able", over the measures that are known.

    Membership is log(1 + x) ÷ log(1 + the highest x). Down-votes count against, as a share of all votes.
    """
    stated = history.by_person(
        history.table("user_totals"), **{n: pl.col(n).max() for n in ("views", "up_votes", "down_votes")}
    )
    votes = history.seen.votes.drop_nulls("answer")
    if not votes.is_empty():  # dated votes are those received, and only they exist at every time
        received = votes.with_columns(history.table("answers")["person"].gather(votes["answer"]))
        counts = history.by_person(
            received, up_votes=(pl.col("value") > 0).sum(), down_votes=(pl.col("value") < 0).sum()
        )
        stated = stated.with_columns(counts.fill_null(0))
    sizes = pl.col("reputation", "views", "up_votes").clip(0).log1p()
    approval = (pl.col("up_votes") + 1) / (pl.col("up_votes") + pl.col("down_votes") + 2)
    memberships = stated.with_columns(history.reputations()).select(
        (sizes / sizes.max()).fill_nan(None), approval=approval
    )
    return memberships.mean_horizontal().fill_null(0).to_numpy()


class Subjects:
    """The old questions by tag and by word. A question with no known tag uses its most telling words as tags."""

    def __init__(self, state: State) -> None:
        self.state = state
        counts = state["counts"]
        self._word_shares = shares(counts)
        self._questions = with_empty_row(transposed(sp.hstack([state["tagged"], binary(counts)], format="csr")))

    @classmethod
    def learn(cls, questions: pl.DataFrame) -> Self:
        texts, tags = question_texts(questions), known_tags(questions)
        vocabulary, counts = learn_vocabulary(texts)
        words = _word_vectors(texts.tail(TEXTS_READ), vocabulary)
        tagged = multi_hot(questions, tags)
        return cls({"vocabulary": vocabulary, "counts": counts, "words": words, "tags": tags, "tagged": tagged})

    def related(self, questions: pl.DataFrame) -> tuple[Sparse, Sparse]:
        """(questions · TAGS) × old questions: 1 where the old one has that tag; and there, its similarity."""
        counts = count_terms(question_texts(questions), self.state["vocabulary"])
        tagged = self._questions[self._tags(questions, counts).ravel()]
        return tagged, with_values(tagged, self.similarities(counts)[cell_rows(tagged) // TAGS, tagged.indices])

    def similarities(self, counts: Sparse) -> Scores:
        """New × old questions: the mean, over the old one's words, of the best cosine with a word of the new one."""
        words = self.state["words"]
        best = [
            (words @ words[terms].T).max(axis=1, initial=0) for terms in np.split(counts.indices, counts.indptr[1:-1])
        ]
        return (self._word_shares @ np.column_stack(best)).T

    def _tags(self, questions: pl.DataFrame, counts: Sparse) -> Array:
        """Questions × TAGS rows of `_questions`, whose last row is empty."""
        given = tag_columns(questions, self.state["tags"]).cast(pl.Int64)
        uses = self.state["vocabulary"]["texts"].gather(counts.indices)
        words = pl.DataFrame({"row": cell_rows(counts), "column": counts.indices + self.state["tags"].height})
        words = words.cast(pl.Int64).with_columns(rare=uses <= RARE, rarity=uses, repeats=-counts.data)
        words = words.sort("rare", "repeats", "rarity", "column").select("row", "column")
        chosen = pl.concat([given, words.join(given, on="row", how="anti", maintain_order="left")])
        chosen = chosen.with_columns(place=pl.int_range(pl.len()).over("row")).filter(pl.col("place") < TAGS)
        tags = np.full((questions.height, TAGS), self._questions.shape[0] - 1)
        tags[chosen["row"].to_numpy(), chosen["place"].to_numpy()] = chosen["column"].to_numpy()
        return tags


class Behaviour:
    """What everyone had done by one time, as matrices of questions × people."""

    def __init__(self, history: History, limits: Thresholds, months: int) -> None:
        shape = (history.whole.questions.height, history.whole.size)

        def matrix(*parts: pl.DataFrame) -> Sparse:
            cells = pl.concat(parts, how="vertical_relaxed")
            return summed(cells["question"], cells["person"], cells["points"], shape)

        def month(ago: int) -> Sparse:
            within = ((history.now - pl.col("time")).clip(0) // MONTH) == ago
            answers = answer_scores(history.answers.filter(within), mean_votes(history))
            return matrix(reaction_scores(history.reactions.filter(within), limits), answers)

        self._reactions = matrix(reaction_scores(history.reactions, limits))
        self._answers = matrix(history.answers.select(*PAIR, points=1))
        self._months = [month(ago) for ago in reversed(range(months))]
        self.ability = ability(history)

    def shares(self, tagged: Sparse, similar: Sparse, people: Array) -> tuple[Scores, Scores]:
        """From `Subjects.related`: questions × people × tags, and questions × people × months × tags."""
        overall = _shares([tagged @ self._reactions + similar @ self._answers], people)
        return overall[:, :, 0], _shares([tagged @ month for month in self._months], people)


def _shares(scores: Sequence[Sparse], people: Array) -> Scores:
    parts = np.array([ratio(part[:, people].toarray(), part.sum(axis=1)[:, None]) for part in scores])
    return parts.reshape(len(scores), scores[0].shape[0] // TAGS, TAGS, len(people)).transpose(1, 3, 0, 2)


def _word_vectors(texts: pl.Series, vocabulary: pl.DataFrame) -> Scores:
    """CBOW. Each word is counted as a text of its own, which gives the terms in their order."""
    words = texts.str.extract_all(r"[\p{L}\p{M}\p{N}+#]+")
    terms = count_terms(words.explode().drop_nulls(), vocabulary)
    sentences = np.split(terms.indices, terms.indptr[words.list.len().cum_sum().to_numpy()[:-1]])
    epochs = int(np.clip(WORDS_READ // max(terms.nnz, 1), 5, 30))
    return embed([sentence.tolist() for sentence in sentences], vocabulary.height, WORD_DIMENSIONS, epochs=epochs)
