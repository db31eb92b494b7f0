"""From any model's scores to lists of people who may be asked."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from reciproca.engine.arrays import Mask, Positions, incidence
from reciproca.engine.crew import Crew
from reciproca.engine.eligibility import NOBODY, Ranking, Rules, best_of
from reciproca.engine.experts.contract import Evidence, ExpertModel
from reciproca.engine.snapshot import Snapshot

ExpertCrew = Crew[ExpertModel[Any]]


def asking_rules(
    snapshot: Snapshot, questions: pl.DataFrame, *, fresh: bool = False, members_only: bool = False
) -> Rules:
    """Never the asker, someone in conflict with them, or someone who opted out.

    With `fresh`, nor anyone who has answered the question or been invited to: `questions` then has `question`,
    its row in the snapshot or null.
    """
    requests = questions.with_row_index("request")
    barred = [requests.select("request", "person")]
    for own, other in (("first", "second"), ("second", "first")) if snapshot.conflicts.height else ():
        barred.append(
            barred[0].join(snapshot.conflicts, left_on="person", right_on=own).select("request", person=other)
        )
    if fresh and questions["question"].null_count() < questions.height:
        involved = pl.concat(rows.select("question", "person") for rows in (snapshot.invitations, snapshot.answers))
        barred.append(requests.select("request", "question").join(involved, on="question").select("request", "person"))
    cells = pl.concat(barred).drop_nulls()
    allowed = ~snapshot.people["opted_out"].to_numpy()
    if members_only:
        allowed &= snapshot.people["member"].fill_null(False).to_numpy()
    return Rules.of(allowed, incidence(cells["request"], cells["person"], (questions.height, snapshot.size)))


def ranked_by(
    crew: ExpertCrew, questions: pl.DataFrame, k: int, requests: Positions | None = None, among: Mask | None = None
) -> Ranking:
    """The k best eligible people for each question, or only for the rows in `requests`, with the model's scores."""
    chosen = np.arange(questions.height, dtype=np.int32) if requests is None else requests
    ranking = Ranking.empty(len(chosen), k)
    if len(chosen) and len(crew.model.candidates):
        asked, spans = questions if requests is None else questions[chosen], spans_for(crew.model, len(chosen))
        parts = crew.map(partial(_ranked, k), [(asked[span], chosen[span]) for span in spans], "Routing", among)
        for part, span in zip(parts, spans, strict=True):
            ranking.people[span], ranking.scores[span] = part
    return ranking


def evidence_by(
    crew: ExpertCrew, questions: pl.DataFrame, people: Positions
) -> Iterator[tuple[slice, Evidence | None]]:
    """Runs of questions, each with the reasons for its `people`."""
    spans = spans_for(crew.model, questions.height)
    found = crew.map(_evidence, [(questions[span], people[span]) for span in spans], "Finding reasons")
    return zip(spans, found, strict=True)


def spans_for(model: ExpertModel[Any], count: int) -> list[slice]:
    size = model.batch_size
    return [slice(start, min(start + size, count)) for start in range(0, max(count, 1), size)]


def _ranked(k: int, model: ExpertModel[Any], rules: Rules, block: tuple[pl.DataFrame, Positions]) -> Ranking:
    questions, requests = block
    scores = model.score(questions)
    lowest = scores.min(axis=1, keepdims=True, initial=1, where=np.isfinite(scores))
    positive = scores if (lowest > 0).all() else np.where(lowest > 0, scores, scores - lowest + np.float32(1e-30))
    people = best_of(rules, requests, model.candidates, positive, k).people
    found = np.take_along_axis(scores, np.searchsorted(model.candidates, people), axis=1)
    return Ranking(people, np.where(people == NOBODY, 0, found).astype(np.float32))


def _evidence(model: ExpertModel[Any], rules: Rules, block: tuple[pl.DataFrame, Positions]) -> Evidence | None:
    questions, people = block
    return model.evidence(questions, people) if (people != NOBODY).any() else None
