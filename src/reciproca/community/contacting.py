"""Contacts and declines as they happen. Each counts in the very next list, and no model is refitted."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress

import polars as pl

from reciproca.community.database import LIVE_SOURCE, Database
from reciproca.community.directory import Card, locate
from reciproca.community.lookup import find_person
from reciproca.engine.network import REQUEST
from reciproca.engine.snapshot import Snapshot
from reciproca.errors import InputError, StoreError
from reciproca.graph_schema.facts import TABLES
from reciproca.graph_schema.store import Change

MOST_OF_EACH_STATUS = 500

_WRITING = threading.Lock()  # SQLite makes rival writers sleep and retry, which is slower than a queue


class Contacting(Database):
    def record_contact(self, sender: str | int, recipient: str | int) -> None:
        """`sender` has just written to `recipient`, first or in reply."""
        self._record_message("contacts", sender, recipient)

    def record_decline(self, sender: str | int, recipient: str | int) -> None:
        """`sender` does not want `recipient` as a peer. Neither is suggested to the other again."""
        self._record_message("declines", sender, recipient)

    def send_request(self, sender: str | int, recipient: str | int) -> Card:
        """Ask to get in touch, unless that has been done. The result is the pair's row of the sender's `inbox`."""
        return self._take_step("contacts", sender, recipient)

    def accept_request(self, who: str | int, sender: str | int) -> Card:
        """The same in reply. It also takes back one's own decline of that request."""
        return self._take_step("contacts", who, sender, in_reply=True)

    def decline(self, who: str | int, peer: str | int) -> Card:
        """Turn down a request or a suggestion, unless that has been done. `peer` is not told."""
        return self._take_step("declines", who, peer)

    def inbox(self, who: str | int) -> pl.DataFrame:
        """peer_id, peer, status, time: where a person stands with each of their contacts, newest first.

        The status is received, sent, connected or declined (by this person).
        """
        view = self._view()
        rows = _standings(view.snapshot, locate(view, who)).drop("heard")
        return rows.filter(pl.int_range(pl.len()).over("status") < MOST_OF_EACH_STATUS)

    def _record_message(self, table: str, sender: str | int, recipient: str | int) -> None:
        snapshot = self._view().snapshot
        self._record_live({table: _message(snapshot, find_person(snapshot, sender), find_person(snapshot, recipient))})

    def _take_step(self, table: str, who: str | int, peer: str | int, *, in_reply: bool = False) -> Card:
        result: Card = {}

        def if_new() -> Iterator[Change]:
            """Runs while other writers wait, so that not even two servers store a retried request twice."""
            view = self._view()
            one, other = locate(view, who), locate(view, peer)
            event = _message(view.snapshot, one, other)
            before = next(_standings(view.snapshot, one, other).iter_rows(named=True), {"status": None, "heard": False})
            if in_reply and not before["heard"]:
                raise InputError("That person has sent no request, so there is none to accept.")
            status = "declined" if table == "declines" else "connected" if before["heard"] else "sent"
            result.update(peer_id=event["recipient"][0], peer=view.snapshot.people["name"][other], status=status)
            result["time"] = before["time"] if before["status"] == status else event["time"][0]
            if status == "sent":
                event = event.with_columns(occurrence=REQUEST)
            if before["status"] != status:
                yield Change(TABLES[table], TABLES[table].encode(event.with_columns(source=pl.lit(LIVE_SOURCE))))

        with _WRITING:
            self._store().commit(if_new(), live=True)
        with suppress(StoreError):  # the event is safe, and the next publication will show it
            self._publish()
        return result


def _message(snapshot: Snapshot, sender: int, recipient: int) -> pl.DataFrame:
    if sender == recipient:
        raise InputError("The sender and the recipient are the same person.")
    ids = snapshot.people["id"]
    return pl.DataFrame([{"sender": ids[sender], "recipient": ids[recipient], "time": time.time(), "occurrence": 0}])


def _standings(snapshot: Snapshot, person: int, only: int | None = None) -> pl.DataFrame:
    """Other people's declines are never read here, so nothing in the result can betray one."""

    def events(rows: pl.DataFrame, own: str, other: str, kind: str) -> pl.LazyFrame:
        found = rows.lazy().filter(pl.col(own) == person).select("time", other=other, kind=pl.lit(kind))
        return found if only is None else found.filter(other=only)

    def latest(kind: str) -> pl.Expr:
        return pl.col("time").fill_null(float("-inf")).filter(kind=kind).max().alias(kind)

    all_events = [
        events(snapshot.contacts, "sender", "recipient", "wrote"),
        events(snapshot.contacts, "recipient", "sender", "heard"),
        events(snapshot.declines, "sender", "recipient", "declined"),
    ]
    pairs = (
        pl.concat(all_events).group_by("other").agg(pl.col("time").max(), *map(latest, ("wrote", "heard", "declined")))
    )
    wrote, heard, declined = pl.col("wrote"), pl.col("heard"), pl.col("declined")
    status = (
        pl.when(declined.is_not_null() & (declined >= wrote).fill_null(True))
        .then(pl.lit("declined"))
        .when(wrote.is_null())
        .then(pl.lit("received"))
        .when(heard.is_null())
        .then(pl.lit("sent"))
        .otherwise(pl.lit("connected"))
    )
    ordered = pairs.sort("time", "other", descending=[True, False], nulls_last=True)
    rows = ordered.select("other", status.alias("status"), "time", heard.is_not_null()).collect()
    named = snapshot.people.select(peer_id="id", peer="name")[rows["other"]]
    return named.hstack(rows.drop("other")).drop_nulls("peer")
