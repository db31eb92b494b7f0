"""`arib`'s paper: how many of a question's answerers are in lists of 20 and 50."""

from dataclasses import replace

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, summed
from reciproca.engine.evaluation.studies.results import Results
from reciproca.engine.evaluation.studies.splits import NON_ANSWERERS, Split, answers_to_others, monthly_splits
from reciproca.engine.experts.published.arib import Arib, AribSettings
from reciproca.engine.experts.published.behaviour import Subjects
from reciproca.engine.experts.published.extra import require_neural
from reciproca.engine.experts.published.fm_features import Features
from reciproca.engine.experts.published.history import History
from reciproca.progress import Progress

SPLITS = 4
METRICS = [f"{name}@{length}" for length in (20, 50) for name in ("recall", "precision", "MAP")]
LDA_TOPICS = 50


def study(history: History, settings: AribSettings, splits: int, progress: Progress) -> pl.DataFrame:
    require_neural("The model arib")
    other_tags = 3 if settings.tags == 5 else 5
    variants = {
        "arib": settings,
        f"arib, {other_tags} tags": replace(settings, tags=other_tags),
        "without implicit behaviour": replace(settings, implicit=False),
        "without tendency": replace(settings, tendency=False),
        "without ability": replace(settings, ability=False),
        "arib, with non-answerers": replace(settings, non_answerers=NON_ANSWERERS),
    }
    answers, results = answers_to_others(history), Results()
    for split in progress(monthly_splits(history, splits), "Splits", splits):
        past, pool = split.past, split.past.answerers
        subjects, scores = Subjects.learn(past.whole.questions), {}
        for method, variant in variants.items():
            model = Arib(past.whole, variant, Arib.learn_from(past, subjects, variant, progress))
            scores[method] = model.score(split.questions)[:, np.searchsorted(model.candidates, pool)]
        scores["LDA with votes"] = _topical_expertise(split, pool, progress)
        split.rank(results, scores, pool, answers, METRICS)
    return results.table()


def _topical_expertise(split: Split, pool: Array, progress: Progress) -> Array:
    """In place of the paper's two topic models: a person's topics, weighted by their answers' votes."""
    snapshot, answers = split.past.whole, split.past.votes()
    features = Features.learn(snapshot, LDA_TOPICS, progress)
    weights = 1 + np.log1p(answers["votes"].clip(0).to_numpy())
    answered = summed(answers["person"], answers["question"], weights, (snapshot.size, snapshot.questions.height))
    return features.topics_of(split.questions) @ (answered[pool] @ features.state["mixtures"]).T
