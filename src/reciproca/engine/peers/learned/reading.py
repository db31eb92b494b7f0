"""What people write about: each paper and each statement of interests as words and as a dense vector."""

from typing import NamedTuple

import numpy as np
import polars as pl

from reciproca.engine.arrays import Scores, Sparse, transposed, unit_rows
from reciproca.engine.kernels import strongest_cells
from reciproca.engine.model import State
from reciproca.engine.peers.learned.embedding import leading_subspace
from reciproca.engine.snapshot import Snapshot, rows_in
from reciproca.engine.text import count_terms, documents, learn_vocabulary, tf_idf

THEMES = 64
TERMS_KEPT_PER_PAPER = 24


class Reading(NamedTuple):
    vocabulary: pl.DataFrame
    themes: Scores
    """Terms × the main directions in which texts differ (latent semantic analysis)."""
    papers: Sparse
    interests: Sparse
    """People × terms."""

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Reading | None":
        if snapshot.papers.is_empty() and snapshot.people["interests"].is_null().all():
            return None
        vocabulary, counts = learn_vocabulary(documents(snapshot))
        if vocabulary.is_empty():
            return None
        texts = tf_idf(counts, vocabulary)
        by_term = transposed(texts)
        themes = leading_subspace(lambda basis: by_term @ (texts @ basis), vocabulary.height, THEMES, 3)
        return cls(vocabulary, themes, texts[: snapshot.papers.height], texts[snapshot.papers.height :])

    def kept(self) -> State:
        """What a fitted model needs, to read a newcomer's text and to quote a paper."""
        papers = unit_rows(strongest_cells(self.papers, TERMS_KEPT_PER_PAPER))
        return {"vocabulary": self.vocabulary, "paper_words": papers}

    @staticmethod
    def words_of(text: str, kept: State) -> Sparse | None:
        if "vocabulary" not in kept:
            return None
        return tf_idf(count_terms(pl.Series([text]), kept["vocabulary"]), kept["vocabulary"])

    def of_past(self, snapshot: Snapshot, past: Snapshot) -> "Reading":
        """Only the texts that `past` has, without reading them again."""
        papers = rows_in(snapshot.papers, past.papers)
        stated = past.people["interests"].is_not_null().to_numpy().astype(np.float32)
        interests = self.interests[snapshot.locate(past)] * stated[:, None]
        return self._replace(papers=self.papers[papers], interests=interests.tocsr())
