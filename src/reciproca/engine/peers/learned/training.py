"""Examples from the community's own past: at earlier cuts, which shortlisted people did each person come to meet?"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from reciproca.engine.arrays import Scores, row_counts
from reciproca.engine.eligibility import NOBODY
from reciproca.engine.peers.learned.evidence import Evidence
from reciproca.engine.peers.learned.reading import Reading
from reciproca.engine.peers.learned.scorer import Scorer
from reciproca.engine.peers.learned.signals import SIGNALS
from reciproca.engine.peers.learned.weighing import Weighing
from reciproca.engine.peers.rules import is_newcomer, rules_of_record
from reciproca.engine.peers.splits import Split
from reciproca.engine.ranker import Examples, learn_weights, prior_weights
from reciproca.engine.snapshot import Snapshot
from reciproca.engine.threads import THREADS, one_blas_thread
from reciproca.progress import Progress

# Cuts and windows, in shares of all initial contacts. A small history needs every cut, and a large one the first three.
CUTS = (0.92, 0.8, 0.7, 0.96, 0.88, 0.84, 0.75, 0.65, 0.6)
WINDOW = 0.12
LEAST_DATED_SHARE = 0.25  # with fewer, the dated ones would seem to be the only people alive
CONTACTS_STUDIED = 300_000
# Windows overlap, so more cuts than this repeat the same meetings, and each counts for less.
DISTINCT_CUTS = 4

# Each cut that is being studied holds evidence of its own, about 300 bytes a message.
MESSAGES_AT_ONCE = 8_000_000

PEOPLE_PER_CUT = 2000
PEOPLE_FOR_SCALE = 300
SLOTS_KEPT = 48
MOST_WEIGHT_PER_PERSON = 6


class Lesson(NamedTuple):
    """The examples of one cut. Its evidence may lack signals that later evidence has."""

    signals: dict[str, Scores]
    offsets: Scores
    relevance: Scores


def study(
    snapshot: Snapshot, reading: Reading | None, length: int, progress: Progress
) -> tuple[Evidence, list[Lesson]]:
    """The evidence as of now, and the lessons of the past."""
    windows = training_windows(snapshot)
    history, dated = snapshot, bool(windows)
    if not dated:
        history, windows = with_some_held_back(snapshot), [(0.0, np.inf)]
    at_once = int(np.clip(MESSAGES_AT_ONCE // (snapshot.network.messages.height + snapshot.size), 1, THREADS))
    with one_blas_thread, ThreadPoolExecutor(at_once) as pool:
        found = pool.map(lambda window: lesson_at(history, reading, window, length, dated=dated), windows)
        now = pool.submit(Evidence.of, snapshot, reading, dated=dated)  # last, as it alone stays in memory
        lessons = [lesson for lesson in progress(found, "Learning from the past", len(windows)) if lesson]
        return now.result(), lessons


def weights_from(lessons: list[Lesson], names: list[str]) -> pl.DataFrame:
    """signal, weight"""

    def examples(lesson: Lesson) -> Examples:
        table = np.stack([lesson.signals.get(name, np.zeros_like(lesson.offsets)) for name in names])
        return Examples(
            np.moveaxis(table, 0, -1), lesson.offsets, lesson.relevance * min(1, DISTINCT_CUTS / len(lessons))
        )

    signals = [SIGNALS[name] for name in names]
    weights = prior_weights(signals)
    if lessons:
        with one_blas_thread:  # so that the weights do not depend on the number of cores
            weights = learn_weights(Examples.joined([examples(lesson) for lesson in lessons]), signals)
    return pl.DataFrame({"signal": names, "weight": weights})


def scale_of_scores(snapshot: Snapshot, evidence: Evidence, weights: pl.DataFrame) -> Scores:
    """The mean and spread of logits on some shortlists, so that a fit can be told on a scale from 0 to 1."""
    people = Split.sample(np.ones(snapshot.size, dtype=bool), PEOPLE_FOR_SCALE)
    measured = Scorer(evidence).measure(people, rules_of_record(snapshot), 100)
    logits = Weighing(evidence, weights).logits(measured)[measured.candidates != NOBODY]
    return np.array([logits.mean(), logits.std() + 0.1] if len(logits) else [0, 1], dtype=np.float32)


def training_windows(snapshot: Snapshot) -> list[tuple[float, float]]:
    """(cut, end) pairs. There are none unless enough contacts were made at different times."""
    times = snapshot.network.first_messages["time"].drop_nulls().sort()
    if times.len() <= LEAST_DATED_SHARE * snapshot.network.first_messages.height:
        return []
    windows: dict[float, float] = {}
    for share in CUTS:
        cut, last = times[int(share * times.len())], int((share + WINDOW) * times.len())
        if cut > times[0]:
            windows.setdefault(cut, max(times[last], np.nextafter(cut, np.inf)) if last < times.len() else np.inf)
    return list(windows.items())[: max(3, CONTACTS_STUDIED // times.len())]


def with_some_held_back(snapshot: Snapshot) -> Snapshot:
    """For a history without dates: a tenth of the pairs and papers, picked by chance, get the time 0, and others -1."""

    def held_back(key: pl.Expr) -> pl.Expr:
        return (key.cast(pl.UInt64) * 2654435761 % 2**32 < 2**32 / 10).cast(pl.Float64) - 1

    ends = ("sender", "recipient")
    pair = pl.min_horizontal(ends).cast(pl.UInt64) * 40503 + pl.max_horizontal(ends).cast(pl.UInt64)
    papers = snapshot.papers.with_columns(time=held_back(pl.int_range(pl.len())))
    return replace(
        snapshot,
        contacts=snapshot.contacts.with_columns(time=held_back(pair)),
        papers=papers,
        affiliations=snapshot.affiliations.with_columns(time=pl.lit(papers["time"]).gather(pl.col("paper"))),
    )


def lesson_at(
    snapshot: Snapshot, reading: Reading | None, window: tuple[float, float], length: int, *, dated: bool
) -> Lesson | None:
    split = Split.at(snapshot, *window)
    # Where nobody ever answers, as in a log of one-way ratings, being written to is all there is to predict.
    met = split.reciprocal if split.reciprocal.nnz else split.initial
    people = split.sample((row_counts(met) > 0) & ~is_newcomer(split.past), PEOPLE_PER_CUT)
    if len(people) == 0:
        return None
    scorer = Scorer(Evidence.of(split.past, reading and reading.of_past(snapshot, split.past), dated=dated))
    measured = scorer.measure(people, rules_of_record(split.past), length)
    hits, filled = split.hits(met, people, measured.candidates), measured.candidates != NOBODY
    # Keep every hit, and a sample of the rest that stands for all of them.
    slots = np.argsort(np.random.default_rng(0).random(hits.shape) - 2 * hits + 2 * ~filled, axis=1)[:, :SLOTS_KEPT]
    kept_hits, kept_filled = (np.take_along_axis(mask, slots, axis=1) for mask in (hits, filled))
    stands_for = (filled & ~hits).sum(axis=1).clip(1) / (kept_filled & ~kept_hits).sum(axis=1).clip(1)
    offsets = np.where(kept_filled, np.log(stands_for)[:, None] * ~kept_hits, -np.inf)
    relevance = kept_hits * np.minimum(1, MOST_WEIGHT_PER_PERSON / kept_hits.sum(axis=1, keepdims=True).clip(1))
    useful = kept_hits.any(axis=1)
    signals = {name: values[useful] for name, values in scorer.signals(measured.at(slots)).items()}
    return Lesson(signals, offsets[useful].astype(np.float32), relevance[useful].astype(np.float32))
