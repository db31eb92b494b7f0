"""How well the expertise shown in an answer is predicted: cross-validation within each question."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np
import polars as pl
import scipy.sparse as sp

from reciproca.engine.arrays import Array, incidence, summed, transposed
from reciproca.engine.evaluation.studies.results import Results, errors
from reciproca.engine.experts.contract import answer_texts, question_texts
from reciproca.engine.experts.published.history import PAIR, History
from reciproca.engine.experts.published.links import answerer_to_asker, pagerank
from reciproca.engine.experts.published.machine import Machine
from reciproca.engine.experts.published.svdpp import PLAIN_FACTORISATION, SvdppSettings, expertise, predictor
from reciproca.engine.text import learn_vocabulary
from reciproca.engine.topics import learn_topics, topic_mixtures
from reciproca.errors import InputError
from reciproca.progress import Progress

MOST_FOLDS = 100
LDA_TOPICS = 200
FEWEST_ANSWERS = (2, 4, 8)

# From the rows of `expertise` to learn from, and those held out, to a number for each of the latter.
Method = Callable[[pl.DataFrame, pl.DataFrame], Array]


def evaluate_expertise(history: History, settings: SvdppSettings, folds: int, progress: Progress) -> pl.DataFrame:
    rated, results = expertise(history), Results()
    predictors: dict[str, Method] = {
        "svdpp": factorisation(history, settings),
        "person's mean": _persons_mean,
        "site's mean": lambda known, hidden: np.full(hidden.height, known["expertise"].mean()),
        "matrix factorisation": factorisation(history, PLAIN_FACTORISATION),
        "factorization machine": partial(_machine, history),
    }
    add_errors(results, "prediction", rated, predictors, folds, progress)
    # Predictions from different folds do not compare: without its best answer, a question looks worse.
    fold = deal(rated, folds, together=2)
    rankers: dict[str, Method] = {
        "svdpp": predictors["svdpp"],
        "PageRank": partial(_pagerank, history),
        "LDA": _topic_match(history, progress),
    }
    for name, predicted in _out_of_fold(rated, rankers, fold, progress):
        agreements = spearman(rated.with_columns(fold=fold, predicted=predicted))
        for fewest in FEWEST_ANSWERS:
            some = agreements.filter(pl.col("answers") >= fewest)
            metrics = {"Spearman": some["spearman"].to_numpy()}
            results.add(f"ranking, {fewest}+ answers", name, metrics, some["question"].to_numpy())
    return results.table()


def add_errors(
    results: Results,
    experiment: str,
    rated: pl.DataFrame,
    methods: Mapping[str, Method],
    folds: int,
    progress: Progress,
) -> None:
    for name, predicted in _out_of_fold(rated, methods, deal(rated, folds), progress):
        results.add(experiment, name, errors(predicted, rated["expertise"].to_numpy()), rated["question"].to_numpy())


def deal(rated: pl.DataFrame, folds: int, together: int = 1) -> Array:
    """A fold for each answer. A question's answers go round the folds, at least `together` to each that gets any."""
    if not 2 <= folds <= MOST_FOLDS:
        raise InputError(f"The number of folds must be from 2 to {MOST_FOLDS}.")
    if rated.height < folds * together:
        raise InputError(f"{rated.height} answers are too few for {folds} folds. Import more, or use fewer folds.")
    shuffled = rated.with_columns(lot=np.random.default_rng(0).permutation(rated.height))
    hands = (pl.len().over("question") // together).clip(1)
    hand = (pl.col("lot").rank("ordinal").over("question") - 1) % hands
    # Hands are numbered through all questions, so that the folds come out even.
    numbered = pl.struct("question", hand.alias("hand")).rank("dense")
    return shuffled.select(numbered % folds).to_series().to_numpy()


def spearman(answers: pl.DataFrame) -> pl.DataFrame:
    """question, answers, spearman: over the answers held out together, where their votes differ.

    A method that gives them all one number has 0.
    """
    agreement = pl.corr("votes", "predicted", method="spearman").fill_nan(0)
    hands = answers.with_columns(answers=pl.len().over("question")).group_by("question", "answers", "fold")
    telling = hands.agg(spearman=agreement, differ=pl.col("votes").n_unique() > 1).filter("differ")
    return telling.group_by("question", "answers").agg(pl.col("spearman").mean()).sort("question")


def factorisation(history: History, settings: SvdppSettings) -> Method:
    return lambda known, hidden: predictor(known, history.whole, settings).predict(*_columns(hidden))


def _out_of_fold(
    rated: pl.DataFrame, methods: Mapping[str, Method], folds: Array, progress: Progress
) -> Iterator[tuple[str, Array]]:
    for name, method in methods.items():
        predicted = np.zeros(rated.height)
        for fold in progress(np.unique(folds), f"Testing {name}", len(np.unique(folds))):
            predicted[folds == fold] = method(rated.filter(folds != fold), rated.filter(folds == fold))
        yield name, predicted


def _columns(rated: pl.DataFrame) -> tuple[Array, Array]:
    return rated["person"].to_numpy(), rated["question"].to_numpy()


def _persons_mean(known: pl.DataFrame, hidden: pl.DataFrame) -> Array:
    means = known.group_by("person").agg(mean=pl.col("expertise").mean())
    found = hidden.join(means, on="person", how="left", maintain_order="left")
    return found["mean"].fill_null(known["expertise"].mean()).to_numpy()


def _machine(history: History, known: pl.DataFrame, hidden: pl.DataFrame) -> Array:
    """On the two ids alone, with the paper's 30 factors and 30 epochs."""

    def ids(rated: pl.DataFrame) -> sp.csr_array:
        people, questions = _columns(rated)
        shape = (rated.height, history.whole.size + history.whole.questions.height)
        return incidence(np.tile(np.arange(rated.height), 2), np.r_[people, history.whole.size + questions], shape)

    return Machine.fit(ids(known), known["expertise"].to_numpy(), 30, 0.05, 0.005, 30).predict(ids(hidden))


def _pagerank(history: History, known: pl.DataFrame, hidden: pl.DataFrame) -> Array:
    """From askers to answerers."""
    links = answerer_to_asker(history.answers.join(known, on=PAIR, how="semi"), history.whole.size)
    return pagerank(transposed(links))[hidden["person"].to_numpy()]


def _topic_match(history: History, progress: Progress) -> Method:
    """Σ_z P(z | u) · P(z | q). A question's text takes in its answers, and a person's the questions they answered."""
    snapshot, answers = history.whole, history.answers.with_row_index("reply")
    replies = answer_texts(snapshot.answers[answers["answer"]])
    counts = learn_vocabulary(pl.concat([question_texts(snapshot.questions), replies]))[1]
    asked, replied = counts[: snapshot.questions.height], counts[snapshot.questions.height :]

    def gathered(some: pl.DataFrame, by: str, height: int) -> sp.csr_array:
        return summed(some[by], some["reply"], np.ones(some.height), (height, answers.height))

    threads = asked + gathered(answers, "question", asked.shape[0]) @ replied
    topics = learn_topics(threads, LDA_TOPICS, progress)
    of_questions, exchanges = topic_mixtures(threads, topics), replied + asked[answers["question"].to_numpy()]

    def match(known: pl.DataFrame, hidden: pl.DataFrame) -> Array:
        (people, questions), written = _columns(hidden), answers.join(known, on=PAIR, how="semi")
        distinct, rows = np.unique(people, return_inverse=True)
        of_people = topic_mixtures(gathered(written, "person", snapshot.size)[distinct] @ exchanges, topics)
        return (of_people[rows] * of_questions[questions]).sum(axis=1)

    return match
