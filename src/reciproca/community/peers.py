"""Peer recommendations."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from reciproca.community.database import Database, View
from reciproca.community.lookup import find_person

if TYPE_CHECKING:
    pass

LONGEST_LIST = 1000

SettingValues = Mapping[str, object] | None


class Peers(Database):
    def recommend(
        self, who: str, k: int = 10, model: str | None = None, settings: SettingValues = None
    ) -> pl.DataFrame:
        view = self._view()
        return self._lists(view, np.array([find_person(view.snapshot, who)]), k, model, settings)

    def recommend_all(self, k: int = 10, model: str | None = None, settings: SettingValues = None) -> pl.DataFrame:
        view = self._view()
        return self._lists(view, np.flatnonzero(~view.snapshot.people["opted_out"].to_numpy()), k, model, settings)

    def _lists(self, view: View, people: Any, k: int, model: str | None, settings: SettingValues) -> pl.DataFrame:
        from reciproca.engine.peers.registry import peer_model
        from reciproca.engine.peers.rules import peer_rules

        kind = peer_model(model)
        fitted = view.fitted(kind, kind.parse_settings(settings), self._progress)
        ranking = fitted.rank(people, k, peer_rules(view.snapshot, settled=view.settled), self._progress)
        row, place = np.nonzero(ranking.people >= 0)
        names = view.snapshot.people.select("id", "name")
        asker, peer = names[people[row]], names[ranking.people[row, place]]
        return pl.DataFrame(
            {
                "researcher_id": asker["id"],
                "researcher": asker["name"],
                "rank": place + 1,
                "peer_id": peer["id"],
                "peer": peer["name"],
                "score": ranking.scores[row, place],
            }
        )
