"""Reviewers for submissions: their conflicts, their reasons, and which papers are left short."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from reciproca.community.assignment import Assignment, named, notes_on, shortfalls
from reciproca.community.conflicts import Conflicts
from reciproca.community.database import View
from reciproca.community.participants import Participants
from reciproca.engine.arrays import Array, Positions, row_counts
from reciproca.engine.experts.literature import Literature
from reciproca.engine.experts.wording import TextSettings
from reciproca.engine.experts.works import NO_WORK
from reciproca.engine.matching.papers import Bars, Expertise, assign
from reciproca.engine.snapshot import Snapshot
from reciproca.errors import InputError
from reciproca.loaders.rosters import Table, read_conflicts, read_submissions
from reciproca.progress import Progress

MOST_PAIRS = 1_000_000_000


@dataclass(frozen=True)
class Terms:
    per_paper: int
    max_load: int
    coauthor_years: int
    allow_same_institution: bool
    fair: bool


def assign_reviewers(
    view: View,
    pool: Participants,
    submissions: Table,
    conflicts: Table | None,
    terms: Terms,
    encoding: str | None,
    progress: Progress,
) -> Assignment:
    papers, snapshot = read_submissions(submissions, encoding), pool.snapshot
    declared = None if conflicts is None else read_conflicts(conflicts, encoding)
    _check_size(papers.height, pool, snapshot)
    if pool.brings_news:
        model = Literature.fit(snapshot, progress=progress)
    else:
        model = view.fitted(Literature, TextSettings(), progress)
    if not pool.is_listed:
        pool = replace(pool, rows=pool.rows.filter(pl.col("person").is_in(model.candidates)))
    if not pool.rows["person"].is_in(model.candidates).any():
        raise InputError("No reviewer has a paper or stated interests. Import papers, or list reviewers' interests.")
    loads, available = pool.limits(terms.max_load), pool.limits(1) > 0
    reviewers, loads = pool.rows["person"].to_numpy()[available], loads[available]
    if not available.any():
        raise InputError("Every reviewer has opted out or has a capacity of 0. Add reviewers.")
    known = Conflicts(pool, papers, declared)
    bars = known.against(reviewers, terms.coauthor_years, terms.allow_same_institution)
    expertise = Expertise(model, reviewers, papers["text"])
    reviews, bound = assign(expertise.table(bars, progress), papers.height, terms.per_paper, loads, fair=terms.fair)
    reviews = reviews.at(np.lexsort((-reviews.scores, reviews.left)))
    columns = {"paper_id": papers["id"][reviews.left], "title": papers["title"][reviews.left], "score": reviews.scores}
    rows = pl.DataFrame(columns | named(snapshot, "reviewer", reviewers[reviews.right])).select(
        "paper_id",
        "reviewer",
        pl.col("score").cast(pl.Float64).round(6),
        "reviewer_id",
        "title",
        reason=_reason(snapshot, expertise.closest_papers(reviews)),
    )
    groups = {
        "Given nothing, having opted out or a capacity of 0": pool.rows["name"].filter(~available),
        "Given a reviewer who has no known expertise in them": rows.filter(score=0)["paper_id"],
    }
    counts = np.bincount(reviews.left, minlength=papers.height)
    worst = np.bincount(reviews.left, reviews.scores, papers.height).min()
    summary = (
        f"Assigned {rows.height:,} of {papers.height * terms.per_paper:,} reviews, to "
        f"{len(np.unique(reviews.right)):,} of {len(reviewers):,} reviewers, with a total expertise of "
        f"{reviews.total:,.2f}; the worst-served paper has {worst:.3f}."
    )
    short = _short(papers, counts, bars, loads, terms)
    return Assignment(rows, short, summary, pool.notes + known.notes + notes_on(groups), bound)


def _check_size(submissions: int, pool: Participants, snapshot: Snapshot) -> None:
    available = pool.limits(1) > 0
    if not pool.is_listed:
        has_texts = (row_counts(snapshot.wrote) > 0) | snapshot.people["interests"].is_not_null().to_numpy()
        available &= has_texts[pool.rows["person"]]
    if submissions * int(available.sum()) > MOST_PAIRS:
        raise InputError(
            f"{submissions:,} submissions × {available.sum():,} reviewers is more than {MOST_PAIRS:,} pairs. "
            "List the reviewers with --reviewers, or match one track at a time."
        )


def _reason(snapshot: Snapshot, closest: Positions) -> pl.Expr:
    work = snapshot.papers.select("title", "year").select(pl.all().gather(pl.Series(closest).replace(NO_WORK, None)))
    wrote = work.select(pl.format("Wrote “{}”{}", "title", pl.format(" ({})", "year").fill_null(""))).to_series()
    filler = pl.lit("No known expertise in this subject, but has no conflict and has room")
    return pl.when(score=0).then(filler).otherwise(wrote.fill_null("States an interest in this subject"))


def _short(papers: pl.DataFrame, counts: Array, bars: Bars, loads: Array, terms: Terms) -> pl.DataFrame:
    wanted, demand = terms.per_paper, terms.per_paper * papers.height
    remedies = ["Add reviewers", "lower --per-paper"]
    remedies += ["lower --coauthor-years"] * (terms.coauthor_years > 0)
    remedies += ["use --allow-same-institution"] * (not terms.allow_same_institution)
    full = "Every reviewer without a conflict is full. Raise --max-load or a capacity, or add reviewers."
    if loads.sum() < demand:
        # Those who are held below the largest load by a capacity of their own would gain nothing from a higher one.
        free = loads == terms.max_load
        enough = -(-(demand - loads[~free].sum()) // max(free.sum(), 1))
        relax = f"Raise --max-load to {enough} or more" if free.any() else "Raise their capacities"
        full = f"The reviewers can take {loads.sum():,} of the {demand:,} reviews. {relax}, or add reviewers."
    short = np.flatnonzero(counts < wanted)
    advice = [
        f"Reviewers without a conflict: {count} of {len(loads):,}. {', or '.join(remedies)}."
        if count < wanted
        else full
        for count in bars.free(short)
    ]
    ids, titles = papers["id", "title"][short]
    return shortfalls(ids, titles, counts[short], np.full(len(short), wanted), advice)
