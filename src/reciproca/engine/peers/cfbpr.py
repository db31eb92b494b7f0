"""The paper's two baselines: user-based collaborative filtering on one matrix of contacts C.

score(u, v) = Σ_w cosine(C[u], C[w]) · C[w, v]
"""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge

from reciproca.engine.arrays import Positions, Sparse, transposed, unit_rows
from reciproca.engine.eligibility import Ranking, Rules
from reciproca.engine.model import State
from reciproca.engine.peers.contract import PeerModel
from reciproca.engine.peers.voting import Voting
from reciproca.engine.snapshot import Snapshot


@dataclass(frozen=True)
class NeighbourSettings:
    neighbours: Annotated[int, Ge(1)] | Literal["all"] = 100
    """How many of the most similar people vote."""


class Cfbpr(PeerModel[NeighbourSettings]):
    """C holds the initial contacts: taste alone."""

    name = "cfbpr"
    settings_type = NeighbourSettings

    def __init__(self, snapshot: Snapshot, settings: NeighbourSettings, state: State) -> None:
        super().__init__(snapshot, settings, state)
        contacts = self.contacts()
        directions = unit_rows(contacts)
        halves = np.full(snapshot.size, 0.5, dtype=np.float32)  # a cosine needs no further divisor
        self._voting = Voting.of(directions, transposed(directions), halves, contacts, settings.neighbours)

    def contacts(self) -> Sparse:
        return self.snapshot.network.initial_contacts

    def best(self, people: Positions, k: int, rules: Rules) -> Ranking:
        return self._voting.best(people, k, rules)


class Ropr(Cfbpr):
    """C holds the reciprocal contacts only."""

    name = "ropr"

    def contacts(self) -> Sparse:
        return self.snapshot.network.reciprocal_contacts
