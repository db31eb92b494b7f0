"""`edqau`'s paper: the accepted answerer's rank among the recently active, with each part taken out in turn."""

from dataclasses import replace

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, summed
from reciproca.engine.evaluation.studies.results import Results, ranks
from reciproca.engine.evaluation.studies.splits import monthly_splits
from reciproca.engine.experts.contract import question_texts
from reciproca.engine.experts.published.edqau import Edqau, EdqauSettings
from reciproca.engine.experts.published.extra import require_neural
from reciproca.engine.experts.published.history import History
from reciproca.engine.threads import in_blocks
from reciproca.progress import Progress

SPLITS = 4
METRICS = ["MRR", "Hit@5", "P@1"]
SIMILAR_QUESTIONS = 50
QUESTIONS_PER_BLOCK = 64


def study(history: History, settings: EdqauSettings, splits: int, progress: Progress) -> pl.DataFrame:
    require_neural("The model edqau")
    from reciproca.engine.experts.published.edqau_training import Corpus, chosen_answers, train

    variants = {
        "edqau": settings,
        "without recent interest": replace(settings, recent="none"),
        "without the network": replace(settings, social=False),
        "without expertise": replace(settings, expertise=False),
        "like DUM": replace(settings, recent="lstm", relevance=False),
    }
    chosen, results = chosen_answers(history), Results()
    for split in progress(monthly_splits(history, splits), "Splits", splits):
        corpus = Corpus(split.past, settings, progress)
        active, asked = corpus.current.people, settings.text_encoder.encode_stored(question_texts(split.questions))
        scores = {}
        for method, variant in variants.items():
            model = Edqau(split.past.whole, variant, train(corpus, variant, progress))
            scores[method] = model.score_vectors(asked)[:, np.searchsorted(model.candidates, active)]
        vectors, rows, present, _, feedback, _ = (
            part.numpy() for part in corpus.histories(corpus.current, social=False)
        )
        scores["like Expert2Vec"] = _similar_questions(asked, vectors, rows, present * (1 + feedback[..., 0].clip(0)))
        split.rank(results, scores, active, chosen, METRICS)
    return results.table()


def _similar_questions(asked: Array, old: Array, rows: Array, merits: Array) -> Array:
    """Questions × people: the merit of each one's answers to the most similar old questions."""
    people = np.repeat(np.arange(len(rows)), rows.shape[1])
    earned = summed(rows.ravel(), people, merits.ravel(), (len(old), len(rows)))
    blocks = in_blocks(lambda some: (ranks(some @ old.T) <= SIMILAR_QUESTIONS) @ earned, asked, QUESTIONS_PER_BLOCK)
    return np.concatenate(list(blocks))
