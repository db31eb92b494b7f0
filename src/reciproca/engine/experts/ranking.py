"""From any model's scores to lists of people who may be asked."""

from typing import Any

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Positions, incidence
from reciproca.engine.eligibility import NOBODY, Ranking, Rules, best_of
from reciproca.engine.experts.contract import ExpertModel
from reciproca.engine.snapshot import Snapshot
from reciproca.progress import Progress, silent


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


def rank(
    model: ExpertModel[Any],
    questions: pl.DataFrame,
    rules: Rules,
    k: int,
    requests: Positions | None = None,
    progress: Progress = silent,
) -> Ranking:
    """The k best eligible people for each question, or only for the rows in `requests`, with the model's scores."""
    chosen = np.arange(questions.height, dtype=np.int32) if requests is None else requests
    if not (len(chosen) and len(model.candidates)):
        return Ranking.empty(len(chosen), k)

    def ranked(block: Array) -> Ranking:
        scores = model.score(questions[chosen[block]])
        lowest = scores.min(axis=1, keepdims=True, initial=1, where=np.isfinite(scores))
        positive = scores if (lowest > 0).all() else np.where(lowest > 0, scores, scores - lowest + np.float32(1e-30))
        people = best_of(rules, chosen[block], model.candidates, positive, k).people
        found = np.take_along_axis(scores, np.searchsorted(model.candidates, people), axis=1)
        return Ranking(people, np.where(people == NOBODY, 0, found).astype(np.float32))

    return Ranking.stacked(list(model.in_batches(ranked, len(chosen), "Routing", progress)))


def places_in(ordered: Array, wanted: Array) -> Positions:
    """Where each wanted value stands in an ascending array, or `NOBODY`."""
    places = np.searchsorted(ordered, wanted)
    found = np.append(ordered.astype(np.int64), -2)[places] == wanted
    return np.where(found, places, NOBODY).astype(np.int32)


def rows_in(whole: pl.DataFrame, part: pl.DataFrame) -> Positions:
    """For each row of `part`, the row of `whole` with its id, or -1."""
    rows = part.select("id").join(whole.select("id").with_row_index("row"), on="id", how="left", maintain_order="left")
    return rows["row"].cast(pl.Int32).fill_null(-1).to_numpy()
