"""Who meets whom: which pairs are scored, and which solver chooses among them."""

from typing import Protocol

import numpy as np

from reciproca.engine.arrays import Array, Mask, Positions, Scores
from reciproca.engine.eligibility import NOBODY, Rules, admits
from reciproca.engine.kernels import kernel
from reciproca.engine.matching.crowds import parts, take_greedily
from reciproca.engine.matching.flow import NO_EDGES, Edges, Places, best_flow
from reciproca.engine.matching.pairing import pairs_among, pairs_in_table
from reciproca.engine.matching.pricing import best_assignment

MOST_TABLE_CELLS = 9_000_000
"""Up to here every pair is scored. Beyond, each person brings their likeliest partners."""
MOST_LEFTOVER_CELLS = 40_000
LIKELIEST, LIKELIEST_IN_A_CROWD = 14, 6
CROWD = 20_000
MOST_SOLVED_TOGETHER = 65_000
SHARE_PER_ROUND = 0.5
STALLED = 0.1
"""A round that fills less than this part of its share has found nearly all that asking its way can."""


class PairScores(Protocol):
    """As `fit.Fit` has them. Scores are symmetric and not negative, and so are the rules."""

    rules: Rules

    def table(self, rows: Positions, columns: Positions) -> Scores: ...
    def of_pairs(self, first: Positions, second: Positions) -> Scores: ...
    def likeliest(self, askers: Positions, among: Mask, k: int) -> Positions: ...


def match(fit: PairScores, capacity: Array, is_mentor: Mask | None = None) -> tuple[Edges, float]:
    """The pairs, and a bound on their total. `capacity` is by person, and 0 for those who take no part."""
    rows, columns = map(_rows, _sides(capacity, is_mentor))
    if not (len(rows) and len(columns)):
        return NO_EDGES, 0
    if is_whole := len(rows) * len(columns) <= MOST_TABLE_CELLS:
        pairs, bound = _best_in_table(fit, rows, columns, capacity, is_mentor)
    else:
        pairs, bound = _best_among(_candidates(fit, capacity, is_mentor), capacity, is_mentor)
    # The solver may never have seen the pairs among those who still have room.
    room = capacity - pairs.degrees(len(capacity))
    more = _candidates(fit, room, is_mentor).without(pairs)
    if not is_whole:
        best = np.zeros(len(capacity))
        np.maximum.at(best, np.r_[more.left, more.right], np.tile(more.scores, 2))
        bound += float(best @ capacity) / 2
    pairs = Edges.joined(pairs, _best_among(more, room, is_mentor)[0])
    return pairs, max(bound, pairs.total)


def partner_counts(rules: Rules, people: Positions, enough: Array, capacity: Array, is_mentor: Mask | None) -> Array:
    """How many of those who take part each person could be paired with, counted only up to `enough`."""
    left, right = _sides(capacity, is_mentor)
    counts = np.zeros(len(people), np.int64)
    for asks, others in ((left[people], right), (~left[people], left)):
        counts[asks] = _count_admitted(rules, people[asks], _rows(others), enough[asks])
    return counts


def _eligible(rules: Rules, rows: Positions, columns: Positions) -> Mask:
    """`columns` has a row of people for each of `rows`, or one row for them all."""
    admitted = np.empty((len(rows), columns.shape[-1]), dtype=bool)
    _admit(rules, rows, np.broadcast_to(columns, admitted.shape), admitted)
    return admitted


def _rows(chosen: Mask) -> Positions:
    return np.flatnonzero(chosen).astype(np.int32)


def _best_in_table(
    fit: PairScores, rows: Positions, columns: Positions, capacity: Array, is_mentor: Mask | None
) -> tuple[Edges, float]:
    table = np.where(_eligible(fit.rules, rows, columns), fit.table(rows, columns), np.float32(-np.inf))
    if is_mentor is None:
        edges, chosen, bound = pairs_in_table(table, capacity[rows])
    else:
        edges, chosen, bound = best_assignment(table.__getitem__, *(Places.of(capacity[s], 1) for s in (rows, columns)))
    return Edges(rows[edges.left], columns[edges.right], edges.scores).at(chosen), bound


def _sides(room: Array, is_mentor: Mask | None) -> tuple[Mask, Mask]:
    return (room > 0, room > 0) if is_mentor is None else ((room > 0) & is_mentor, (room > 0) & ~is_mentor)


def _best_among(edges: Edges, capacity: Array, is_mentor: Mask | None) -> tuple[Edges, float]:
    if np.count_nonzero(capacity) <= MOST_SOLVED_TOGETHER:
        return _solved(edges, capacity, is_mentor)
    found, bound = [], 0.0
    for people, within in parts(edges, capacity):
        pairs, its_bound = _solved(within, capacity[people], None if is_mentor is None else is_mentor[people])
        found.append(Edges(people[pairs.left], people[pairs.right], pairs.scores))
        bound += its_bound
    return Edges.joined(*found), bound


def _solved(edges: Edges, capacity: Array, is_mentor: Mask | None) -> tuple[Edges, float]:
    if is_mentor is None:
        _, chosen, bound = pairs_among(edges, capacity)
        return edges.at(chosen), bound
    pairs = edges.at(best_flow(edges, Places.of(capacity, 1), Places.of(capacity, 1)))
    return pairs, pairs.total


def _candidates(fit: PairScores, capacity: Array, is_mentor: Mask | None) -> Edges:
    """Everyone's likeliest partners are much the same few, and most people cannot have them.

    So a greedy trial fills half the places, those left over ask again among themselves, and so on. People whom
    nothing links would go on naming the same few, so once the trials stall, their partners are drawn by lot.
    """
    room, edges, ways = capacity.copy(), NO_EDGES, [_asked, _drawn]
    likeliest = LIKELIEST if np.count_nonzero(capacity) <= CROWD else LIKELIEST_IN_A_CROWD
    while ways:
        left, right = _sides(room, is_mentor)
        if is_last := left.sum() * right.sum() <= MOST_LEFTOVER_CELLS:
            at, to = np.nonzero(_eligible(fit.rules, _rows(left), _rows(right)))
            found = Edges(_rows(left)[at], _rows(right)[to], at)
        else:
            k = likeliest + 2 * int(np.median(room[right]))
            found = ways[0](fit, left, right, k)
            found = found if is_mentor is None else Edges.joined(found, ways[0](fit, right, left, k).swapped())
        found = Edges.joined(found.ordered() if is_mentor is None else found).without(edges)
        if not len(found.left):
            break
        found = found._replace(scores=fit.of_pairs(found.left, found.right))
        edges = Edges.joined(edges, found)
        if is_last:
            break
        most = int(SHARE_PER_ROUND * min(room[left].sum(), room[right].sum()) / (2 if is_mentor is None else 1)) + 1
        if take_greedily(*found.at(np.argsort(-found.scores, kind="stable"))[:2], room, most).sum() < STALLED * most:
            ways.pop(0)
    return edges


def _asked(fit: PairScores, askers: Mask, among: Mask, k: int) -> Edges:
    lists = fit.likeliest(_rows(askers), among, k)
    at, places = np.nonzero(lists != NOBODY)
    return Edges(_rows(askers)[at], lists[at, places], places)


def _drawn(fit: PairScores, askers: Mask, among: Mask, k: int) -> Edges:
    rows = _rows(askers)
    lots = np.random.default_rng(len(rows)).choice(_rows(among), (len(rows), k))
    at, places = np.nonzero(_eligible(fit.rules, rows, lots))
    return Edges(rows[at], lots[at, places], places)


@kernel
def _admit(rules: Rules, rows: Positions, columns: Positions, admitted: Mask) -> None:
    for i, request in enumerate(rows):
        for j, person in enumerate(columns[i]):
            admitted[i, j] = admits(rules, request, person)


@kernel
def _count_admitted(rules: Rules, rows: Positions, columns: Positions, enough: Array) -> Array:
    counts = np.zeros(len(rows), np.int64)
    for i, request in enumerate(rows):
        for person in columns:
            if counts[i] == enough[i]:
                break
            counts[i] += admits(rules, request, person)
    return counts
