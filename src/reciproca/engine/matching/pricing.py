"""The best assignment over a full table of scores, while the solver sees only a few pairs of each row.

This is column generation: solve, price every pair that was left out, add those that could do better, and repeat.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from reciproca.engine.arrays import Array, Mask, Positions, Scores
from reciproca.engine.eligibility import NOBODY
from reciproca.engine.kernels import insert_among_best, kernel
from reciproca.engine.matching.flow import NO_EDGES, PRIORITY, UNIT, Edges, Places, best_flow, prices
from reciproca.engine.threads import in_blocks

SOLVED_WHOLE = 100_000
"""A table of up to this many cells goes to the solver as it is."""
TOLERANCE = 0.001
ADDED_PER_ROW = 12
ROWS_PER_BLOCK = 256
CELLS_PER_BLOCK = 4_000_000

Table = Callable[[Positions], Scores]
"""Some rows of a table of scores. A barred pair has -inf."""


class Solution(NamedTuple):
    edges: Edges
    """Those that the solver saw."""
    chosen: Mask
    bound: float
    """On the total of any assignment that fills the urgent places as well."""


def best_assignment(table: Table, left: Places, right: Places) -> Solution:
    height, width = len(left.capacity), len(right.capacity)
    rows = np.arange(height, dtype=np.int32)
    if height * width <= SOLVED_WHOLE:
        edges = open_cells(table(rows))
        chosen = best_flow(edges, left, right)
        return Solution(edges, chosen, edges.at(chosen).total)
    edges, chosen = NO_EDGES, np.zeros(0, dtype=bool)
    duals = np.full(height, -1.0), np.zeros(width)
    size = int(np.clip(CELLS_PER_BLOCK // width, 1, ROWS_PER_BLOCK))
    while True:
        offers = list(in_blocks(partial(_offers, table, edges, left.capacity, *duals), rows, size))
        total, promise = edges.at(chosen).total, sum(promise for _, promise in offers)
        if promise <= min(TOLERANCE * total, PRIORITY / UNIT / 2):  # too little for one more urgent place
            return Solution(edges, chosen, total + promise)
        edges = Edges.joined(edges, *(offered for offered, _ in offers))
        chosen = best_flow(edges, left, right)
        duals = prices(edges, chosen, left, right)


def open_cells(scores: Scores) -> Edges:
    rows, columns = np.nonzero(np.isfinite(scores))
    return Edges(rows.astype(np.int32), columns.astype(np.int32), scores[rows, columns])


def _offers(
    table: Table, known: Edges, capacity: Array, row_prices: Array, column_prices: Array, rows: Positions
) -> tuple[Edges, float]:
    """New pairs that beat their prices, and the most that all such pairs could add to the total."""
    scores = table(rows)
    surplus = scores - (column_prices - 1 / UNIT)
    surplus -= row_prices[rows, None]
    seen = known.at(np.arange(*np.searchsorted(known.left, [rows[0], rows[-1] + 1])))
    surplus[seen.left - rows[0], seen.right] = 0
    at, places, columns = _best_cells(surplus, ADDED_PER_ROW + 2 * int(capacity[rows].max()), rows[0])
    promise = surplus[at, columns][places < capacity[rows][at]].sum()
    # Where every row wants the same few columns, the other columns must be offered something too.
    wanted, _, suitors = _best_cells(np.ascontiguousarray(surplus.T), 1, rows[0])
    keenest = np.argsort(-surplus[suitors, wanted], kind="stable")[: ADDED_PER_ROW * len(rows)]
    at, columns = np.r_[at, suitors[keenest]], np.r_[columns, wanted[keenest]]
    return Edges(rows[at], columns, scores[at, columns]), float(promise)


def _best_cells(surplus: Array, count: int, seed: int) -> tuple[Array, Array, Positions]:
    """Row, rank and column of each row's highest positive cells."""
    best = np.full((len(surplus), min(count, surplus.shape[1])), NOBODY, np.int32)
    _keep_best(surplus, int(seed), best)
    rows, ranks = np.nonzero(best != NOBODY)
    return rows, ranks, best[rows, ranks]


@kernel
def _keep_best(surplus: Array, seed: int, best: Positions) -> None:
    """Each row starts from a column of its own, so that ties do not all fall to the same few."""
    width = surplus.shape[1]
    for i, values in enumerate(surplus):
        kept, bar, start = best[i], 0.0, (seed + i) * 2654435761 % width
        for step in range(start, start + width):
            column = step - width * (step >= width)
            if values[column] > bar:
                bar = insert_among_best(kept, values, column)
