"""Who may be suggested. Every model applies these rules, and only these, before it cuts a list to k."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from reciproca.engine.arrays import Array, Mask, Positions, Rows, Scores, Sparse
from reciproca.engine.kernels import Keys, Totals, cell_of, kernel, kernel_part, pack, ranked, row_of, unpack

NOBODY = -1


class Rules(NamedTuple):
    """Rules for some requests. A request is a row: a person who wants peers, or a question."""

    allowed: Mask
    """By person: may be suggested at all."""
    barred: Rows
    """Requests × people who are never suggested for them."""
    avoided_circles: Rows
    """Requests × groups, such as institutions, whose members are not suggested. Cheaper than barring each."""
    circles: Rows
    """People × the same groups."""

    @classmethod
    def of(cls, allowed: Mask, barred: Sparse, circles: tuple[Sparse, Sparse] | None = None) -> "Rules":
        """`circles` gives the groups that each request avoids, then the groups that each person is in."""
        avoided, joined = circles or (sp.csr_array((size, 0), dtype=np.float32) for size in barred.shape)
        return cls(np.array(allowed, dtype=bool), Rows.of(barred), Rows.of(avoided), Rows.of(joined))


class Ranking(NamedTuple):
    """Requests × k, best first. A list that is short ends in `NOBODY`."""

    people: Positions
    scores: Scores

    @classmethod
    def empty(cls, requests: int, k: int) -> "Ranking":
        return cls(np.full((requests, k), NOBODY, np.int32), np.zeros((requests, k), np.float32))

    @classmethod
    def stacked(cls, parts: "list[Ranking]") -> "Ranking":
        return cls(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


@kernel_part
def admits(rules: Rules, request: int, person: int) -> bool:
    if not rules.allowed[person] or cell_of(rules.barred, request, person) != 0:
        return False
    return not _in_avoided_circle(rules, request, person)


@kernel_part
def _in_avoided_circle(rules: Rules, request: int, person: int) -> bool:
    for circle in row_of(rules.avoided_circles, request)[0]:  # noqa: SIM110 (numba has no generator expressions)
        if cell_of(rules.circles, person, circle) != 0:
            return True
    return False


@kernel_part
def admitted_keys(rules: Rules, request: int, totals: Totals, count: int) -> Keys:
    """The keys of everyone in `totals` whom `admits` would pass, without a search for each. Clears `totals`."""
    sums, keys, allowed = totals.sums, totals.keys, rules.allowed
    for person in row_of(rules.barred, request)[0]:
        sums[person] = 0
    avoids_circles = len(row_of(rules.avoided_circles, request)[0]) > 0
    kept = np.uint64(0)
    for person in totals.touched[:count]:
        passes = (sums[person] > 0) & allowed[person]
        if avoids_circles and passes:
            passes = not _in_avoided_circle(rules, request, person)
        keys[kept] = pack(sums[person], person)
        kept += np.uint64(passes)
        sums[person] = 0
    return keys[:kept]


def best_of(rules: Rules, requests: Positions, candidates: Array, scores: Array, k: int) -> Ranking:
    """The k best eligible candidates with a positive score. Both arrays are requests × any width."""
    ranking = Ranking.empty(len(requests), k)
    candidates = np.broadcast_to(candidates, scores.shape).astype(np.int32, order="C")
    _best_of(rules, requests, candidates, np.ascontiguousarray(scores, np.float32), ranking)
    return ranking


@kernel
def _best_of(rules: Rules, requests: Positions, candidates: Positions, scores: Scores, ranking: Ranking) -> None:
    keys = np.empty(scores.shape[1], np.int64)
    for i, request in enumerate(requests):
        kept = 0
        for j, person in enumerate(candidates[i]):
            if person != NOBODY and scores[i, j] > 0 and admits(rules, request, person):
                keys[kept] = pack(scores[i, j], person)
                kept += 1
        unpack(ranked(keys[:kept], ranking.people.shape[1]), ranking.people[i], ranking.scores[i])


def fill(ranking: Ranking, rules: Rules, requests: Positions, reserves: Positions) -> Ranking:
    """Complete short lists, in place, with the first eligible `reserves`. They keep a score of 0."""
    if ranking.people.size and (ranking.people[:, -1] == NOBODY).any():
        if 2 * np.count_nonzero(rules.allowed) < len(rules.allowed):  # else passing over them costs less than this
            reserves = reserves[rules.allowed[reserves]]
        _fill(ranking.people, rules, requests, reserves, np.zeros_like(rules.allowed))
    return ranking


@kernel
def _fill(lists: Positions, rules: Rules, requests: Positions, reserves: Positions, listed: Mask) -> None:
    for i, request in enumerate(requests):
        length = 0
        while length < lists.shape[1] and lists[i, length] != NOBODY:
            listed[lists[i, length]] = True
            length += 1
        scored = length
        for person in reserves:
            if length == lists.shape[1]:
                break
            if not listed[person] and admits(rules, request, person):
                lists[i, length] = person
                length += 1
        for person in lists[i, :scored]:
            listed[person] = False
