"""A flow's time grows almost with the square of its size, so a crowd is cut into parts that are solved apart."""

from collections.abc import Iterator

import numpy as np

from reciproca.engine.arrays import Array, Mask, Positions
from reciproca.engine.kernels import kernel
from reciproca.engine.matching.flow import Edges

PEOPLE_PER_PART = 4000


def parts(edges: Edges, capacity: Array) -> Iterator[tuple[Positions, Edges]]:
    """Each part's people, and the pairs among them by their places in it.

    The pairs that a greedy choice would take are kept inside parts first, and then the others, from the best.
    """
    best = edges.at(np.argsort(-edges.scores, kind="stable"))
    best = best.at(np.argsort(~take_greedily(best.left, best.right, capacity.copy(), len(best.left)), kind="stable"))
    cluster = _clusters(best.left, best.right, len(capacity), PEOPLE_PER_PART)
    part = (np.bincount(cluster, capacity > 0).cumsum() // PEOPLE_PER_PART)[cluster]
    inside = edges.at(part[edges.left] == part[edges.right])
    part_of_pair = part[inside.left]
    order = np.argsort(part_of_pair, kind="stable")
    for pairs in map(inside.at, np.split(order, np.flatnonzero(np.diff(part_of_pair[order])) + 1)):
        people, places = np.unique(np.r_[pairs.left, pairs.right], return_inverse=True)
        left, right = np.split(places.astype(np.int32), 2)
        yield people, Edges(left, right, pairs.scores)


@kernel
def take_greedily(left: Positions, right: Positions, room: Array, most: int) -> Mask:
    """Up to `most` pairs, in the order given. They use up `room`."""
    taken = np.zeros(len(left), np.bool_)
    for i in range(len(left)):
        if most and room[left[i]] > 0 and room[right[i]] > 0:
            room[left[i]] -= 1
            room[right[i]] -= 1
            most -= 1
            taken[i] = True
    return taken


@kernel
def _clusters(left: Positions, right: Positions, size: int, largest: int) -> Array:
    """By person. Union-find along the pairs in order, but for those that would make a cluster too large."""
    parent, members = np.arange(size), np.ones(size, np.int64)
    for i in range(len(left)):
        one, other = _root(parent, left[i]), _root(parent, right[i])
        if one != other and members[one] + members[other] <= largest:
            parent[other] = one
            members[one] += members[other]
    for person in range(size):
        parent[person] = _root(parent, person)
    return parent


@kernel
def _root(parent: Array, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node
