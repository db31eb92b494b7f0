"""The kernel of the learned model: in one pass per person, take every walk, pick a shortlist, and measure it."""

from typing import NamedTuple

import numpy as np

from reciproca.engine.arrays import Array, Positions, Rows, Scores
from reciproca.engine.eligibility import NOBODY, Rules, admits, admitted_keys
from reciproca.engine.kernels import Totals, kernel, kernel_part, largest, pack, row_of, unpack
from reciproca.engine.peers.learned.evidence import Evidence
from reciproca.engine.peers.learned.walks import VOTERS, reach

LIVELY_SHARE = 0.25  # of a shortlist: the liveliest people, whether or not a walk reaches them


class Candidates(NamedTuple):
    """`Evidence` as the kernel takes it."""

    onward: Rows
    walk_bounds: Array
    first_vote: int
    voters: int
    voter_weights: Scores
    profiles: Rows
    profile_bounds: Array
    vectors: Scores
    vector_bounds: Array
    preference: Scores
    """Between two whom the walks reach equally, the livelier is shortlisted."""
    liveliest: Positions

    @classmethod
    def of(cls, evidence: Evidence) -> "Candidates":
        first_vote = int(np.searchsorted(evidence.walk_bounds[:-1], evidence.out.shape[1]))
        return cls(
            Rows.of(evidence.onward),
            evidence.walk_bounds,
            first_vote,
            reach(VOTERS, len(evidence.liveliness)),
            evidence.voter_weights,
            Rows.of(evidence.profiles),
            evidence.profile_bounds,
            evidence.vectors,
            evidence.vector_bounds,
            evidence.liveliness**0.25,
            np.argsort(-evidence.liveliness, kind="stable").astype(np.int32),
        )


class Askers(NamedTuple):
    """A row for each. Kept apart from `Candidates`, as an asker may be new, or have met someone lately."""

    out: Rows
    profiles: Rows
    vectors: Scores


class Workspace(NamedTuple):
    """Kernels leave it zeroed. Making a new one would cost more than a short list does."""

    totals: Totals
    arrivals: Scores
    """People × walks."""

    @classmethod
    def beside(cls, pool: Candidates) -> "Workspace":
        size = len(pool.preference)
        return cls(Totals.over(size), np.zeros((size, len(pool.walk_bounds) - 1), np.float32))


def measure(
    pool: Candidates, askers: Askers, requests: Positions, rules: Rules, shortlists: Positions, space: Workspace
) -> Scores:
    """Measures × askers × slots: each walk, profile and vector. A shortlist of `NOBODY` is first filled in place."""
    walks = len(pool.walk_bounds) - 1
    measures = np.zeros((walks + len(pool.profile_bounds) + len(pool.vector_bounds) - 2, *shortlists.shape), np.float32)
    if np.count_nonzero(rules.allowed) < len(rules.allowed) / 2:  # else few are passed over
        pool = pool._replace(liveliest=pool.liveliest[rules.allowed[pool.liveliest]])
    _walk(pool, askers.out, requests, rules, *space, shortlists, measures)
    _compare(pool, askers, shortlists, measures[walks:])
    return measures


@kernel
def _walk(
    pool: Candidates,
    out: Rows,
    requests: Positions,
    rules: Rules,
    totals: Totals,
    arrivals: Scores,
    shortlists: Positions,
    measures: Scores,
) -> None:
    bounds, walks = pool.walk_bounds, arrivals.shape[1]
    voters, weights = np.empty(pool.voters, np.uint32), np.empty(pool.voters, np.float32)
    for i, request in enumerate(requests):
        betweens, chances = row_of(out, i)
        count = start = found = 0
        for walk in range(pool.first_vote):
            end = start
            while end < len(betweens) and betweens[end] < bounds[walk + 1]:
                end += 1
            count = _step(pool.onward, betweens[start:end], 0, chances[start:end], walk, arrivals, totals, count)
            if walk == 0:
                found = _choose_voters(pool.voter_weights, request, totals, count, voters, weights)
            start = end
        for vote in range(pool.first_vote, walks):
            count = _step(pool.onward, voters[:found], bounds[vote], weights, vote, arrivals, totals, count)
        if shortlists[i, 0] == NOBODY:
            _choose(pool, request, rules, totals, count, shortlists[i])
        _read_and_clear(arrivals, totals, count, shortlists[i], measures[:, i])


@kernel_part
def _read_and_clear(arrivals: Scores, totals: Totals, count: int, shortlist: Positions, measures: Scores) -> None:
    for slot, person in enumerate(shortlist):
        for walk in range(arrivals.shape[1] * (person != NOBODY)):
            measures[walk, slot] = arrivals[person, walk]
    for person in totals.touched[:count]:
        totals.sums[person] = 0
        for walk in range(arrivals.shape[1]):
            arrivals[person, walk] = 0


@kernel_part
def _step(
    onward: Rows, rows: Array, offset: int, weights: Scores, walk: int, arrivals: Scores, totals: Totals, count: int
) -> int:
    """`add_rows`, into the total of all walks and into this walk's own column at once."""
    sums, touched, own = totals.sums, totals.touched, np.uint64(walk)
    starts, columns, values = onward
    used = np.uint64(count)
    for i in range(len(rows)):
        row, weight = rows[i] + offset, weights[i]
        for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            person, chance = columns[cell], weight * values[cell] + np.float32(1e-35)
            touched[used] = person
            used += np.uint64(sums[person] == 0)
            sums[person] += chance
            arrivals[person, own] += chance
    return np.int64(used)  # type: ignore[return-value]


@kernel_part
def _choose_voters(
    voter_weights: Scores, asker: int, totals: Totals, count: int, voters: Array, weights: Scores
) -> int:
    sums, keys = totals.sums, totals.keys
    for i, person in enumerate(totals.touched[:count]):
        keys[i] = pack(sums[person] * voter_weights[person] * (person != asker), person)
    nearest = largest(keys[:count], len(voters))
    unpack(nearest, voters, weights)
    total = np.float32(1e-30)
    for i in range(len(nearest)):
        total += weights[i]
    for i in range(len(nearest)):
        weights[i] /= total
    return len(nearest)


@kernel_part
def _choose(pool: Candidates, request: int, rules: Rules, totals: Totals, count: int, shortlist: Positions) -> None:
    sums, preference = totals.sums, pool.preference
    for person in totals.touched[:count]:
        sums[person] *= preference[person]
    reached = largest(admitted_keys(rules, request, totals, count), int(len(shortlist) * (1 - LIVELY_SHARE)))
    taken = len(reached)
    unpack(reached, shortlist, np.empty(taken, np.float32))
    for person in shortlist[:taken]:
        sums[person] = 1
    for person in pool.liveliest:
        if taken == len(shortlist):
            break
        if sums[person] == 0 and admits(rules, request, person):
            shortlist[taken] = person
            taken += 1


@kernel
def _compare(pool: Candidates, askers: Askers, shortlists: Positions, measures: Scores) -> None:
    """The dot product of each profile, then of each vector."""
    starts, columns, values = pool.profiles
    vectors, bounds, profiles = pool.vectors, pool.vector_bounds, len(pool.profile_bounds) - 1
    mine = np.zeros(pool.profile_bounds[-1], np.float32)
    for i in range(len(shortlists)):
        terms, weights = row_of(askers.profiles, i)
        for j, term in enumerate(terms):
            mine[term] = weights[j]
        for j, person in enumerate(shortlists[i]):
            if person == NOBODY:
                continue
            cell, end = np.uint64(starts[person]), np.uint64(starts[person + 1])
            for profile in range(profiles):
                product, bound = np.float32(0), pool.profile_bounds[profile + 1]
                while cell < end and columns[cell] < bound:
                    product += mine[columns[cell]] * values[cell]
                    cell += np.uint64(1)
                measures[profile, i, j] = product
            for vector in range(len(bounds) - 1):
                product = np.float32(0)
                for axis in range(np.uint64(bounds[vector]), np.uint64(bounds[vector + 1])):
                    product += askers.vectors[i, axis] * vectors[person, axis]
                measures[profiles + vector, i, j] = product
        for term in terms:
            mine[term] = 0
