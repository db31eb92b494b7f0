"""The paper's protocol for peer models, on rolling time splits.

Each model is fitted on the past of a cut, and its lists are compared with the pairs that first met after it:
IC counts the people whom the asker then wrote to first, and RC the pairs in which both wrote.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Positions, ratio, row_counts
from reciproca.engine.eligibility import NOBODY, Ranking
from reciproca.engine.evaluation.intervals import bootstrap
from reciproca.engine.model import State
from reciproca.engine.peers.contract import PeerModel
from reciproca.engine.peers.rules import rules_of_record
from reciproca.engine.peers.splits import Split, rolling_splits
from reciproca.engine.peers.spread import STARS, spread
from reciproca.engine.snapshot import Snapshot
from reciproca.errors import InputError
from reciproca.progress import Progress

Entrant = tuple[type[PeerModel[Any]], Any]
"""A model and its settings."""

# Someone who had met fewer people before the cut is a newcomer.
ESTABLISHED_AFTER = 3
MOST_JUDGED_PER_CUT = 2000

_LABELS = ["model", "variant", "group", "k"]


@dataclass(frozen=True)
class Protocol:
    ks: Sequence[int] = (5, 10, 20)
    splits: int = 3
    window: float = 0.1
    """The share of all initial contacts between one cut and the next."""
    variants: bool = True
    """Also sweep α and s, and leave out each group of the learned model's signals."""
    spread: bool = False
    """Make lists for everyone, with and without the load limit, so that exposure is the whole community's."""
    service_users: bool = False
    """The paper's choice: only people who sent more than 5 initial contacts both before and after the cut."""


def evaluate_peers(
    snapshot: Snapshot, entrants: Sequence[Entrant], protocol: Protocol, progress: Progress
) -> pl.DataFrame:
    """model, variant, group, k, metric, value, low, high, people: means over people, with 95% intervals."""
    by_person, by_cut = [], []
    for split in progress(rolling_splits(snapshot, protocol.splits, protocol.window), "Cuts", protocol.splits):
        people = _judged(split, protocol)
        if len(people) == 0:
            continue
        is_new = row_counts(split.past.network.in_touch)[people] < ESTABLISHED_AFTER
        who = {"person": snapshot.locate(split.past)[people], "group": np.where(is_new, "newcomers", "established")}
        asked = np.arange(split.past.size, dtype=np.int32) if protocol.spread else people
        rows = np.searchsorted(asked, people)
        for name, variant, lists in _lists(_fitted(split.past, entrants, progress), asked, protocol):
            label = {"model": name, "variant": variant, "k": lists.people.shape[1]}
            judged = Ranking(lists.people[rows], lists.scores[rows])
            by_person.append(pl.DataFrame({**label, **who, **_accuracy(split, people, judged)}))
            by_cut.append({**label, "group": "all", **_exposure(lists, split.past.size)})
    if not by_person:
        raise InputError(
            "There is too little dated history to evaluate: nobody known before a cut met anyone else known after "
            "it. Import contacts with a `time`, or papers with a `year`."
        )
    exposure = pl.DataFrame(by_cut).group_by(_LABELS, maintain_order=True).mean()
    summaries = [_summarised(pl.concat(by_person)), exposure.unpivot(index=_LABELS, variable_name="metric")]
    return pl.concat(summaries, how="diagonal_relaxed")


def _judged(split: Split, protocol: Protocol) -> Positions:
    if protocol.service_users:
        chosen = (row_counts(split.past.network.initial_contacts) > 5) & (row_counts(split.initial) > 5)
    else:
        chosen = row_counts(split.initial) + row_counts(split.reciprocal) > 0
    return split.sample(chosen, MOST_JUDGED_PER_CUT)


def _fitted(past: Snapshot, entrants: Sequence[Entrant], progress: Progress) -> Iterator[PeerModel[Any]]:
    learned: dict[object, State] = {}
    for model, settings in progress(entrants, "Models"):
        lesson = (model.learn.__qualname__, model.fit_settings(settings))  # msbpr and crbpr share theirs
        if lesson not in learned:
            learned[lesson] = model.learn(past, settings, progress)
        yield model(past, settings, learned[lesson])


def _lists(
    models: Iterator[PeerModel[Any]], people: Positions, protocol: Protocol
) -> Iterator[tuple[str, str, Ranking]]:
    for model in models:
        rules = rules_of_record(model.snapshot)
        for variant, ranker in [("", model), *(model.variants() if protocol.variants else ())]:
            longest = ranker.rank(people, max(protocol.ks), rules)
            for k in protocol.ks:
                yield model.name, variant, Ranking(longest.people[:, :k], longest.scores[:, :k])
        for k in protocol.ks if protocol.spread else ():
            rows, lists = spread(model, people, k, rules), Ranking.empty(len(people), k)
            cells = rows["person"].to_numpy(), rows["rank"].to_numpy() - 1
            lists.people[cells], lists.scores[cells] = rows["peer"], rows["score"]
            yield model.name, "spread", lists


def _accuracy(split: Split, people: Positions, lists: Ranking) -> dict[str, Array]:
    """By person. Recall and F1 are NaN for someone who had nothing of that kind to find."""
    metrics, k = {}, lists.people.shape[1]
    for kind, truth in (("ic", split.initial), ("rc", split.reciprocal)):
        found, possible = split.hits(truth, people, lists.people).sum(axis=1), row_counts(truth)[people]
        metrics[f"{kind}_precision"] = found / k
        metrics[f"{kind}_recall"] = np.where(possible > 0, ratio(found, possible), np.nan)
        metrics[f"{kind}_f1"] = np.where(possible > 0, 2 * found / (k + possible), np.nan)
    hits = split.hits(split.reciprocal, people, lists.people)
    # Models score on different scales, so a list's predictions are its scores as shares of the best one.
    predicted, listed = ratio(lists.scores, lists.scores[:, :1]), lists.people != NOBODY
    metrics["mae"] = ratio((np.abs(predicted - hits) * listed).sum(axis=1), listed.sum(axis=1))
    metrics["success_rate"] = hits.any(axis=1)
    return {name: values.astype(np.float64) for name, values in metrics.items()}


def _exposure(lists: Ranking, size: int) -> dict[str, float]:
    """How evenly the places on all the lists are shared out."""
    places = np.sort(np.bincount(lists.people[lists.people != NOBODY], minlength=size))
    shares = places / max(places.sum(), 1)
    return {
        "coverage": float((places > 0).mean()),
        "gini": float((2 * np.arange(size) + 1 - size) @ shares / size),
        "stars_share": float(shares[-math.ceil(STARS * size) :].sum()),
    }


def _summarised(measured: pl.DataFrame) -> pl.DataFrame:
    both = pl.concat([measured.with_columns(group=pl.lit("all")), measured.sort("group", maintain_order=True)])
    values = both.unpivot(index=[*_LABELS, "person"], variable_name="metric").drop_nans("value")
    rows = [
        (*key, *bootstrap(part["value"], part["person"]), part["person"].n_unique())
        for key, part in values.group_by(*_LABELS, "metric", maintain_order=True)
    ]
    return pl.DataFrame(rows, schema=[*_LABELS, "metric", "value", "low", "high", "people"], orient="row")
