"""Contacts and declines as they happen. Each counts in the very next list, and no model is refitted."""

import time

import polars as pl

from reciproca.community.database import Database
from reciproca.community.lookup import find_person
from reciproca.errors import InputError


class Contacting(Database):
    def record_contact(self, sender: str | int, recipient: str | int) -> None:
        """`sender` has just written to `recipient`, first or in reply."""
        self._record_message("contacts", sender, recipient)

    def record_decline(self, sender: str | int, recipient: str | int) -> None:
        """`sender` does not want `recipient` as a peer. Neither is suggested to the other again."""
        self._record_message("declines", sender, recipient)

    def _record_message(self, table: str, sender: str | int, recipient: str | int) -> None:
        snapshot = self._view().snapshot
        one, other = find_person(snapshot, sender), find_person(snapshot, recipient)
        if one == other:
            raise InputError("The sender and the recipient are the same person.")
        ids = snapshot.people["id"]
        event = {"sender": ids[one], "recipient": ids[other], "time": time.time(), "occurrence": 0}
        self._record_live({table: pl.DataFrame([event])})
