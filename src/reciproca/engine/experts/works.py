"""People's answers or papers, searched by their likeness to a question."""

import numpy as np

from reciproca.engine.arrays import Array, Positions, Rows, Scores, Sparse, cell_rows, transposed
from reciproca.engine.kernels import insert_among_best, kernel, kernel_part, row_of

NO_WORK = -1


class Index:
    """Rows of a sparse matrix, filed by column, so that a query touches only what it shares a column with."""

    def __init__(self, matrix: Sparse) -> None:
        self._size = matrix.shape[0]
        self._postings = Rows.of(transposed(matrix))

    def products(self, queries: Sparse) -> Scores:
        """Queries × rows, dense."""
        products = np.zeros((queries.shape[0], self._size), np.float32)
        _add_products(Rows.of(queries), self._postings, products)
        return products


class Works:
    """`vectors` is works × terms. `credit` is people × works: how much each work counts for its author."""

    def __init__(self, vectors: Sparse, credit: Sparse) -> None:
        self.likeness = Index(vectors).products
        self._people, self._written, by_work = credit.shape[0], Rows.of(credit), transposed(credit)
        self._credited, self._authors = cell_rows(by_work).view(np.uint32), Rows.of(by_work)

    def totals(self, values: Scores) -> Scores:
        """From questions × works to questions × people: the credited sum."""
        totals = np.zeros((len(values), self._people), np.float32)
        _add_credit(values, self._credited, self._authors, totals)
        return totals

    def closest(self, likeness: Scores, people: Positions, count: int) -> Positions:
        """Questions × k × count: each person's most alike works, and then `NO_WORK`. A negative person has none."""
        found = np.full((*people.shape, count), NO_WORK, np.int32)
        _find_closest(likeness, self._written, np.ascontiguousarray(people, np.int32), found)
        return found


@kernel
def _add_products(queries: Rows, postings: Rows, products: Scores) -> None:
    for query, sums in enumerate(products):
        columns, weights = row_of(queries, query)
        for i in range(len(columns)):
            (rows, values), weight = row_of(postings, columns[i]), weights[i]
            for j in range(np.uint64(len(rows))):
                sums[rows[j]] += weight * values[j]


@kernel
def _add_credit(values: Scores, works: Array, authors: Rows, totals: Scores) -> None:
    """`works` has the row of each cell of `authors`. Rows are so short that one flat loop is much faster."""
    people, credit = authors.columns, authors.values
    for question, sums in enumerate(totals):
        earned = values[question]
        for cell in range(np.uint64(len(works))):
            sums[people[cell]] += credit[cell] * earned[works[cell]]


@kernel
def _find_closest(likeness: Scores, written: Rows, people: Positions, found: Array) -> None:
    for question, alike in enumerate(likeness):
        for slot, person in enumerate(people[question]):
            if person >= 0:
                _keep_closest(alike, row_of(written, person)[0], found[question, slot])


@kernel_part
def _keep_closest(alike: Scores, works: Array, best: Positions) -> None:
    bar = np.float32(0)
    for work in works:
        if alike[work] > bar:
            bar = insert_among_best(best, alike, work)
