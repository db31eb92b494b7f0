"""Who knows a subject, by their papers and stated interests.

    relevance(text, person) = (Σ_paper freshness(paper) · cosine(text, paper)⁴)^¼

That is the cosine of the person's closest paper, raised a little by each other close one: sixteen papers only
double it. So relevance outweighs output, and a score means the same for every text.
"""

from typing import Self

import numpy as np
import polars as pl
import scipy.sparse as sp

from reciproca.engine.arrays import Positions, Scores, normalise, places_in, row_counts, with_values
from reciproca.engine.eligibility import NOBODY
from reciproca.engine.experts.contract import Evidence, ExpertModel, question_texts
from reciproca.engine.experts.wording import TextSettings, dot_products, open_tf_idf, stop_words
from reciproca.engine.experts.works import NO_WORK, Works
from reciproca.engine.model import State
from reciproca.engine.snapshot import Snapshot, rows_in
from reciproca.engine.text import documents, learn_vocabulary, tf_idf
from reciproca.progress import Progress

HALF_LIFE_YEARS = 3
LEAST_FRESHNESS = 0.1
SHARE_OF_MEANING = 0.3
WORKS_SHOWN = 3

_YEAR = 365.25 * 86_400


class Literature(ExpertModel[TextSettings]):
    name = "papers"
    settings_type = TextSettings

    @classmethod
    def learn(cls, snapshot: Snapshot, settings: TextSettings, progress: Progress) -> State:
        texts = documents(snapshot)
        stated = (texts != "").arg_true()
        vocabulary, counts = learn_vocabulary(texts.gather(stated))
        state = {"vocabulary": vocabulary, "ignored": stop_words(), "documents": stated.to_numpy()}
        if settings.embeddings and stated.len():
            meanings = settings.embedder.encode_stored(texts.gather(stated), progress)
            state |= {"meanings": meanings, "centre": meanings.mean(axis=0)}
        return state | {"vectors": tf_idf(counts, vocabulary)}

    def __init__(self, snapshot: Snapshot, settings: TextSettings, state: State) -> None:
        super().__init__(snapshot, settings, state)
        age = snapshot.papers.select((pl.col("time").max() - pl.col("time")) / _YEAR).to_series()
        freshness = np.maximum(0.5 ** (age.fill_null(HALF_LIFE_YEARS).to_numpy() / HALF_LIFE_YEARS), LEAST_FRESHNESS)
        wrote = with_values(snapshot.wrote, freshness[snapshot.wrote.indices])
        credit = sp.hstack([wrote, sp.eye_array(snapshot.size, dtype=np.float32)], "csr")[:, state["documents"]]
        self.candidates = np.flatnonzero(row_counts(credit)).astype(np.int32)
        self._works = Works(state["vectors"], credit[self.candidates])
        if "meanings" in state:
            self._meanings = normalise(state["meanings"] - state["centre"]).astype(np.float64)

    def as_of(self, past: Snapshot) -> Self:
        """The model on an earlier state of its snapshot, without reading any text again."""
        papers, people = rows_in(self.snapshot.papers, past.papers), self.snapshot.locate(past)
        wanted = np.concatenate([papers, people + self.snapshot.papers.height])
        places = places_in(self.state["documents"], wanted)
        kept = np.flatnonzero((places != NOBODY) & (documents(past) != "").to_numpy())
        parts: State = {name: self.state[name][places[kept]] for name in ("vectors", "meanings") if name in self.state}
        return type(self)(past, self.settings, {**self.state, **parts, "documents": kept})

    def relevance(self, questions: pl.DataFrame) -> Scores:
        """Questions × candidates: 0 for no word in common, and about 1 for the person's own paper."""
        squares = np.square(self._likeness(questions))
        return np.sqrt(np.sqrt(self._works.totals(np.square(squares, out=squares))))

    def score(self, questions: pl.DataFrame) -> Scores:
        relevance = self.relevance(questions)
        return np.where(relevance > 0, relevance, np.float32(-np.inf))

    def closest_papers(self, questions: pl.DataFrame, people: Positions, count: int = WORKS_SHOWN) -> Positions:
        """Questions × k × count rows of papers, the closest first, with `NO_WORK` in unused places."""
        works = self._works.closest(self._likeness(questions), places_in(self.candidates, people), count)
        rows = np.append(self.state["documents"].astype(np.int32), NO_WORK)[works]
        return np.where(rows < self.snapshot.papers.height, rows, NO_WORK)

    def evidence(self, questions: pl.DataFrame, people: Positions) -> Evidence:
        papers = self.closest_papers(questions, people)[people != NOBODY]
        wrote = (papers != NO_WORK).any(axis=1)
        reasons = ["wrote on this subject" if has else "states an interest in this subject" for has in wrote]
        return Evidence(reasons, papers[:, :0], papers)

    def _likeness(self, questions: pl.DataFrame) -> Scores:
        texts = question_texts(questions)
        likeness = self._works.likeness(open_tf_idf(texts, self.state["vocabulary"], self.state["ignored"]))
        if "meanings" in self.state:
            vectors = self.settings.embedder.encode(texts)
            meanings = normalise(vectors - self.state["centre"]) * vectors.any(axis=1, keepdims=True)
            likeness += SHARE_OF_MEANING * (dot_products(meanings, self._meanings).clip(min=0) - likeness)
        return likeness
