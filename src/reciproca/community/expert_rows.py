"""Experts as rows for people to read: names, the site's own ids, reasons and links."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from reciproca.community.batches import ROWS_PER_BATCH
from reciproca.community.sites import Site
from reciproca.engine.arrays import Positions
from reciproca.engine.snapshot import Snapshot
from reciproca.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from reciproca.engine.eligibility import Ranking
    from reciproca.engine.experts.contract import Evidence, ExpertModel
    from reciproca.engine.experts.ranking import ExpertCrew

_HOST = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)*\.(com|net|org|edu)")
_FIELD = re.compile(r"\{(answer|question)\}")
_NO_TEXTS = pl.lit([], pl.List(pl.String))


def link_pattern(place: Site, given: str | None) -> str:
    """Stack Exchange's short link, on the site's host if it is named after that."""
    if given is None:
        return f"https://{place.name}/a/{{answer}}" if _HOST.fullmatch(place.name) else "/a/{answer}"
    if not _FIELD.search(given):
        raise InputError("A link needs {answer} or {question}, as in https://ask.example.org/a/{answer}.")
    return given


def expert_batches(
    place: Site, crew: "ExpertCrew", questions: pl.DataFrame, ranking: "Ranking", link: str
) -> Iterator[pl.DataFrame]:
    from reciproca.engine.eligibility import Ranking
    from reciproca.engine.experts.ranking import evidence_by

    start, found = 0, []
    for span, why in evidence_by(crew, questions, ranking.people):
        found.append(why)
        if span.stop == questions.height or ranking.people[start : span.stop].size >= ROWS_PER_BATCH:
            lists = Ranking(ranking.people[start : span.stop], ranking.scores[start : span.stop])
            yield expert_rows(place, crew.model, questions[start : span.stop], lists, found, link)
            start, found = span.stop, []


def expert_rows(
    place: Site,
    model: "ExpertModel[Any]",
    questions: pl.DataFrame,
    ranking: "Ranking",
    evidence: "list[Evidence | None]",
    link: str,
) -> pl.DataFrame:
    request, slot = np.nonzero(ranking.people >= 0)
    people, names = ranking.people[request, slot], place.view.snapshot.people
    rows = pl.DataFrame(
        {
            "question_id": questions["id"].gather(request),
            "rank": slot + 1,
            "expert_id": names["id"].gather(people),
            "expert": names["name"].gather(people),
            "score": ranking.scores[request, slot],
            "user_id": place.user_ids().gather(people),
            "question": questions["title"].gather(request),
        }
    )
    found = [why for why in evidence if why is not None]
    if not found:
        return rows.with_columns(reason=pl.lit(None, pl.String), evidence=_NO_TEXTS, links=_NO_TEXTS)
    answers, papers = np.concatenate([why.answers for why in found]), np.concatenate([why.papers for why in found])
    reasons = pl.Series("reason", [reason for why in found for reason in why.reasons])
    return rows.hstack([reasons, *_works(model.snapshot, answers, papers, place, link)])


def tag_records(place: Site, person: int | None, tag: str | None) -> pl.DataFrame:
    """People rank within a tag by accepted answers, then by votes, then by answers."""
    snapshot = place.view.snapshot
    answers = snapshot.answers.filter(site=place.name).drop_nulls(["person", "question"])
    tagged = answers.select("person", "accepted", "score", tag=snapshot.questions["tags"].gather(answers["question"]))
    tagged = tagged.explode("tag").drop_nulls("tag")
    if tagged.is_empty():
        raise NotFoundError("No answered question has tags. Ask about a subject instead, with --on TEXT.")
    wanted = tagged.filter(person=person)["tag"] if tag is None else pl.Series([tag])
    records = (
        tagged.filter(pl.col("tag").is_in(wanted.implode()))
        .group_by("tag", "person")
        .agg(answers=pl.len(), accepted=pl.col("accepted").sum(), votes=pl.col("score").sum())
        .with_columns(
            rank=pl.struct("accepted", "votes", "answers").rank("min", descending=True).over("tag"),
            of=pl.len().over("tag"),
        )
    )
    if person is None:
        records = records.filter(~snapshot.people["opted_out"].gather(records["person"])).sort("rank", "person")
    else:
        records = records.filter(person=person).sort("answers", "votes", "tag", descending=[True, True, False])
    who = snapshot.people.select(expert_id="id", expert="name", user_id=place.user_ids())[records["person"]]
    return who.hstack(records.drop("person"))


def _works(snapshot: Snapshot, answers: Positions, papers: Positions, place: Site, link: str) -> pl.DataFrame:
    """evidence and links: lists of equal length, with an empty text where a work has no title or no address."""
    row, column = np.nonzero(answers >= 0)
    chosen = snapshot.answers[["id", "question"]][answers[row, column]]
    asked = snapshot.questions[["id", "title"]][chosen["question"]]
    ids = {"answer": chosen["id"], "question": asked["id"]}
    parts = [
        pl.lit(ids[part]).str.strip_prefix(f"{place.name}:") if i % 2 else pl.lit(part)
        for i, part in enumerate(_FIELD.split(link))
    ]
    works = [pl.LazyFrame({"row": row, "evidence": asked["title"]}).with_columns(links=pl.concat_str(parts))]
    row, column = np.nonzero(papers >= 0)
    if len(row):
        written = snapshot.papers[["title", "doi"]][papers[row, column]].lazy()
        works.append(written.select(row=row, evidence="title", links="https://doi.org/" + pl.col("doi")))
    lists = pl.concat(works).fill_null("").group_by("row").agg("evidence", "links")
    rows = pl.LazyFrame({"row": np.arange(len(answers))}).join(lists, "row", "left", maintain_order="left")
    return rows.select(pl.col("evidence", "links").fill_null(_NO_TEXTS)).collect(engine="in-memory")
