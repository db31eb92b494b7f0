"""Pairs within one group: as few people left out as possible, and then the highest total.

Letting each person be both a left and a right end makes this a flow, in which a pair may be chosen by half.
That gives a bound. To get whole pairs, people are split into two sides and the pairs across the split are chosen
exactly, again and again with other splits. A small group is solved outright, as an integer program.
"""

import numpy as np
import scipy.sparse as sp
from scipy.sparse import csgraph

from reciproca.engine.arrays import Array, Mask, Scores, incidence
from reciproca.engine.matching.flow import Edges, Places, best_flow
from reciproca.engine.matching.pricing import Solution, best_assignment, open_cells

MOST_EXACT_PEOPLE = 100
MOST_BRANCHES = 1000
MOST_SPLITS = 12
CLOSE_ENOUGH = 0.005


def pairs_in_table(fit: Scores, capacity: Array) -> Solution:
    """From a symmetric table with -inf for a barred pair."""
    places = Places.of(capacity)
    relaxed = best_assignment(fit.__getitem__, places, places)
    edges = Edges.joined(relaxed.edges.ordered())
    solution = _rounded(edges, relaxed, capacity)
    if len(fit) <= MOST_EXACT_PEOPLE and not _is_proven(solution, capacity):
        return _exact(open_cells(np.where(np.tri(len(fit), dtype=bool), -np.inf, fit)), capacity) or solution
    return solution


def pairs_among(edges: Edges, capacity: Array) -> Solution:
    """From candidates as `Edges.joined` gives them, with the lower end on the left."""
    places, both_ways = Places.of(capacity), Edges.joined(edges, edges.swapped())
    chosen = best_flow(both_ways, places, places)
    return _rounded(edges, Solution(both_ways, chosen, both_ways.at(chosen).total), capacity)


def _rounded(edges: Edges, relaxed: Solution, capacity: Array) -> Solution:
    size, bound, random = len(capacity), relaxed.bound / 2, np.random.default_rng(0)
    taken = relaxed.edges.at(relaxed.chosen).ordered()
    halves = np.bincount(np.searchsorted(edges.keys, taken.keys), minlength=len(edges.left))
    reachable = ((capacity > 0) & (edges.degrees(size) > 0)).sum()
    for _ in range(MOST_SPLITS):
        chosen = _best_across(edges, halves == 2, _split(edges, halves, size, random), capacity)
        halves, pairs = 2 * chosen, edges.at(chosen)
        degrees = pairs.degrees(size)
        one_must_wait = capacity.max(initial=0) == 1 and reachable % 2
        if (degrees > 0).sum() >= reachable - one_must_wait and pairs.total >= (1 - CLOSE_ENOUGH) * bound:
            break
    return Solution(edges, chosen, max(bound, pairs.total))


def _split(edges: Edges, halves: Array, size: int, random: np.random.Generator) -> Mask:
    """A side for each person, by chance, such that most pairs lie across, and the half-chosen ones above all."""
    used = np.flatnonzero(halves)
    lengths = halves[used] + random.random(len(used))
    forest = csgraph.minimum_spanning_tree(sp.csr_array((lengths, (edges.left[used], edges.right[used])), (size, size)))
    trees, tree = csgraph.connected_components(forest, directed=False)
    roots = np.unique(tree, return_index=True)[1]
    depth = csgraph.dijkstra(forest, directed=False, indices=roots, unweighted=True, min_only=True)
    return (depth + random.integers(2, size=trees)[tree]) % 2 == 0


def _best_across(edges: Edges, chosen: Mask, is_left: Mask, capacity: Array) -> Mask:
    """Pairs within a side stay as they are, so the result is never worse."""
    is_across = is_left[edges.left] != is_left[edges.right]
    chosen = chosen & ~is_across
    kept = edges.at(chosen).degrees(len(capacity))
    across = edges.at(is_across)
    ends = np.where(is_left[across.left], across[:2], across[1::-1])
    sides = (Places.of((capacity - kept) * side, kept == 0) for side in (is_left, ~is_left))
    chosen[is_across] = best_flow(Edges(ends[0], ends[1], across.scores), *sides)
    return chosen


def _is_proven(solution: Solution, capacity: Array) -> bool:
    pairs = solution.edges.at(solution.chosen)
    left_out = (pairs.degrees(len(capacity)) == 0) & (solution.edges.degrees(len(capacity)) > 0)
    return not left_out.any() and pairs.total >= solution.bound - 1e-6


def _exact(edges: Edges, capacity: Array) -> Solution | None:
    """A variable for each pair, and one for each person that is 1 only if they have a pair. None if too hard."""
    from scipy.optimize import LinearConstraint, milp

    size, count = len(capacity), len(edges.scores)
    ends = incidence(np.r_[edges.left, edges.right], np.tile(np.arange(count), 2), (size, count))
    # Pairs have two ends. Told so, the solver need not search to learn that one of an odd number must wait.
    capacity = np.minimum(capacity, edges.degrees(size))
    rows = sp.block_array([[ends, None], [ends, -sp.eye_array(size)], [np.ones((1, count)), None]])
    limits = LinearConstraint(rows, 0, np.r_[capacity, np.full(size, np.inf), capacity.sum() // 2])
    gains = np.r_[edges.scores.astype(np.float64) + 1e-6, np.full(size, size)]
    options = {"mip_rel_gap": 0, "node_limit": MOST_BRANCHES, "presolve": False}
    result = milp(-gains, constraints=limits, integrality=1, bounds=(0, 1), options=options)
    if not result.success:
        return None
    chosen = result.x[:count] > 0.5
    return Solution(edges, chosen, edges.at(chosen).total)
