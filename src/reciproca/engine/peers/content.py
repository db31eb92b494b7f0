"""The three parts of content similarity, each in both directions, on people's shortlists.

expertise(u, v)     = (1 − JS(θu, θv)) · quality(v)
individual(u, v)    = δu · AdamicAdar(u, v) + (1 − δu) ÷ path length,   δu = degree ÷ (degree + 5)
institutional(u, v) = joint papers of their institutions ÷ the sum of those institutions' papers
"""

import warnings
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from reciproca.engine.arrays import (
    Array,
    Positions,
    Rows,
    Scores,
    Sparse,
    cell_rows,
    incidence,
    ratio,
    row_counts,
    transposed,
    with_empty_row,
    with_values,
)
from reciproca.engine.eligibility import Rules
from reciproca.engine.network import LARGEST_TEAM, by_rarity
from reciproca.engine.peers.closeness import Askers, Layout, entropy, shortlists
from reciproca.engine.peers.quality import NEUTRAL, paper_quality, person_quality
from reciproca.engine.snapshot import Snapshot

DEGREE_HALFWAY = 5
PEOPLE_PER_CELL = 500
CELLS_SEARCHED = 6
PEOPLE_CLUSTERED = 20_000


class Parts(NamedTuple):
    candidates: Positions
    """Askers × slots."""
    toward: Scores
    """Askers × slots × parts: what each candidate offers the asker."""
    back: Scores
    """The same, of the asker to each candidate."""


def person_mixtures(snapshot: Snapshot, paper_mixtures: Scores, interest_mixtures: Scores) -> Scores:
    """θ: the mean topics of a person's papers, by quality. Stated interests count as one paper of the best."""
    totals = snapshot.wrote @ (paper_mixtures * paper_quality(snapshot)[:, None]) + interest_mixtures
    return ratio(totals, totals.sum(axis=1, keepdims=True))


def topic_centres(mixtures: Scores) -> Scores:
    """Cut topic space into cells, so that neighbours are sought in a few cells and not among everyone."""
    roots = np.sqrt(mixtures[mixtures.any(axis=1)])
    cells = len(roots) // PEOPLE_PER_CELL
    if cells <= CELLS_SEARCHED:
        return np.ones((1, mixtures.shape[1]), dtype=np.float32)
    from scipy.cluster.vq import kmeans2

    sample = np.random.default_rng(0).permutation(roots)[: max(PEOPLE_CLUSTERED, 10 * cells)]
    with warnings.catch_warnings(action="ignore"):  # an empty cell does no harm
        centres = kmeans2(sample, sample[:cells], minit="matrix")[0]
    return ratio(centres, np.linalg.norm(centres, axis=1, keepdims=True))


class Content:
    def __init__(self, snapshot: Snapshot, mixtures: Scores, centres: Scores) -> None:
        self._centres = centres
        coauthors = snapshot.network.coauthors
        # A last row stands for a newcomer, who has no co-authors, institution or record.
        degree = np.append(row_counts(coauthors), 0)
        self._delta = ratio(degree, degree + DEGREE_HALFWAY)
        self._quality = np.append(person_quality(snapshot), np.float32(NEUTRAL))
        roots = np.sqrt(mixtures)
        with_text = np.flatnonzero(mixtures.any(axis=1))
        blocks = np.array_split(with_text, 1 + len(with_text) // 4096)
        cell = np.concatenate([(roots[block] @ centres.T).argmax(axis=1) for block in blocks])
        cells = Rows.of(incidence(cell, with_text, (len(centres), snapshot.size)))
        self._layout = Layout(
            mixtures,
            roots[cells.columns],
            entropy(mixtures),
            cells,
            coauthors=Rows.of(with_empty_row(by_rarity(coauthors))),
            reach=Rows.of(coauthors),
            works_at=Rows.of(with_empty_row(snapshot.works_at)),
            institution_ties=Rows.of(institution_ties(snapshot)),
        )

    def parts(self, people: Positions, rules: Rules, length: int, mixtures: Scores | None = None) -> Parts:
        """`mixtures` gives the askers' topics, if they are not the stored ones."""
        mixtures = self._layout.mixtures[people] if mixtures is None else mixtures
        remoteness = -np.einsum("pt,ct->pc", np.sqrt(mixtures), self._centres)
        nearest = np.argpartition(remoteness, min(CELLS_SEARCHED, len(self._centres)) - 1, axis=1)
        askers = Askers(people, mixtures, np.sort(nearest[:, :CELLS_SEARCHED], axis=1))
        candidates, closeness = shortlists(self._layout, askers, rules, length)
        topic, adamic_adar, path, institution = np.moveaxis(closeness, -1, 0)

        def offered(by: Array, to: Array) -> Scores:
            individual = self._delta[to] * adamic_adar + (1 - self._delta[to]) * path
            return np.stack([topic * self._quality[by], individual, institution], axis=-1)

        return Parts(candidates, offered(candidates, people[:, None]), offered(people[:, None], candidates))


def institution_ties(snapshot: Snapshot) -> Sparse:
    on_papers = snapshot.affiliations.drop_nulls("paper")
    shape = (snapshot.papers.height, snapshot.institutions.height)
    signed = incidence(on_papers["paper"], on_papers["institution"], shape)
    output = row_counts(transposed(signed))
    teams = signed[np.flatnonzero(row_counts(signed) <= LARGEST_TEAM)]
    joint = sp.csr_array(teams.T @ teams)
    return with_values(joint, joint.data / (output[cell_rows(joint)] + output[joint.indices]))
