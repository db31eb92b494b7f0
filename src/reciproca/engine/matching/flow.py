"""The best assignment between two sides, as a minimum-cost flow, and the prices that prove it best."""

from typing import NamedTuple, Self

import numpy as np
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

from reciproca.engine.arrays import Array, Mask, Positions

# The solver counts in whole numbers: this many to a score of 1.
UNIT = 1_000_000
# What filling a place is worth where that comes before any score. No reshuffle to fill one loses so much.
PRIORITY = 1000 * UNIT

_UNBOUNDED = 2**60


class Edges(NamedTuple):
    """Pairs that may be chosen."""

    left: Positions
    right: Positions
    scores: Array

    @classmethod
    def joined(cls, *parts: "Edges") -> "Edges":
        """Each pair once, sorted."""
        left, right, scores = map(np.concatenate, zip(*parts, strict=True))
        edges = cls(left.astype(np.int32), right.astype(np.int32), scores)
        return edges.at(np.unique(edges.keys, return_index=True)[1])

    def at(self, chosen: Array) -> "Edges":
        return Edges(self.left[chosen], self.right[chosen], self.scores[chosen])

    def without(self, others: "Edges") -> "Edges":
        return self.at(~np.isin(self.keys, others.keys, assume_unique=True))

    def swapped(self) -> "Edges":
        return Edges(self.right, self.left, self.scores)

    def ordered(self) -> "Edges":
        """With the lower end on the left."""
        return Edges(np.minimum(self.left, self.right), np.maximum(self.left, self.right), self.scores)

    def degrees(self, size: int) -> Array:
        """Where both sides are the same people: how many pairs each is in."""
        return np.bincount(np.r_[self.left, self.right], minlength=size)

    @property
    def keys(self) -> Array:
        return self.left.astype(np.int64) << 32 | self.right

    @property
    def total(self) -> float:
        return float(self.scores.sum(dtype=np.float64))

    @property
    def gains(self) -> Array:
        """At least 1, so that a pair with no score still beats an empty place."""
        return np.rint(self.scores.astype(np.float64) * UNIT).astype(np.int64) + 1


NO_EDGES = Edges(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, np.float32))


class Places(NamedTuple):
    """One side of an assignment."""

    capacity: Array
    urgent: Array
    """By holder: how many of their places come before any score.

    The first of n such places has n times the priority of the last, so that a shortage is shared out.
    """

    @classmethod
    def of(cls, capacity: Array, urgent: Array | int = 0) -> Self:
        return cls(capacity.astype(np.int64), np.minimum(capacity, urgent).astype(np.int64))

    def bonus(self, place: Array) -> Array:
        """By holder: what filling this place, counted from 0, is worth."""
        return (self.urgent - place).clip(0) * PRIORITY

    def arcs(self) -> tuple[Array, Array, Array]:
        """Holder, count and bonus of each run of like places."""
        holders = np.repeat(np.arange(len(self.urgent)), self.urgent)
        levels = np.cumsum(self.urgent)[holders] - np.arange(len(holders))
        return (
            np.r_[holders, np.arange(len(self.urgent))],
            np.r_[np.ones_like(holders), self.capacity - self.urgent],
            np.r_[levels * PRIORITY, np.zeros_like(self.urgent)],
        )


def best_flow(edges: Edges, left: Places, right: Places) -> Mask:
    """The edges with the highest total of scores and bonuses, within everyone's capacity."""
    offset = len(left.capacity)
    source = offset + len(right.capacity)
    sink, supply = source + 1, int(min(left.capacity.sum(), right.capacity.sum()))
    solver = SimpleMinCostFlow()

    def add(tails: Array | int, heads: Array | int, counts: Array | int, gains: Array) -> Array:
        tails, heads, counts, costs = np.broadcast_arrays(tails, heads, counts, -gains)
        return solver.add_arcs_with_capacity_and_unit_cost(tails.copy(), heads.copy(), counts.copy(), costs.copy())

    pairs = add(edges.left, edges.right + offset, 1, edges.gains)
    add(source, *left.arcs())
    holders, counts, bonuses = right.arcs()
    add(holders + offset, sink, counts, bonuses)
    add(source, sink, supply, np.zeros(1, np.int64))  # a place may stay empty
    solver.set_nodes_supplies(np.array([source, sink]), np.array([supply, -supply]))
    if (status := solver.solve()) != solver.OPTIMAL:
        raise RuntimeError(f"The flow solver ended with {status}.")
    return solver.flows(pairs) > 0


def prices(edges: Edges, chosen: Mask, left: Places, right: Places) -> tuple[Array, Array]:
    """Dual values of a best flow, by side. Only a pair that scores more than its two prices could improve it.

    Many sets of prices fit. Halfway between the extremes, few pairs look better than they are.
    """
    high_left, low_right = _extreme_prices(edges, chosen, left, right)
    high_right, low_left = _extreme_prices(edges.swapped(), chosen, right, left)
    return (high_left + low_left) / (2 * UNIT), (low_right + high_right) / (2 * UNIT)


def _extreme_prices(edges: Edges, chosen: Mask, left: Places, right: Places) -> tuple[Array, Array]:
    """The highest for the left and the lowest for the right: shortest paths in the residual graph (Bellman-Ford)."""
    taken, free = edges.at(chosen), edges.at(~chosen)
    taken_gains, free_gains = taken.gains, free.gains
    held = np.bincount(taken.left, minlength=len(left.capacity))
    high = np.where((held < left.capacity) | (held == 0), -left.bonus(held), _UNBOUNDED)
    low = -right.bonus((np.bincount(taken.right, minlength=len(right.capacity)) - 1).clip(0))
    moved = np.ones(len(high), dtype=bool)
    while True:
        before = high.copy()
        np.minimum.at(high, taken.left, taken_gains - low[taken.right])
        if not (moved := moved | (high < before)).any():
            return high, low
        stale = np.flatnonzero(moved[free.left])
        np.maximum.at(low, free.right[stale], free_gains[stale] - high[free.left[stale]])
        moved[:] = False
