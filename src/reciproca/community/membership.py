"""Members' personal links, and what they say about themselves."""

import hashlib
import secrets
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Unpack
from urllib.parse import quote

import polars as pl

from reciproca.community.database import LIVE_SOURCE, View
from reciproca.community.directory import Card, locate
from reciproca.community.experts import Experts, Routing, RoutingOptions, one_question
from reciproca.community.lookup import find_person
from reciproca.community.neighbourhoods import Neighbourhoods
from reciproca.community.peers import LONGEST_LIST, PeerFilters, Peers, SettingValues, current_rules
from reciproca.community.people import People, Who
from reciproca.community.sites import Site
from reciproca.errors import InputError, NotFoundError
from reciproca.graph_schema.facts import TABLES
from reciproca.graph_schema.store import Change, Head, Store

LONGEST_INTERESTS = 10_000
LARGEST_CAPACITY = 1000

# Of a list made between an edit of interests and the next refit: the share of the score that the new text has.
NEW_INTERESTS_SHARE = 0.5
CANDIDATES_FOR_A_TEXT = 100

_REVOKED = ""
_READING_LINKS = threading.Lock()  # so that requests which arrive together read them once


@dataclass(frozen=True)
class _Links:
    head: Head = field(default_factory=lambda: Head("", 0, 0))
    by_person: dict[str, tuple[str, float]] = field(default_factory=dict)
    """The digest of each person's token, and when it was issued."""
    by_digest: dict[str, str] = field(default_factory=dict)

    def caught_up(self, store: Store) -> "_Links":
        while True:
            head = store.head()
            start = self if self.head.settled_with(head) else _Links()  # else some may have been erased
            chunks = list(store.scan(TABLES["links"], start.head.revision, head.revision))
            if store.head().settled_with(head):
                break
        if not chunks:
            return replace(start, head=head)
        rows = pl.concat(chunks).select("person", "digest", "time").iter_rows()
        stated = start.by_person | {person: (digest, when) for person, digest, when in rows}
        by_person = {person: link for person, link in stated.items() if link[0] != _REVOKED}
        return _Links(head, by_person, {digest: person for person, (digest, _) in by_person.items()})


class Membership(Neighbourhoods, Peers, Experts, People):
    _known_links = _Links()

    def issue_links(self, *people: Who, members: bool = False) -> pl.DataFrame:
        """id, name, email, issued, token: a new link for each of these people, which replaces any earlier one.

        `members` adds every member who has none. Only hashes are stored, so the tokens cannot be shown again.
        """
        view = self._view()
        rows = [find_person(view.snapshot, who) for who in people]
        if members:
            linked = self._linked(view)["row"].to_list()
            rows += sorted(set(view.snapshot.people["member"].arg_true()).difference(linked))
        rows = list(dict.fromkeys(rows))
        tokens = [secrets.token_urlsafe(32) for _ in rows]
        issued = view.snapshot.people.select("id", "name")[rows].with_columns(
            email=self._addresses(view).gather(rows), issued=time.time(), token=pl.Series(tokens, dtype=pl.String)
        )
        digests = pl.Series(map(_digest, tokens), dtype=pl.String)
        self._replace_links(view, rows, issued.select(person="id", digest=digests, time="issued"))
        return issued

    def revoke_links(self, *people: Who) -> None:
        view = self._view()
        self._replace_links(view, [find_person(view.snapshot, who) for who in people])

    def links(self) -> pl.DataFrame:
        """id, name, issued: who has a link."""
        view = self._view()
        linked = self._linked(view).group_by("row").agg(pl.col("issued").max()).sort("row")
        return view.snapshot.people.select("id", "name")[linked["row"]].with_columns(linked["issued"])

    def link_holder(self, token: str) -> str | None:
        """The id of the person whose link has this token."""
        view = self._view()
        person = self._links(view).by_digest.get(_digest(token))
        try:
            return None if person is None else view.snapshot.people["id"][locate(view, person)]
        except NotFoundError:
            return None

    def preferences(self, who: Who) -> Card:
        """interests, capacity, opted_out"""
        view = self._view()
        return view.snapshot.people.select("interests", "capacity", "opted_out").row(locate(view, who), named=True)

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

    def _links(self, view: View) -> _Links:
        """At least as new as the view, whoever issued or revoked them."""
        known = self._known_links.head
        if known.store_id != view.head.store_id or known.revision < view.head.revision:
            with _READING_LINKS:
                self._known_links = self._known_links.caught_up(self._store())
        return self._known_links

    def _linked(self, view: View) -> pl.DataFrame:
        """alias, issued, row. Someone who was two people when links were issued has two."""
        links = [(person, when) for person, (_, when) in self._links(view).by_person.items()]
        rows = pl.DataFrame(links, {"alias": pl.String, "issued": pl.Float64}, orient="row")
        return rows.join(view.snapshot.aliases.rename({"person": "row"}), on="alias")

    def _replace_links(self, view: View, rows: list[int], *new: pl.DataFrame) -> None:
        old = self._linked(view).filter(pl.col("row").is_in(rows))
        revoked = old.with_columns(digest=pl.lit(_REVOKED), time=time.time()).select("digest", "time", person="alias")
        if (links := pl.concat([revoked, *new], how="diagonal")).height:
            self._record_live({"links": links})

    def _addresses(self, view: View) -> pl.Series:
        """By person: the e-mail address that a table of people gave, or else one that a file knew them by."""
        store, aliases = self._store(), view.snapshot.aliases
        profiles = store.rows(TABLES["people"], 0, view.head.revision).select("email", alias="person").drop_nulls()
        known_by = aliases.filter(pl.col("alias").str.contains("@", literal=True)).with_columns(email="alias")
        found = pl.concat([known_by, profiles.join(aliases, on="alias", maintain_order="left")], how="diagonal")
        found = found.unique("person", keep="last")
        return pl.repeat(None, view.snapshot.size, dtype=pl.String, eager=True).scatter(found["person"], found["email"])


def has_new_interests(view: View, person: int) -> bool:
    """Whether they have stated interests that the models were not fitted on."""
    return view.snapshot.people["interests"][person] not in (None, view.settled.people["interests"][person])


def sign_in_link(site: str, token: str) -> str:
    return f"{site.rstrip('/')}/#token={quote(token, safe='')}"


def _digest(token: str) -> str:
    """A token has 256 random bits, so a quick hash without salt is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
