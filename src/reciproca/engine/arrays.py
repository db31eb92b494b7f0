"""The array types that the engine passes around, and a few sparse operations."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike, NDArray

Positions: TypeAlias = NDArray[np.int32]
Scores: TypeAlias = NDArray[np.float32]
Mask: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = sp.csr_array


class Rows(NamedTuple):
    """A sparse matrix as kernels take it: row r is `columns` and `values` from starts[r] to starts[r + 1]."""

    starts: NDArray[np.int64]
    columns: NDArray[np.uint32]  # unsigned, so that numba skips its check for negative indices
    values: Scores

    @classmethod
    def of(cls, matrix: Sparse) -> "Rows":
        matrix.sort_indices()
        return cls(
            matrix.indptr.astype(np.int64),
            matrix.indices.astype(np.int32, copy=False).view(np.uint32),
            matrix.data.astype(np.float32, copy=False),
        )


def summed(rows: ArrayLike, columns: ArrayLike, values: ArrayLike, shape: tuple[int, int]) -> Sparse:
    """A matrix whose repeated cells are added up."""
    cells = (np.asarray(rows, dtype=np.int32), np.asarray(columns, dtype=np.int32))
    return sp.csr_array((np.asarray(values, dtype=np.float32), cells), shape=shape)


def incidence(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> Sparse:
    """A matrix with 1 in each given cell, however often it is given."""
    return binary(summed(rows, columns, np.ones(np.shape(rows)), shape))


def binary(matrix: Sparse) -> Sparse:
    return with_values(matrix, np.ones(matrix.nnz))


def with_values(matrix: Sparse, values: ArrayLike) -> Sparse:
    # Shared indices that were later sorted in place would no longer fit the other matrix's values.
    indices = matrix.indices if matrix.has_sorted_indices else matrix.indices.copy()
    return sp.csr_array((np.asarray(values, dtype=np.float32), indices, matrix.indptr), matrix.shape)


def places_in(ordered: Array, wanted: Array) -> Positions:
    """Where each wanted value stands in an ascending array, or -1."""
    places = np.searchsorted(ordered, wanted)
    found = len(ordered) > 0 and ordered.take(places, mode="clip") == wanted
    return np.where(found, places, -1).astype(np.int32)


def transposed(matrix: Sparse) -> Sparse:
    return matrix.T.tocsr()


def row_counts(matrix: Sparse) -> Array:
    return np.diff(matrix.indptr)


def cell_rows(matrix: Sparse) -> Array:
    """The row of each stored cell, as `matrix.indices` is its column."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), row_counts(matrix))


def scale_rows(matrix: Sparse, factors: Array) -> Sparse:
    return with_values(matrix, matrix.data * np.repeat(factors, row_counts(matrix)))


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Array:
    """The quotient, and 0 where the denominator is 0."""
    top, bottom = np.broadcast_arrays(numerator, denominator)
    return np.divide(top, bottom, out=np.zeros(top.shape, dtype=np.float32), where=bottom != 0)


def harmonic_mean(one: Scores, other: Scores) -> Scores:
    return ratio(2 * one * other, one + other)


def unit_rows(matrix: Sparse) -> Sparse:
    return scale_rows(matrix, ratio(1, np.sqrt(matrix.power(2).sum(axis=1))))


def with_empty_row(matrix: Sparse) -> Sparse:
    starts = np.append(matrix.indptr, matrix.indptr[-1])
    return sp.csr_array((matrix.data, matrix.indices, starts), shape=(matrix.shape[0] + 1, matrix.shape[1]))


def scale_columns(matrix: Sparse, factors: Array) -> Sparse:
    return with_values(matrix, matrix.data * factors[matrix.indices])


def shares(matrix: Sparse) -> Sparse:
    """Each row divided by its sum."""
    return scale_rows(matrix, ratio(1, matrix.sum(axis=1)))


def normalise(rows: Scores) -> Scores:
    """Scale dense rows to unit length, in place."""
    rows *= ratio(1, np.sqrt(np.einsum("ij,ij->i", rows, rows)))[:, None]
    return rows
