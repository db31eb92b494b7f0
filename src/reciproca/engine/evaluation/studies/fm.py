"""`fm`'s paper: errors by group of features, then the best answerer's rank among a few people drawn at random."""

from dataclasses import replace
from typing import get_args

import numpy as np
import polars as pl
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from reciproca.engine.arrays import Array, Sparse
from reciproca.engine.evaluation.studies.results import Results, errors, ranks
from reciproca.engine.evaluation.studies.splits import NON_ANSWERERS, Split, answers_to_others, monthly_splits
from reciproca.engine.experts.published.fm import FmSettings, Groups, fit_machine, labelled_answers, training_set
from reciproca.engine.experts.published.fm_features import Blocks, Features
from reciproca.engine.experts.published.history import History
from reciproca.engine.experts.published.svdpp import PLAIN_FACTORISATION, Svdpp
from reciproca.progress import Progress

SPLITS = 4
SIZES = range(5, 51, 5)
SUCCESS_WITHIN = 3

Examples = tuple[Blocks, pl.DataFrame]


def study(history: History, settings: FmSettings, splits: int, progress: Progress) -> pl.DataFrame:
    labels, results = labelled_answers(history, settings.fewest_answers), Results()
    best = (
        answers_to_others(history)
        .join(labels, on="question", how="semi")
        .sort("question", "votes", "accepted", "person")
    )
    best = best.unique("question", keep="last", maintain_order=True)
    for split in progress(monthly_splits(history, splits), "Splits", splits):
        features = Features.learn(split.past.whole, settings.topics, progress)
        examples = training_set(split.past, features, settings)
        _ablate(results, split, features, examples, labels, settings)
        _rank(results, split, features, examples, best, settings)
    return results.table().filter(pl.col("metric") != "RMSE")


def _ablate(
    results: Results, split: Split, features: Features, examples: Examples, labels: pl.DataFrame, settings: FmSettings
) -> None:
    """Unlike the ranking, this takes in people who had not answered yet."""
    later = split.known(labels, np.arange(split.past.whole.size))
    blocks = features.of_new_pairs(split.questions, later["row"].to_numpy(), later["person"].to_numpy(), split.past)
    actual, questions = later[settings.labels].to_numpy(), later["question"].to_numpy()
    for groups in dict.fromkeys([settings.groups, *get_args(Groups)]):
        variant = replace(settings, groups=groups)
        predicted = fit_machine(features, *examples, variant).predict(features.side_by_side(blocks, variant.blocks))
        results.add("features", groups, errors(predicted, actual), questions)
    results.add("features", "mean label", errors(examples[1][settings.labels].to_numpy().mean(), actual), questions)


def _rank(
    results: Results, split: Split, features: Features, examples: Examples, best: pl.DataFrame, settings: FmSettings
) -> None:
    past, pool = split.past, split.past.answerers
    targets = split.known(best, pool)
    columns = _candidate_sets(split, targets, pool)
    if not columns.size:
        return
    rows, people = np.repeat(targets["row"].to_numpy(), columns.shape[1]), pool[columns.ravel()]
    blocks = features.of_new_pairs(split.questions, rows, people, past)
    later = features.side_by_side(blocks, settings.blocks)
    earlier, labels = features.side_by_side(examples[0], settings.blocks), examples[1]
    factorised = Svdpp.fit(past.whole, PLAIN_FACTORISATION)
    by_factors = factorised.in_batches(lambda some: factorised.score(split.questions[some]), split.questions.height)
    scores = {
        "fm": fit_machine(features, *examples, settings).predict(later),
        "fm, accepted as the label": fit_machine(features, *examples, replace(settings, labels="accepted")).predict(
            later
        ),
        "linear regression": Ridge().fit(earlier, labels["votes"].to_numpy()).predict(later),
        "SVM": _support_vectors(earlier, labels["accepted"].to_numpy(), later),
        "matrix factorisation": np.concatenate(list(by_factors))[rows, np.searchsorted(factorised.candidates, people)],
        "LDA": (features.topics_of(split.questions)[rows] * features.interests(past)[people]).sum(axis=1),
        "fm, with non-answerers": _with_non_answerers(features, split, rows, people, settings),
    }
    for size in SIZES:
        for method, values in scores.items() if size <= columns.shape[1] else ():
            rank = ranks(values.reshape(columns.shape)[:, :size])[:, 0]
            metrics = {"MRR": 1 / rank, f"S@{SUCCESS_WITHIN}": rank <= SUCCESS_WITHIN}
            results.add(f"{size} candidates", method, metrics, targets["question"].to_numpy())


def _candidate_sets(split: Split, targets: pl.DataFrame, pool: Array) -> Array:
    """Targets × places in `pool`: the best answerer, then others at random, never the asker."""
    lots = split.without_askers(np.random.default_rng(0).random((len(split.asked), len(pool))), pool)
    lots = lots[targets["row"].to_numpy()]
    lots[np.arange(targets.height), targets["column"].to_numpy()] = np.inf
    return np.argsort(-lots, axis=1)[:, : min(max(SIZES), len(pool) - 1)]


def _support_vectors(earlier: Sparse, accepted: Array, later: Sparse) -> Array:
    if len(np.unique(accepted)) < 2:
        return np.zeros(later.shape[0])
    return LinearSVC(dual=False).fit(earlier, accepted).decision_function(later)


def _with_non_answerers(features: Features, split: Split, rows: Array, people: Array, settings: FmSettings) -> Array:
    """Other examples give other bins, so this has features of its own."""
    past = split.past
    own, variant = Features(past.whole, dict(features.state)), replace(settings, non_answerers=NON_ANSWERERS)
    machine = fit_machine(own, *training_set(past, own, variant), variant)
    return machine.predict(own.side_by_side(own.of_new_pairs(split.questions, rows, people, past), variant.blocks))
