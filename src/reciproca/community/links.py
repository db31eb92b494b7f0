"""Members' personal links. The store holds only the hashes of their tokens."""

import hashlib
import secrets
import threading
import time
from urllib.parse import quote

import polars as pl

from reciproca.community.database import Database, View
from reciproca.community.directory import by_id
from reciproca.community.lookup import find_person
from reciproca.community.people import Who
from reciproca.graph_schema.facts import TABLES
from reciproca.graph_schema.store import Store

_REVOKED = ""


class _Issued:
    """The links that work. Each row of the store is read once."""

    def __init__(self) -> None:
        self.by_person: dict[str, tuple[str, float]] = {}
        """The digest of each person's token, and when it was issued."""
        self.by_digest: dict[str, str] = {}
        self._revision = 0
        self._reading = threading.Lock()

    def catch_up(self, store: Store, revision: int) -> None:
        with self._reading:
            while self._revision < revision:
                head = store.head()
                chunks = list(store.scan(TABLES["links"], self._revision, revision))
                if store.head().settled_with(head):  # else rows may have been erased under us
                    for rows in chunks:
                        self._note(rows)
                    self._revision = revision

    def _note(self, rows: pl.DataFrame) -> None:
        for person, digest, when in rows[["person", "digest", "time"]].iter_rows():
            if earlier := self.by_person.pop(person, None):
                self.by_digest.pop(earlier[0], None)
            if digest != _REVOKED:
                self.by_person[person], self.by_digest[digest] = (digest, when), person


class Links(Database):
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
        addresses = view.derived("addresses", lambda: self._addresses(view))
        issued = view.snapshot.people.select("id", "name")[rows].with_columns(
            email=addresses.gather(rows), issued=time.time(), token=pl.Series(tokens, dtype=pl.String)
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
        person = self._issued(view).by_digest.get(_digest(token))
        row = None if person is None else by_id(view, person)  # never by name, or a namesake could inherit a link
        return None if row is None or view.snapshot.people["name"][row] is None else view.snapshot.people["id"][row]

    def _issued(self, view: View) -> _Issued:
        """At least as new as the view, whoever issued or revoked them."""
        issued = view.derived("links", _Issued)
        issued.catch_up(self._store(), view.head.revision)
        return issued

    def _linked(self, view: View) -> pl.DataFrame:
        """alias, issued, row. Someone who was two people when links were issued has two."""
        links = [(person, when) for person, (_, when) in self._issued(view).by_person.copy().items()]
        rows = pl.DataFrame(links, {"alias": pl.String, "issued": pl.Float64}, orient="row")
        return rows.join(view.snapshot.aliases.rename({"person": "row"}), on="alias")

    def _replace_links(self, view: View, rows: list[int], *new: pl.DataFrame) -> None:
        linked = self._issued(view).by_person
        aliases = view.snapshot.aliases.filter(pl.col("person").is_in(rows))["alias"]
        old = pl.DataFrame({"person": [alias for alias in aliases if alias in linked]}, {"person": pl.String})
        revoked = old.with_columns(digest=pl.lit(_REVOKED), time=time.time())
        self._record_live({"links": pl.concat([revoked, *new], how="diagonal")})

    def _addresses(self, view: View) -> pl.Series:
        """By person: the e-mail address that a table of people gave, or else one that a file knew them by."""
        store, aliases = self._store(), view.settled.aliases
        profiles = store.rows(TABLES["people"], 0, view.head.revision).select("email", alias="person").drop_nulls()
        known_by = aliases.filter(pl.col("alias").str.contains("@", literal=True)).with_columns(email="alias")
        found = pl.concat([known_by, profiles.join(aliases, on="alias", maintain_order="left")], how="diagonal")
        found = found.unique("person", keep="last")
        return pl.repeat(None, view.settled.size, dtype=pl.String, eager=True).scatter(found["person"], found["email"])


def sign_in_link(site: str, token: str) -> str:
    return f"{site.rstrip('/')}/#token={quote(token, safe='')}"


def _digest(token: str) -> str:
    """A token has 256 random bits, so a quick hash without salt is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
