"""`fm`'s features, in the paper's groups. Numbers go into equal-frequency bins; an unknown one is in no bin."""

from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl
import scipy.sparse as sp

from reciproca.engine.arrays import Array, Scores, Sparse, incidence, normalise
from reciproca.engine.experts.activity import DAY
from reciproca.engine.experts.contract import question_texts, without_markup
from reciproca.engine.experts.published.history import History
from reciproca.engine.experts.published.links import answerer_to_asker, hubs_and_authorities, pagerank
from reciproca.engine.experts.published.tags import known_tags, multi_hot
from reciproca.engine.model import State
from reciproca.engine.snapshot import Snapshot
from reciproca.engine.text import count_terms, learn_vocabulary
from reciproca.engine.topics import learn_topics, topic_mixtures
from reciproca.progress import Progress

BADGE_POINTS = {1: 5, 2: 3, 3: 1}
_LINK = r"https?://|href=\"/"
_INTERNAL_LINK = r"https?://(?:[\w-]+\.)*(?:stackexchange\.com|stackoverflow\.com|mathoverflow\.net)|href=\"/"

# Runs of columns, by name: the two ids "question" and "person", then "tags", "Q", "A", "QA" and "AA".
Blocks = Mapping[str, Sparse]


def question_numbers(questions: pl.DataFrame) -> Array:
    """Q, without the id and the tags."""
    body = pl.col("body").fill_null("")
    internal = body.str.count_matches(_INTERNAL_LINK)
    return questions.select(
        title_length=pl.col("title").fill_null("").str.len_chars(),
        body_length=without_markup(body).str.len_chars(),
        code_blocks=body.str.count_matches("<pre", literal=True) + body.str.count_matches("```", literal=True) // 2,
        internal_links=internal,
        external_links=body.str.count_matches(_LINK) - internal,
    ).to_numpy()


def answerer_numbers(history: History) -> Array:
    """A, without the id, for everyone."""
    days = (history.now - pl.col("time")) / DAY
    answering = history.by_person(
        history.answers,
        answers=pl.len(),
        accepted_answers=pl.col("accepted").sum(),
        accepted_share=pl.col("accepted").mean(),
        mean_answer_score=pl.col("score").mean(),
        days_since_answer=days.min(),
    )
    asking = history.by_person(history.questions, questions=pl.len(), mean_question_score=pl.col("score").mean())
    comments = history.by_person(history.reactions.filter(kind="comment"), comments=pl.len())
    badges = history.by_person(
        history.table("badges"), badges=pl.col("grade").replace_strict(BADGE_POINTS, default=1).sum()
    )
    joined = history.whole.people.select(time="profile_time").select(account_age=pl.when(days >= 0).then(days))
    columns = [*answering, *asking, *comments, *badges, *joined, history.reputations()]
    counts = pl.col("answers", "accepted_answers", "questions", "comments", "badges")
    return pl.DataFrame(columns).with_columns(counts.fill_null(0)).cast(pl.Float64).to_numpy()


def network_numbers(history: History) -> Array:
    """AA, for everyone."""
    links = answerer_to_asker(history.answers, history.whole.size)
    return np.column_stack([pagerank(links), *hubs_and_authorities(links)])


def bin_edges(numbers: Array, bins: int) -> Array:
    """Features × (bins − 1). Each edge closes a bin."""
    known = (column[~np.isnan(column)] for column in numbers.astype(np.float64).T)
    return np.array([np.quantile(values if len(values) else [0], np.arange(1, bins) / bins) for values in known])


def one_hot(numbers: Array, edges: Array) -> Sparse:
    bins = edges.shape[1] + 1
    rows, features = np.nonzero(~np.isnan(numbers))
    places = (numbers[rows, features, None] > edges[features]).sum(axis=1)
    return incidence(rows, features * bins + places, (len(numbers), len(edges) * bins))


class Features:
    def __init__(self, snapshot: Snapshot, state: State) -> None:
        self.snapshot, self.state = snapshot, state

    @classmethod
    def learn(cls, snapshot: Snapshot, topics: int, progress: Progress) -> "Features":
        """With no topics, QA says nothing. The bins come later, from `examples`."""
        vocabulary, counts = learn_vocabulary(question_texts(snapshot.questions))
        term_topics = learn_topics(counts, topics, progress) if topics else np.zeros((counts.shape[1], 1), np.float32)
        mixtures = topic_mixtures(counts, term_topics)
        tags = known_tags(snapshot.questions)
        return cls(snapshot, {"vocabulary": vocabulary, "topics": term_topics, "mixtures": mixtures, "tags": tags})

    def examples(self, periods: Iterable[tuple[History, pl.DataFrame]], bins: int) -> tuple[Blocks, pl.DataFrame]:
        """The rows for pairs of question and person, each as of its period, and the pairs. They set the bins."""
        parts, every_pair = [], []
        for past, pairs in periods:
            questions, people = pairs["question"].to_numpy(), pairs["person"].to_numpy()
            topics = normalise(self.state["mixtures"][questions])
            parts.append(self._numbers(self.snapshot.questions[questions], topics, people, past))
            every_pair.append(pairs)
        numbers = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        self.state |= {f"edges.{name}": bin_edges(values, bins) for name, values in numbers.items()}
        pairs = pl.concat(every_pair)
        blocks = {
            "question": _ids(pairs["question"].to_numpy(), self.snapshot.questions.height),
            **self._encoded(self.snapshot.questions[pairs["question"]], pairs["person"].to_numpy(), numbers),
        }
        return blocks, pairs

    def of_new_pairs(self, questions: pl.DataFrame, rows: Array, people: Array, history: History) -> Blocks:
        """The rows for pairs of a new question, `questions[rows]`, and a person."""
        numbers = self._numbers(questions[rows], self.topics_of(questions)[rows], people, history)
        return self._encoded(questions[rows], people, numbers)

    def of_questions(self, questions: pl.DataFrame) -> Blocks:
        return {"tags": multi_hot(questions, self.state["tags"]), "Q": self._binned("Q", question_numbers(questions))}

    def of_people(self, people: Array, history: History) -> Blocks:
        numbers = {"A": answerer_numbers(history), "AA": network_numbers(history)}
        binned = {name: self._binned(name, values[people]) for name, values in numbers.items()}
        return {"person": _ids(people, self.snapshot.size), **binned}

    def topics_of(self, questions: pl.DataFrame) -> Scores:
        counts = count_terms(question_texts(questions), self.state["vocabulary"])
        return normalise(topic_mixtures(counts, self.state["topics"]))

    def interests(self, history: History) -> Scores:
        """People × topics: the direction of the questions that each has answered."""
        return normalise(history.answered @ self.state["mixtures"])

    def side_by_side(self, blocks: Blocks, used: tuple[str, ...]) -> Sparse:
        """One matrix with the columns of the `used` blocks. Those that are not given are empty."""
        height = next(iter(blocks.values())).shape[0]
        parts = [blocks.get(name, sp.csr_array((height, self._width(name)), dtype=np.float32)) for name in used]
        return sp.hstack(parts, format="csr")

    def _width(self, block: str) -> int:
        ids = {"question": self.snapshot.questions, "person": self.snapshot.people, "tags": self.state["tags"]}
        if block in ids:
            return ids[block].height
        edges = self.state[f"edges.{block}"]
        return edges.size + len(edges)

    def _numbers(self, questions: pl.DataFrame, topics: Scores, people: Array, history: History) -> dict[str, Array]:
        return {
            "Q": question_numbers(questions),
            "A": answerer_numbers(history)[people],
            "QA": (topics * self.interests(history)[people]).sum(axis=1, keepdims=True),
            "AA": network_numbers(history)[people],
        }

    def _encoded(self, questions: pl.DataFrame, people: Array, numbers: Mapping[str, Array]) -> Blocks:
        binned = {name: self._binned(name, values) for name, values in numbers.items()}
        return {"person": _ids(people, self.snapshot.size), "tags": multi_hot(questions, self.state["tags"]), **binned}

    def _binned(self, block: str, numbers: Array) -> Sparse:
        return one_hot(numbers.astype(np.float64), self.state[f"edges.{block}"])


def _ids(rows: Array, count: int) -> Sparse:
    return incidence(np.arange(len(rows)), rows, (len(rows), count))
