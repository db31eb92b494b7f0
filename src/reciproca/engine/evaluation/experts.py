"""How well models find the people who went on to answer, on rolling time splits."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, places_in
from reciproca.engine.evaluation.intervals import bootstrap
from reciproca.engine.experts.contract import ExpertModel, as_questions
from reciproca.engine.experts.training import Lesson, lesson_at
from reciproca.engine.snapshot import Snapshot
from reciproca.errors import InputError
from reciproca.progress import Progress, silent

MOST_SPLITS = 9
DEEPEST_RANK = 50
LIST_LENGTHS = (20, 50)
SET_SIZES = (5, 10, 20, 30, 40, 50)
HELD_OUT_YEARS = 2
MOST_HELD_OUT_PAPERS = 5000
MOST_QUESTIONS_PER_SPLIT = 3000


def evaluate_experts(
    snapshot: Snapshot, models: Sequence[tuple[type[ExpertModel[Any]], Any]], splits: int, progress: Progress = silent
) -> pl.DataFrame:
    """model, among, metric, value, low, high, questions. `models` pairs each model with its settings."""
    if not 1 <= splits <= MOST_SPLITS:
        raise InputError(f"The number of splits must be from 1 to {MOST_SPLITS}.")
    measured: dict[tuple[str, str, str], list[Array]] = {}
    for lesson in progress(_lessons(snapshot, splits), "Evaluating"):
        for model, settings in models:
            ranks = answerer_ranks(model.fit(lesson.past, settings, progress), lesson)
            for (among, metric), values in measures(ranks).items():
                measured.setdefault((model.name, among, metric), []).append(values)
    pooled = {key: np.concatenate(parts) for key, parts in measured.items()}
    rows = [(*key, *bootstrap(values), len(values)) for key, values in pooled.items() if len(values)]
    if not rows:
        raise InputError(
            "There is nothing to evaluate on. It takes dated questions that someone with earlier answers went on "
            f"to answer, or papers from more than {HELD_OUT_YEARS} years."
        )
    return pl.DataFrame(rows, ["model", "among", "metric", "value", "low", "high", "questions"], orient="row")


def answerer_ranks(model: ExpertModel[Any], lesson: Lesson) -> pl.DataFrame:
    """The lesson's answers, with each person's rank and how many others were ranked. Ties go by row, as in lists."""
    request, people = lesson.answers["request"].to_numpy(), model.candidates
    place = places_in(people, lesson.answers["person"].to_numpy())
    askers = lesson.questions["person"].fill_null(-1).to_numpy()
    ranks = np.full(len(request), np.inf)

    def rank_block(rows: Array) -> None:
        scores = np.where(askers[rows, None] == people, -np.inf, model.score(lesson.questions[rows]))
        for pair in np.flatnonzero(np.isin(request, rows) & (place >= 0)):
            row, column = scores[request[pair] - rows[0]], place[pair]
            if np.isfinite(row[column]):
                ranks[pair] = 1 + (row[:column] >= row[column]).sum() + (row[column:] > row[column]).sum()

    list(model.in_batches(rank_block, lesson.questions.height))
    known = lesson.known
    return lesson.answers.with_columns(rank=ranks, others=len(known) - 1 - np.isin(askers, known)[request])


def measures(ranks: pl.DataFrame) -> Mapping[tuple[str, str], Array]:
    """By set of candidates and metric, one value for each question.

    MRR, Hit@5 and P@1 look for the accepted answerer. Recall, precision and MAP look for all who answered.
    """
    best = ranks.filter("accepted").group_by("request").agg(pl.col("rank", "others").min()).sort("request")
    rank, others = best["rank"].to_numpy(), best["others"].to_numpy()
    found = {("everyone", name): values for name, values in _of_one_person(rank).items()}
    in_order = ranks.sort("request", "rank").with_columns(found=pl.int_range(1, pl.len() + 1).over("request"))
    for length in LIST_LENGTHS:
        hit = pl.col("rank") <= length
        lists = in_order.group_by("request", maintain_order=True).agg(
            recall=hit.mean(),
            precision=hit.sum() / length,
            MAP=(hit * pl.col("found") / pl.col("rank")).sum() / pl.len().clip(upper_bound=length),
        )
        found |= {("everyone", f"{name}@{length}"): lists[name].to_numpy() for name in lists.columns[1:]}
    for chances in _places_in_sets(np.minimum(rank - 1, others), others):
        size = chances.shape[1]
        by_place = _of_one_person(np.arange(size) + 1.0)
        found |= {(f"sets of {size}", name): chances @ values for name, values in by_place.items()}
    return found


def _places_in_sets(ahead: Array, others: Array) -> Iterator[Array]:
    """For each of `SET_SIZES`, questions × places: the chance of each place among others who are drawn at random.

    It is exact, so no draw adds noise. SciPy's `hypergeom` gives the same, but takes minutes on a large site.
    """
    chances = np.ones((len(ahead), 1))
    for drawn in range(max(SET_SIZES) - 1):
        is_ahead = (ahead[:, None] - np.arange(drawn + 1)).clip(0) / np.maximum(others - drawn, 1)[:, None]
        overtaken = chances * is_ahead * (drawn < others)[:, None]
        chances = np.pad(chances - overtaken, ((0, 0), (0, 1))) + np.pad(overtaken, ((0, 0), (1, 0)))
        if chances.shape[1] in SET_SIZES:
            yield chances


def _of_one_person(rank: Array) -> dict[str, Array]:
    return {"MRR": (rank <= DEEPEST_RANK) / rank, "Hit@5": (rank <= 5) * 1.0, "P@1": (rank == 1) * 1.0}


def _lessons(snapshot: Snapshot, splits: int) -> Iterator[Lesson]:
    if snapshot.answers.is_empty():
        yield from _held_out_papers(snapshot)
        return
    for tenth in range(10 - splits, 10):
        if lesson := lesson_at(snapshot, tenth / 10, 0.1, most=MOST_QUESTIONS_PER_SPLIT):
            # Where answers are never accepted, anyone who answered is right.
            everyone = lesson.answers.with_columns(accepted=True)
            yield lesson if snapshot.answers["accepted"].any() else lesson._replace(answers=everyone)


def _held_out_papers(snapshot: Snapshot) -> Iterator[Lesson]:
    """The abstracts of the last years as questions, and their authors as the right people."""
    papers = snapshot.papers.with_row_index("paper").cast({"paper": pl.Int32})
    late = papers.filter(pl.col("year") > pl.col("year").max() - HELD_OUT_YEARS)
    if late.is_empty():
        return
    past = snapshot.before(late.select(pl.col("time").min()).item())
    authors = snapshot.authorships.select("paper", person=past.locate(snapshot)[snapshot.authorships["person"]])
    authors = authors.filter(pl.col("person").is_in(past.authorships["person"].implode()))
    late = late.join(authors, on="paper", how="semi", maintain_order="left")
    late = late.gather_every(1 + late.height // MOST_HELD_OUT_PAPERS).with_row_index("request")
    questions = as_questions(late["abstract"].fill_null(late["title"]))
    if late.height:
        yield Lesson(past, questions, late.join(authors, on="paper").select("request", "person", accepted=True))
