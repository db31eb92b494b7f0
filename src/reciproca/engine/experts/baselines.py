"""What a site could do without a model. `evaluate experts` measures the others against these."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from reciproca.engine.arrays import Array, Positions, Scores, Sparse, incidence, row_counts, unit_rows
from reciproca.engine.experts.contract import ExpertModel, question_texts
from reciproca.engine.experts.works import Index
from reciproca.engine.model import NoSettings, State
from reciproca.engine.snapshot import Snapshot
from reciproca.engine.text import count_terms, documents, learn_vocabulary, tf_idf
from reciproca.engine.threads import shared_property
from reciproca.progress import Progress


class Prolific(ExpertModel[NoSettings]):
    """The number of a person's answers and papers."""

    name = "prolific"
    settings_type = NoSettings

    @shared_property
    def candidates(self) -> Positions:
        return np.flatnonzero(row_counts(self._works)).astype(np.int32)

    def score(self, questions: pl.DataFrame) -> Scores:
        return np.tile(self._totals, (questions.height, 1))

    @shared_property
    def _totals(self) -> Scores:
        return (self._works @ self._worth())[self.candidates].astype(np.float32)

    def _worth(self) -> Array:
        return np.ones(self._works.shape[1])

    @shared_property
    def _works(self) -> Sparse:
        """People × answers, then papers."""
        answers = self.snapshot.answers.with_row_index("row").drop_nulls("person")
        gave = incidence(answers["person"], answers["row"], (self.snapshot.size, self.snapshot.answers.height))
        return sp.hstack([gave, self.snapshot.wrote], "csr")


class RecentlyActive(Prolific):
    """The same, with the oldest work worth e⁻¹⁰ of the newest."""

    name = "recent"

    def _worth(self) -> Array:
        times = pl.concat([self.snapshot.answers["time"], self.snapshot.papers["time"]])
        return np.exp(10 * (times.rank().fill_null(0).to_numpy() / max(times.len(), 1) - 1))


class ProfileCosine(Prolific):
    """The cosine of the question and the sum of the TF-IDF vectors of what a person answered or wrote."""

    name = "profile"

    @classmethod
    def learn(cls, snapshot: Snapshot, settings: NoSettings, progress: Progress) -> State:
        texts = pl.concat([question_texts(snapshot.questions), documents(snapshot)[: snapshot.papers.height]])
        vocabulary, counts = learn_vocabulary(texts)
        answers = snapshot.answers.drop_nulls(["person", "question"])
        answered = incidence(answers["person"], answers["question"], (snapshot.size, snapshot.questions.height))
        profiles = sp.hstack([answered, snapshot.wrote], "csr") @ tf_idf(counts, vocabulary)
        return {"vocabulary": vocabulary, "profiles": unit_rows(profiles)}

    def score(self, questions: pl.DataFrame) -> Scores:
        vocabulary = self.state["vocabulary"]
        return self._profiles.products(tf_idf(count_terms(question_texts(questions), vocabulary), vocabulary))

    @shared_property
    def _profiles(self) -> Index:
        return Index(self.state["profiles"][self.candidates])
