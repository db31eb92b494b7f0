"""What a user could do without us. Evaluations show these beside the models."""

import numpy as np

from reciproca.engine.arrays import Positions, Rows, row_counts
from reciproca.engine.eligibility import NOBODY, Ranking, Rules, admitted_keys, fill
from reciproca.engine.kernels import Totals, add_rows, kernel, ranked, row_of, unpack
from reciproca.engine.model import NoSettings, State
from reciproca.engine.network import by_rarity
from reciproca.engine.peers.contract import PeerModel
from reciproca.engine.snapshot import Snapshot


class Popularity(PeerModel[NoSettings]):
    """score(u, v) = degree(v)"""

    name = "popularity"
    settings_type = NoSettings

    def best(self, people: Positions, k: int, rules: Rules) -> Ranking:
        found = fill(Ranking.empty(len(people), k), rules, people, self.reserves).people
        degree = row_counts(self.snapshot.network.in_touch)
        return Ranking(found, np.where(found == NOBODY, 0, degree[found]).astype(np.float32))


class AdamicAdar(PeerModel[NoSettings]):
    """score(u, v) = Σ 1 ÷ log(degree(w)), over everyone w in touch with both"""

    name = "adamic-adar"
    settings_type = NoSettings

    def __init__(self, snapshot: Snapshot, settings: NoSettings, state: State) -> None:
        super().__init__(snapshot, settings, state)
        in_touch = snapshot.network.in_touch
        self._steps = Rows.of(by_rarity(in_touch)), Rows.of(in_touch)

    def best(self, people: Positions, k: int, rules: Rules) -> Ranking:
        ranking = Ranking.empty(len(people), k)
        _best_in_two_steps(*self._steps, people, rules, Totals.over(self.snapshot.size), ranking)
        return ranking


@kernel
def _best_in_two_steps(
    first: Rows, second: Rows, people: Positions, rules: Rules, totals: Totals, ranking: Ranking
) -> None:
    for i, person in enumerate(people):
        between, weights = row_of(first, person)
        keys = admitted_keys(rules, person, totals, add_rows(totals, 0, second, between, weights))
        unpack(ranked(keys, ranking.people.shape[1]), ranking.people[i], ranking.scores[i])
