"""What the numba kernels share: compiling, scratch space, and selection of the best few."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numba
import numpy as np
import scipy.sparse as sp
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray

from reciproca.engine.arrays import Array, Mask, Rows, Scores, Sparse, row_counts
from reciproca.progress import notices

Function = TypeVar("Function", bound=Callable[..., Any])
Keys = NDArray[np.int64]

_LOW_HALF = 0xFFFFFFFF
_OPTIONS: dict[str, Any] = {"no_cfunc_wrapper": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}


def kernel(function: Function) -> Function:
    """Compiled once per install, and free of the GIL, so that plain threads run it in parallel."""
    return numba.njit(function, cache=True, nogil=True, **_OPTIONS)


def kernel_part(function: Function) -> Function:
    """Compiled into the kernels that call it, which takes far less time than being a kernel of its own."""
    return register_jitable(**_OPTIONS)(function)


class _CompilingNotice(event.Listener):
    """Says, once, why a command is slow."""

    _is_given = False

    def on_start(self, compiling: event.Event) -> None:
        if not self._is_given and compiling.data["dispatcher"].py_func.__module__.startswith(__package__):
            self._is_given = True
            notices.info("Compiling for this machine. It takes some seconds, and is done once.")

    def on_end(self, compiling: event.Event) -> None:
        pass


event.register("numba:compile", _CompilingNotice())


class Totals(NamedTuple):
    """One sparse row being added up: a dense array of sums, and the columns in use. Reused row after row."""

    sums: Scores
    touched: NDArray[np.uint32]
    keys: Keys

    @classmethod
    def over(cls, size: int) -> "Totals":
        return cls(np.zeros(size, np.float32), np.empty(size + 1, np.uint32), np.empty(size + 1, np.int64))


@kernel_part
def add_rows(totals: Totals, count: int, matrix: Rows, rows: Array, weights: Scores) -> int:
    """Add some weighted rows, all positive, to totals that have `count` columns in use. Returns the new count."""
    sums, touched = totals.sums, totals.touched
    starts, columns, values = matrix
    used = np.uint64(count)
    for i in range(len(rows)):
        weight = weights[i]
        for cell in range(np.uint64(starts[rows[i]]), np.uint64(starts[rows[i] + 1])):
            column = columns[cell]
            touched[used] = column
            used += np.uint64(sums[column] == 0)  # no branch: it would be mispredicted half the time
            sums[column] += weight * values[cell] + np.float32(1e-35)
    return np.int64(used)  # type: ignore[return-value]


@kernel_part
def clear(totals: Totals, count: int) -> None:
    for column in totals.touched[:count]:
        totals.sums[column] = 0


@kernel_part
def row_of(matrix: Rows, row: int) -> tuple[Array, Scores]:
    start, end = matrix.starts[row], matrix.starts[row + 1]
    return matrix.columns[start:end], matrix.values[start:end]


@kernel_part
def cell_of(matrix: Rows, row: int, column: int) -> float:
    """The value in one cell, or 0."""
    low, high = matrix.starts[row], matrix.starts[row + 1]
    while low < high:
        middle = (low + high) >> 1
        if matrix.columns[middle] == column:
            return matrix.values[middle]
        if matrix.columns[middle] < column:
            low = middle + 1
        else:
            high = middle
    return np.float32(0)  # type: ignore[return-value]


@kernel_part
def pack(score: Any, column: Any) -> Any:
    """One integer that orders by a positive score, and then puts the lower column first."""
    return (np.int64(np.float32(score).view(np.int32)) << 32) | (_LOW_HALF - np.int64(column))


@kernel_part
def unpack(keys: Keys, columns: Array, scores: Scores) -> None:
    for i in range(len(keys)):
        columns[i] = _LOW_HALF - (keys[i] & _LOW_HALF)
        scores[i] = np.int32(keys[i] >> 32).view(np.float32)


@kernel_part
def largest(keys: Keys, k: int) -> Keys:
    """The k largest of some distinct keys, in no order. The other keys are overwritten."""
    lanes = max(3 * k, 32)
    if k == 0 or len(keys) < 2 * lanes:
        return _quickselect(keys, k)
    # A knock-out round in vector instructions leaves winners in front. Few losers beat the k-th of those.
    front = keys[:lanes]
    for start in range(lanes, len(keys), lanes):
        rivals = keys[start : start + lanes]
        for i in range(np.uint64(len(rivals))):
            front[i], rivals[i] = max(front[i], rivals[i]), min(front[i], rivals[i])
    bar, kept = _quickselect(front, k)[0], k
    for key in front[:k]:  # numba takes a second to compile `min`
        bar = min(bar, key)
    for key in keys[lanes:]:
        if key > bar:
            keys[kept] = key
            kept += 1
    return _quickselect(keys[:kept], k)


@kernel_part
def _quickselect(keys: Keys, k: int) -> Keys:
    low, high = 0, len(keys)
    while low < k < high:
        _move_median_last(keys, low, high)
        pivot, split = keys[high - 1], np.uint64(low)
        for i in range(np.uint64(low), np.uint64(high)):
            key = keys[i]
            keys[i] = keys[split]
            keys[split] = key
            split += np.uint64(key >= pivot)
        if np.int64(split) <= k:
            low = np.int64(split)  # type: ignore[assignment]
        else:
            high = np.int64(split) - 1  # type: ignore[assignment]
    return keys[:k]


@kernel_part
def _move_median_last(keys: Keys, low: int, high: int) -> None:
    middle, last = (low + high) >> 1, high - 1
    if (keys[low] < keys[middle]) == (keys[middle] < keys[last]):
        keys[middle], keys[last] = keys[last], keys[middle]
    elif (keys[middle] < keys[low]) == (keys[low] < keys[last]):
        keys[low], keys[last] = keys[last], keys[low]


@kernel_part
def ranked(keys: Keys, k: int) -> Keys:
    """The k largest keys, largest first. An insertion sort wins for short lists, and compiles quickly."""
    best = largest(keys, k)
    for i in range(1, len(best)):
        key, place = best[i], i
        while place > 0 and best[place - 1] < key:
            best[place] = best[place - 1]
            place -= 1
        best[place] = key
    return best


@kernel_part
def insert_among_best(best: Array, values: Array, index: int) -> Any:
    """Put `index` among `best`: indices by falling value, with -1 in empty places. Of equals, the earlier stays ahead.

    Returns the value that the next one must beat, which is 0 while there is room.
    """
    place = len(best) - 1
    while place > 0 and (best[place - 1] < 0 or values[best[place - 1]] < values[index]):
        best[place] = best[place - 1]
        place -= 1
    best[place] = index
    return values[best[-1]] if best[-1] >= 0 else np.float32(0)


def strongest_cells(matrix: Sparse, most: int) -> Sparse:
    """With only the `most` largest cells of each row. Cells must not be negative."""
    if row_counts(matrix).max(initial=0) <= most:
        return matrix
    kept = np.ones(matrix.nnz, bool)
    _drop_weakest(Rows.of(matrix), most, kept)
    starts = np.concatenate([[0], np.minimum(row_counts(matrix), most).cumsum()]).astype(matrix.indptr.dtype)
    return sp.csr_array((matrix.data[kept], matrix.indices[kept], starts), shape=matrix.shape)


@kernel
def _drop_weakest(matrix: Rows, most: int, kept: Mask) -> None:
    for row in range(len(matrix.starts) - 1):
        start, end = matrix.starts[row], matrix.starts[row + 1]
        if end - start > most:
            keys = np.empty(end - start, np.int64)
            for i in range(end - start):
                keys[i], kept[start + i] = pack(matrix.values[start + i], i), False
            for key in largest(keys, most):
                kept[start + _LOW_HALF - (key & _LOW_HALF)] = True
