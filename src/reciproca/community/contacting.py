"""Contacts and declines as they happen. Each counts in the very next list, and no model is refitted."""

import time

import numpy as np
import polars as pl

from reciproca.community.database import Database
from reciproca.community.directory import Card, locate
from reciproca.community.lookup import find_person
from reciproca.community.mailboxes import Standings
from reciproca.engine.network import REQUEST
from reciproca.engine.snapshot import Snapshot
from reciproca.errors import InputError
from reciproca.graph_schema.facts import Facts

MOST_OF_EACH_STATUS = 500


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
        pairs = Standings.of(view, locate(view, who))
        status, times = pairs.status, pairs.time
        newest = np.argsort(-times, kind="stable")
        kept = [np.flatnonzero(status[newest] == kind)[:MOST_OF_EACH_STATUS] for kind in np.unique(status)]
        shown = newest[np.sort(np.concatenate([newest[:0], *kept]))]
        people = view.snapshot.people
        rows = {
            "peer_id": people["id"].gather(pairs.other[shown]),
            "peer": people["name"].gather(pairs.other[shown]),
            "status": pl.Series(status[shown], dtype=pl.String),
            "time": pl.Series(np.where(np.isinf(times), np.nan, times)[shown], nan_to_null=True),
        }
        return pl.DataFrame(rows).drop_nulls("peer")

    def _record_message(self, table: str, sender: str | int, recipient: str | int) -> None:
        snapshot = self._view().snapshot
        self._record_live({table: _message(snapshot, find_person(snapshot, sender), find_person(snapshot, recipient))})

    def _take_step(self, table: str, who: str | int, peer: str | int, *, in_reply: bool = False) -> Card:
        result: Card = {}

        def if_new() -> Facts:
            """So that not even two servers store a retried request twice."""
            view = self._view()
            one, other = locate(view, who), locate(view, peer)
            before = Standings.of(view, one, other)
            has_heard = not np.isnan(before.heard).all()
            status = "declined" if table == "declines" else "connected" if has_heard else "sent"
            event = _message(view.snapshot, one, other, REQUEST if status == "sent" else 0)
            if in_reply and not has_heard:
                raise InputError("That person has sent no request, so there is none to accept.")
            is_new = status not in before.status
            when = event["time"][0] if is_new else float(before.time[0])
            result.update(peer_id=event["recipient"][0], peer=view.snapshot.people["name"][other], status=status)
            result["time"] = when if np.isfinite(when) else None
            return {table: event} if is_new else {}

        self._record_live(if_new)
        return result


def _message(snapshot: Snapshot, sender: int, recipient: int, occurrence: int = 0) -> pl.DataFrame:
    if sender == recipient:
        raise InputError("The sender and the recipient are the same person.")
    ids = snapshot.people["id"]
    row = {"sender": ids[sender], "recipient": ids[recipient], "time": time.time(), "occurrence": occurrence}
    return pl.DataFrame([row])
