"""Pairs of people: their rules, their reasons, and who is left short."""

from typing import Any

import numpy as np
import polars as pl
import scipy.sparse as sp

from reciproca.community.assignment import Assignment, named, shortfalls
from reciproca.community.participants import Participants
from reciproca.engine.arrays import Array, Mask, Positions, Rows, Sparse, binary, incidence
from reciproca.engine.eligibility import Rules
from reciproca.engine.matching.fit import Fit
from reciproca.engine.matching.flow import Edges
from reciproca.engine.matching.people import match, partner_counts
from reciproca.engine.peers.contract import PeerModel
from reciproca.engine.peers.learned.model import Learned
from reciproca.engine.peers.rules import peer_rules
from reciproca.engine.snapshot import Snapshot
from reciproca.loaders.namesakes import Likeness, alike_names
from reciproca.progress import Progress

NO_REASON = "Little is known to link you, but this pair lets the most people meet"


def introduce(
    people: Participants,
    model: PeerModel[Any],
    per_person: int,
    per_mentor: int | None,
    other_institutions: bool,
    progress: Progress,
) -> Assignment:
    assert isinstance(model, Learned)
    snapshot, listed = people.snapshot, people.rows["person"].to_numpy()
    capacity, is_mentor = np.zeros(snapshot.size, np.int64), None
    capacity[listed] = people.limits(per_person)
    if (people.rows["table"] == 1).any():
        mentors = (people.rows["table"] == 0).to_numpy()
        capacity[listed[mentors]] = _mentors_limits(people, mentors, capacity[listed[~mentors]].sum(), per_mentor)
        is_mentor = np.isin(np.arange(snapshot.size), listed[mentors])
    rules = pair_rules(people, capacity > 0, other_institutions)
    fit = Fit(model.having_read(snapshot) if people.brings_news else model, rules, progress)
    pairs, bound = match(fit, capacity, is_mentor)
    pairs = pairs.at(np.argsort(-pairs.scores, kind="stable"))
    rows = pl.DataFrame(
        {**named(snapshot, "first", pairs.left), **named(snapshot, "second", pairs.right), "score": pairs.scores}
    ).select("first", "second", pl.col("score").cast(pl.Float64).round(6), "first_id", "second_id")
    degrees = pairs.degrees(snapshot.size)
    summary = (
        f"Paired {(degrees > 0).sum():,} of {len(listed):,} people, in {rows.height:,} "
        f"{'pair' if rows.height == 1 else 'pairs'} with a total fit of {pairs.total:,.2f}."
    )
    short = _short(people, rules, capacity, degrees, is_mentor, other_institutions)
    return Assignment(rows.with_columns(**_reasons(fit, pairs)), short, summary, people.notes, bound)


def pair_rules(people: Participants, taking_part: Mask, other_institutions: bool) -> Rules:
    """Those for peers, and no pair of a saved round. What bars a namesake bars whoever may be them."""
    snapshot, may_be = people.snapshot, people.may_be
    size, usual, (first, second) = snapshot.size, peer_rules(snapshot), snapshot.pairings["first", "second"]
    alike = _other_spellings(snapshot, np.flatnonzero(taking_part[: people.stored.size]))
    first, second = np.r_[first, alike["person"]], np.r_[second, alike["other"]]
    met = incidence(np.r_[first, second], np.r_[second, first], (size, size))
    barred = may_be @ (_matrix(usual.barred, size)[:size] + met) @ may_be.T
    circles = may_be @ snapshot.network.large_teams
    if other_institutions:
        circles = sp.hstack([circles, *people.workplaces()], format="csr")
    return Rules.of(usual.allowed & taking_part, binary(barred.tocsr()), (circles, circles))


def _other_spellings(snapshot: Snapshot, people: Array) -> pl.DataFrame:
    """person, other. Two spellings of a name fit each other very well, and may well be one person."""
    names = snapshot.people["name"].gather(people)
    bearers = pl.DataFrame({"person": people, "name": names})
    alike = alike_names(names, names).filter(pl.col("likeness") > Likeness.SAME).join(bearers, on="name")
    return alike.join(bearers.select(other="person", name_known="name"), on="name_known").select("person", "other")


def _matrix(rows: Rows, width: int) -> Sparse:
    return sp.csr_array((rows.values, rows.columns.view(np.int32), rows.starts), (len(rows.starts) - 1, width))


def _mentors_limits(people: Participants, mentors: Mask, demand: int, per_mentor: int | None) -> Array:
    """Those who state no capacity share what the others leave."""
    limits = people.limits(per_mentor or max(demand, 1))[mentors]
    unstated = people.rows["capacity"].is_null().to_numpy()[mentors] & (limits > 0)
    if per_mentor is None and unstated.any():
        limits[unstated] = max(-(-(demand - limits[~unstated].sum()) // unstated.sum()), 1)
    return limits


def _reasons(fit: Fit, pairs: Edges) -> dict[str, pl.Series]:
    count, texts = len(pairs.left), pl.Series(dtype=pl.String)
    if count:
        lists = fit.reasons(np.r_[pairs.left, pairs.right], np.r_[pairs.right, pairs.left])
        texts = lists.list.join("; ").replace("", NO_REASON)
    return {"reason": texts[:count], "reason_for_second": texts[count:]}


def _short(
    people: Participants, rules: Rules, capacity: Array, degrees: Array, is_mentor: Mask | None, apart: bool
) -> pl.DataFrame:
    """Every kind of bar gets the same words, so that no contact or refusal can be read from them."""
    listed, wanted = people.rows["person"].to_numpy(), capacity.copy()
    if is_mentor is not None:
        wanted[is_mentor] = wanted[is_mentor].clip(max=1)  # a mentor's capacity is a limit, not a wish
    is_short = (degrees < wanted)[listed] | (capacity[listed] == 0)
    short: Positions = listed[is_short]
    partners = partner_counts(rules, short, wanted[short], capacity, is_mentor)
    widen = "Add people" + (", or allow pairs within an institution." if apart else ".")
    full = "Everyone they could meet is fully booked. Raise --per-person, or add a person."
    if is_mentor is not None:
        full = "Every mentor they could have is full. Raise --per-mentor or a capacity, or add a mentor."
    advice = np.select(
        [
            people.rows["opted_out"].to_numpy()[is_short] & (short >= people.stored.size),
            people.rows["opted_out"].to_numpy()[is_short],
            capacity[short] == 0,
            partners < wanted[short],
            np.zeros(len(short), bool) if is_mentor is None else is_mentor[short],
        ],
        [
            "Someone of this name has opted out. Give an `id` or ORCID to show that this is another person.",
            "Has opted out.",
            "Has a capacity of 0.",
            f"Too few of the others are available to them. {widen}",
            "No mentee is left for this mentor. Raise --per-person, or add a mentee.",
        ],
        full,
    )
    ids, names = people.snapshot.people["id", "name"][short]
    return shortfalls(ids, names, degrees[short], wanted[short], advice.tolist())
