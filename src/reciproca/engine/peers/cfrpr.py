"""CFRPR: collaborative filtering on taste (whom one writes to) and attraction (who writes to one).

The cell c[i, j] is ⟨i wrote to j, j wrote to i⟩, and f counts the halves on which two cells agree.

    sim(u, w)   = Σ_k f(c[u, k], c[w, k]) ÷ (degree(u) + degree(w))
    CFRec(u, v) = Σ_w sim(u, w) · weight(c[w, v]),   weight = 1 if mutual, 1 − s if one-way
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
import scipy.sparse as sp
from annotated_types import Interval

from reciproca.engine.arrays import Positions, Scores, Sparse, binary, ratio, row_counts
from reciproca.engine.eligibility import Ranking, Rules, best_of
from reciproca.engine.model import State
from reciproca.engine.network import ContactNetwork
from reciproca.engine.peers.cfbpr import NeighbourSettings
from reciproca.engine.peers.contract import PeerModel
from reciproca.engine.peers.voting import Voting
from reciproca.engine.snapshot import Snapshot

Share = Annotated[float, Interval(ge=0, le=1)]
Agreement = Annotated[float, Interval(gt=0, le=100)]

DENSE_CELLS = 4_000_000


@dataclass(frozen=True)
class CfrprSettings(NeighbourSettings):
    s: Share = 0.6
    """The penalty on a one-way contact's vote."""
    s_taste: Share | None = None
    """Replaces s where the voter wrote and got no answer."""
    s_attraction: Share | None = None
    """Replaces s where the voter was written to and gave no answer."""
    taste_agreement: Agreement = 2.0
    """f where both wrote to someone who did not answer."""
    attraction_agreement: Agreement = 2.0
    """f where both left the same person unanswered."""
    as_published: bool = False
    """The paper's f, under which a one-way cell half agrees with an empty one. Everyone votes, slowly."""


class Cfrpr(PeerModel[CfrprSettings]):
    name = "cfrpr"
    settings_type = CfrprSettings

    def __init__(self, snapshot: Snapshot, settings: CfrprSettings, state: State) -> None:
        super().__init__(snapshot, settings, state)
        scorer = _AsPublished if settings.as_published else taste_and_attraction
        self.scorer: Voting | _AsPublished = scorer(snapshot.network, settings)

    def best(self, people: Positions, k: int, rules: Rules) -> Ranking:
        return self.scorer.best(people, k, rules)

    def variants(self) -> Iterator[tuple[str, Self]]:
        return self.swept("s")


def taste_and_attraction(network: ContactNetwork, settings: CfrprSettings) -> Voting:
    cells, agreements, votes = _matrices(network, settings)
    return Voting.of(cells, agreements, row_counts(network.in_touch), votes, settings.neighbours)


def _matrices(network: ContactNetwork, settings: CfrprSettings) -> tuple[Sparse, Sparse, Sparse]:
    """Σ_k f is `cells @ agreements`. Transposing swaps sent and received, so none needs to be computed."""
    mutual = network.reciprocal_contacts
    sent_only, received_only = network.sent - mutual, network.received - mutual
    cells = sp.hstack([mutual, sent_only, received_only], format="csr")
    agreements = sp.vstack(
        [
            network.in_touch + mutual,
            mutual + settings.taste_agreement * received_only,
            mutual + settings.attraction_agreement * sent_only,
        ],
        format="csr",
    )
    s_taste, s_attraction = (settings.s if s is None else s for s in (settings.s_taste, settings.s_attraction))
    return cells, agreements, mutual + (1 - s_taste) * sent_only + (1 - s_attraction) * received_only


class _AsPublished:
    """Every pair of people is similar under the paper's f, so this works on dense rows."""

    def __init__(self, network: ContactNetwork, settings: CfrprSettings) -> None:
        self._cells, self._agreements, self._votes = _matrices(network, settings)
        self._in_touch = network.in_touch
        self._one_way = binary(network.in_touch - network.reciprocal_contacts)

    def best(self, people: Positions, k: int, rules: Rules) -> Ranking:
        everyone = np.arange(self._in_touch.shape[0])
        return Ranking.stacked([best_of(rules, part, everyone, self._rows(part), k) for part in self._parts(people)])

    def scores(self, people: Positions, candidates: Positions) -> Scores:
        parts = zip(self._parts(people), self._parts(candidates), strict=True)
        return np.concatenate([np.take_along_axis(self._rows(part), wanted, axis=1) for part, wanted in parts])

    def _parts(self, rows: Positions) -> list[Positions]:
        return np.array_split(rows, 1 + len(rows) * self._in_touch.shape[0] // DENSE_CELLS)

    def _rows(self, people: Positions) -> Scores:
        degree, one_way_cells = row_counts(self._in_touch), row_counts(self._one_way)
        facing_a_contact = self._one_way[people] @ self._in_touch + self._in_touch[people] @ self._one_way
        facing_nothing = one_way_cells[people, None] + one_way_cells - facing_a_contact.toarray()
        agreement = (self._cells[people] @ self._agreements).toarray() + facing_nothing
        similarity = ratio(agreement, degree[people, None] + degree)
        similarity[np.arange(len(people)), people] = 0
        return similarity @ self._votes
