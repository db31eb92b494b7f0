"""What members say about themselves, and what follows from it before the next refit."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

import polars as pl

from reciproca.community.database import LIVE_SOURCE, SettingValues, View
from reciproca.community.directory import Card, locate
from reciproca.community.experts import Experts, Routing, RoutingOptions, one_question
from reciproca.community.links import Links
from reciproca.community.lookup import find_person
from reciproca.community.neighbourhoods import Neighbourhoods
from reciproca.community.peers import LONGEST_LIST, Explanation, PeerFilters, Peers, current_rules
from reciproca.community.people import People, Who
from reciproca.community.sites import Site
from reciproca.errors import InputError
from reciproca.graph_schema.facts import TABLES
from reciproca.graph_schema.store import Change

LONGEST_INTERESTS = 10_000
LARGEST_CAPACITY = 1000

# Of a list made between an edit of interests and the next refit: the share of the score that the new text has.
NEW_INTERESTS_SHARE = 0.5
CANDIDATES_FOR_A_TEXT = 100


class Membership(Links, Neighbourhoods, Peers, Experts, People):
    def preferences(self, who: Who) -> Card:
        """interests, capacity, opted_out"""
        view = self._view()
        return view.snapshot.people[["interests", "capacity", "opted_out"]].row(locate(view, who), named=True)

    def set_preferences(
        self, who: Who, *, interests: str | None = None, capacity: int | None = None, opted_out: bool | None = None
    ) -> None:
        """Store what is given. A person's own word outlasts later imports. Empty interests clear them."""
        if len(interests or "") > LONGEST_INTERESTS or not 0 <= (capacity or 0) <= LARGEST_CAPACITY:
            raise InputError(
                f"Interests have up to {LONGEST_INTERESTS:,} characters, and a capacity is 0 to {LARGEST_CAPACITY:,}."
            )
        person = self.person_id(who)
        known = self.preferences(person)
        given = {"interests": interests and interests.strip(), "capacity": capacity}
        stated = {"interests": known["interests"] or "", "capacity": known["capacity"]}
        if news := {name: value for name, value in given.items() if value not in (None, stated[name])}:
            self._record_live({"preferences": pl.DataFrame([{"person": person, **news}])})
        if opted_out not in (None, known["opted_out"]):
            self.opt_out(person, opted_out=bool(opted_out))

    def recommend(
        self,
        who: Who,
        k: int = 10,
        model: str | None = None,
        settings: SettingValues = None,
        **filters: Unpack[PeerFilters],
    ) -> pl.DataFrame:
        """Peers for one person, named by name, id or ORCID.

        The columns are researcher_id, researcher, rank, peer_id, peer and score. The default model adds
        suits_you, suits_them and reasons. Until a refit has read newly edited interests, the peers of that text
        are mixed in.
        """
        from reciproca.engine.eligibility import admits

        own, view = super().recommend(who, k, model, settings, **filters), self._view()
        if view.snapshot is view.settled or not has_new_interests(view, person := find_person(view.snapshot, who)):
            return own
        people, rules = view.snapshot.people, current_rules(view, filters)
        general: PeerFilters = {**filters, "other_institutions": False}
        depth = min(k + CANDIDATES_FOR_A_TEXT, LONGEST_LIST)
        new = self.recommend_about(people["interests"][person], depth, model, settings, **general)
        eligible = [admits(rules, person, peer) for peer in people["id"].search_sorted(new["peer_id"])]
        new = new.filter(pl.Series(eligible, dtype=pl.Boolean), pl.col("score") > 0).head(k)
        if new.is_empty():
            return own
        score = pl.col("score")
        shares = zip((new, own), (NEW_INTERESTS_SHARE, 1 - NEW_INTERESTS_SHARE), strict=True)
        mixed = pl.concat(rows.with_columns(score * share / score.sum()).fill_nan(0) for rows, share in shares)
        mixed = mixed.with_columns(score.sum().over("peer_id")).unique("peer_id", keep="last", maintain_order=True)
        return (
            mixed.sort("score", descending=True, maintain_order=True)
            .head(k)
            .with_columns(
                researcher_id=pl.lit(people["id"][person]),
                researcher=pl.lit(people["name"][person]),
                rank=pl.int_range(1, pl.len() + 1).cast(own["rank"].dtype),
            )
        )

    def explain(
        self, who: Who, peer: Who, k: int = 10, settings: SettingValues = None, **filters: Unpack[PeerFilters]
    ) -> Explanation:
        """Why `peer` is, or is not, among the default model's k suggestions for `who`."""
        why, view = super().explain(who, peer, k, settings, **filters), self._view()
        if why.signals is None or not has_new_interests(view, find_person(view.snapshot, who)):
            return why
        peer_id = view.snapshot.people["id"][find_person(view.snapshot, peer)]
        for row in self.recommend(who, k, None, settings, **filters).filter(peer_id=peer_id).iter_rows(named=True):
            listed = {name: row[name] for name in ("rank", "score", "suits_you", "suits_them")}
            return replace(why, verdict=f"Number {row['rank']} on the list.", reasons=tuple(row["reasons"]), **listed)
        if why.rank is None or why.rank > k:
            return why
        return replace(why, verdict="Not listed: others fit the newly stated interests better.", rank=None)

    def route_own(
        self,
        who: Who,
        text: str,
        k: int = 5,
        *,
        body: str | None = None,
        tags: Sequence[str] | None = None,
        site: str | None = None,
        **options: Unpack[RoutingOptions],
    ) -> pl.DataFrame:
        """`route` for any person of the database, where its `asker` would be taken for a user of the site."""
        place = Site.of(self._view(), site)
        question = one_question(place, text, body, tags, None, None).with_columns(person=pl.lit(self.person_id(who)))
        return self._route(place, question, k, Routing(**options))

    def fold_live_events(self) -> None:
        """Have the next fit of each model learn from the live events so far, as it does after an import."""
        store, table = self._store(), TABLES["refits"]
        if (head := store.head()).revision > head.settled:
            store.commit([Change(table, table.encode(pl.DataFrame({"time": [time.time()], "source": LIVE_SOURCE})))])


def has_new_interests(view: View, person: int) -> bool:
    """Whether they have stated interests that the models were not fitted on."""
    return view.snapshot.people["interests"][person] not in (None, view.settled.people["interests"][person])
