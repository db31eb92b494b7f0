"""Lift the worst-served papers of an assignment. A paper is served by the sum of its reviewers' scores.

Each paper hands back one reviewer, and those are dealt again. Since each paper then gains just one, any concave
worth of its sum is maximised exactly by a flow. A steep one puts the worst first, and none may fall below the worst.
"""

import numpy as np
import scipy.sparse as sp

from reciproca.engine.arrays import Array, Mask, incidence, summed
from reciproca.engine.matching.flow import Edges, Places, best_flow

STEEPNESS = 4
DEALS_PER_REVIEW = 4
MOST_EXACT_PAIRS = 400
MOST_BRANCHES = 2000


def lifted(edges: Edges, chosen: Mask, papers: int, loads: Array) -> Mask:
    """`edges` are sorted by paper. Each paper keeps its number of reviews."""
    counts = np.bincount(edges.left[chosen], minlength=papers)
    if not chosen.any():
        return chosen
    if len(chosen) <= MOST_EXACT_PAIRS:
        chosen = _with_highest_floor(edges, chosen, counts, loads)
    for deal in range(DEALS_PER_REVIEW * min(counts.max(), 10)):
        held = np.flatnonzero(chosen)
        chosen = _dealt_again(edges, chosen, held[(np.cumsum(counts) - 1 - deal % counts.clip(1))[counts > 0]], loads)
    return chosen


def _dealt_again(edges: Edges, chosen: Mask, returned: Array, loads: Array) -> Mask:
    def sums(mask: Mask) -> Array:
        return np.bincount(edges.left[mask], edges.scores[mask], edges.left[-1] + 1)

    kept = chosen.copy()
    kept[returned] = False
    outcomes = sums(kept)[edges.left] + edges.scores
    floor = outcomes[returned].min()
    offered = ~kept & (outcomes >= floor)
    slack = np.median(outcomes[returned]) / 10 + 1e-6  # so that a paper with no score does not drown the rest
    worth = 100 * (1 - ((floor + slack) / (outcomes[offered] + slack)) ** STEEPNESS)
    needs = np.bincount(edges.left[returned], minlength=edges.left[-1] + 1)
    room = loads - np.bincount(edges.right[kept], minlength=len(loads))
    kept[offered] = best_flow(edges.at(offered)._replace(scores=worth), Places.of(needs, 1), Places.of(room))
    return kept if kept.sum() == chosen.sum() else chosen


def _with_highest_floor(edges: Edges, chosen: Mask, counts: Array, loads: Array) -> Mask:
    """As an integer program, whose last variable is the floor."""
    from scipy.optimize import LinearConstraint, milp

    count, served = len(chosen), np.flatnonzero(counts)
    pairs = np.arange(count)
    sums = summed(edges.left, pairs, edges.scores, (len(counts), count))[served]
    limits = [
        LinearConstraint(incidence(edges.left, pairs, (len(counts), count + 1)), counts, counts),
        LinearConstraint(incidence(edges.right, pairs, (len(loads), count + 1)), 0, loads),
        LinearConstraint(sp.hstack([sums, np.full((len(served), 1), -1.0)]), 0),
    ]
    is_pair = np.r_[np.ones(count), 0]
    options = {"mip_rel_gap": 0, "node_limit": MOST_BRANCHES}
    bounds = (0, np.where(is_pair, 1, np.inf))
    result = milp(is_pair - 1, constraints=limits, integrality=is_pair, bounds=bounds, options=options)
    return result.x[:count] > 0.5 if result.x is not None and -result.fun > (sums @ chosen).min() else chosen
