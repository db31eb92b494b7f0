"""The kernel behind MSBPR: each person's shortlist, and four symmetric measures of how close each pair is."""

from typing import NamedTuple

import numpy as np

from reciproca.engine.arrays import Array, Positions, Rows, Scores
from reciproca.engine.eligibility import NOBODY, Rules, admitted_keys
from reciproca.engine.kernels import Totals, add_rows, cell_of, clear, kernel, kernel_part, largest, row_of, unpack

TOPIC, ADAMIC_ADAR, PATH, INSTITUTION = range(4)
SAME_INSTITUTION = 0.5  # what joint papers ÷ the sum of papers gives, were there any
# People with the same topics share a cell, however many they are. Each asker reads another stretch of a crowded one.
MOST_READ_PER_CELL = 5000


class Layout(NamedTuple):
    """Where people stand. Askers are indexed apart from candidates, so that one may be a newcomer."""

    mixtures: Scores
    """People × topics, all 0 for someone with no text."""
    roots: Scores
    """The square roots of `mixtures`, whose dot product is a quick stand-in for their similarity.

    They are in the order of `cells`, so that a search reads memory straight through.
    """
    entropies: Scores
    cells: Rows
    """Cells of topic space × the people in each."""
    coauthors: Rows
    """People × people, valued 1 ÷ log(the column's degree)."""
    reach: Rows
    """People × people, valued 1."""
    works_at: Rows
    institution_ties: Rows


class Askers(NamedTuple):
    people: Positions
    mixtures: Scores
    nearest_cells: Array
    """Askers × the cells to search."""


class Shortlists(NamedTuple):
    candidates: Positions
    """Askers × slots, with `NOBODY` in an empty one."""
    closeness: Scores
    """Askers × slots × the four measures."""


def shortlists(layout: Layout, askers: Askers, rules: Rules, length: int) -> Shortlists:
    """Half of each list is graph neighbours, if there are that many, and the rest topic neighbours."""
    shape = (len(askers.people), length)
    lists = Shortlists(np.full(shape, NOBODY, np.int32), np.zeros((*shape, 4), np.float32))
    size = len(layout.mixtures)
    _shortlist(layout, askers, rules, Totals.over(size), lists.candidates)
    _measure(layout, askers, Totals.over(size), lists)
    for mixture, candidates, closeness in zip(askers.mixtures, *lists, strict=True):
        if mixture.any():
            closeness[:, TOPIC] = _topic_similarity(layout, mixture, candidates)
    return lists


def entropy(mixtures: Scores) -> Scores:
    return -np.einsum("...t,...t->...", mixtures, np.log2(mixtures + np.float32(1e-30)))


def _topic_similarity(layout: Layout, mixture: Scores, candidates: Positions) -> Scores:
    """1 − the Jensen-Shannon divergence. numpy's logarithm works on many values at once; numba's does not."""
    theirs = layout.mixtures[candidates]
    divergence = entropy((mixture + theirs) / 2) - (entropy(mixture) + layout.entropies[candidates]) / 2
    return (1 - divergence).clip(0, 1) * ((candidates != NOBODY) & theirs.any(axis=1))


@kernel_part
def _two_steps(layout: Layout, person: int, totals: Totals) -> int:
    """Adamic-Adar from one person to everyone within two steps."""
    coauthors, weights = row_of(layout.coauthors, person)
    return add_rows(totals, 0, layout.reach, coauthors, weights)


@kernel
def _shortlist(layout: Layout, askers: Askers, rules: Rules, totals: Totals, candidates: Positions) -> None:
    length, roots = candidates.shape[1], layout.roots
    unused = np.empty(length, np.float32)
    for i, person in enumerate(askers.people):
        has_text = askers.mixtures[i].sum() > 0
        keys = admitted_keys(rules, person, totals, _two_steps(layout, person, totals))
        near = largest(keys, length // 2 if has_text else length)
        taken = len(near)
        unpack(near, candidates[i], unused)
        root, count = np.sqrt(askers.mixtures[i]), 0
        for cell in askers.nearest_cells[i][: askers.nearest_cells.shape[1] * has_text]:
            start, end = layout.cells.starts[cell], layout.cells.starts[cell + 1]
            if end - start > MOST_READ_PER_CELL:
                start += np.int64(person) * 2654435761 % (end - start - MOST_READ_PER_CELL + 1)
                end = start + MOST_READ_PER_CELL
            for place in range(start, end):
                other, theirs, likeness = layout.cells.columns[place], roots[place], np.float32(0)
                for topic in range(np.uint64(len(root))):
                    likeness += root[topic] * theirs[topic]
                totals.sums[other], totals.touched[count] = likeness, other
                count += 1
        for other in candidates[i, :taken]:
            totals.sums[other] = 0
        unpack(largest(admitted_keys(rules, person, totals, count), length - taken), candidates[i, taken:], unused)


@kernel
def _measure(layout: Layout, askers: Askers, totals: Totals, lists: Shortlists) -> None:
    for i, person in enumerate(askers.people):
        count = _two_steps(layout, person, totals)
        for j, other in enumerate(lists.candidates[i]):
            if other != NOBODY:
                lists.closeness[i, j, ADAMIC_ADAR] = totals.sums[other]
                lists.closeness[i, j, PATH] = _path_proximity(layout.reach, totals.sums, other)
                lists.closeness[i, j, INSTITUTION] = _institution_tie(layout, person, other)
        clear(totals, count)


@kernel_part
def _path_proximity(reach: Rows, two_steps_away: Scores, other: int) -> float:
    """1 ÷ the length of the shortest path, up to 3. A co-author is never a candidate, so it is not 1."""
    if two_steps_away[other] > 0:
        return 1 / 2
    for coauthor in row_of(reach, other)[0]:
        if two_steps_away[coauthor] > 0:
            return 1 / 3
    return 0


@kernel_part
def _institution_tie(layout: Layout, person: int, other: int) -> float:
    tie = 0.0
    for mine in row_of(layout.works_at, person)[0]:
        for theirs in row_of(layout.works_at, other)[0]:
            tie = max(tie, SAME_INSTITUTION if mine == theirs else cell_of(layout.institution_ties, mine, theirs))
    return tie
