"""One person's contacts and declines, found without reading everyone's."""

from typing import NamedTuple

import numpy as np
import polars as pl

from reciproca.community.database import View
from reciproca.engine.arrays import Array, incidence
from reciproca.engine.model import Model, State
from reciproca.engine.snapshot import Snapshot
from reciproca.progress import Progress, silent

TABLES = ("contacts", "declines")


class Messages(NamedTuple):
    sender: Array
    recipient: Array
    time: Array
    """-inf where there is none."""

    @classmethod
    def of(cls, rows: pl.DataFrame) -> "Messages":
        return cls(rows["sender"].to_numpy(), rows["recipient"].to_numpy(), np.fmax(rows["time"].to_numpy(), -np.inf))

    def take(self, rows: Array) -> "Messages":
        return Messages(*(column[rows] for column in self))

    def involving(self, person: int) -> Array:
        return (self.sender == person) | (self.recipient == person)


class _Mailboxes(Model[None]):
    """A model, so that it is cached like one."""

    name = "mailboxes"

    @classmethod
    def learn(cls, snapshot: Snapshot, settings: None, progress: Progress) -> State:
        """For each table: the rows that name each person, and where each person's start."""
        state: State = {}
        for table in TABLES:
            rows = snapshot.tables[table]
            ends, numbers = np.r_[rows["sender"], rows["recipient"]], np.arange(rows.height, dtype=np.int32)
            named = incidence(ends, np.tile(numbers, 2), (snapshot.size, rows.height))
            state |= {f"{table} rows": named.indices, f"{table} starts": named.indptr}
        return state

    def of(self, table: str, person: int) -> Messages:
        start, end = self.state[f"{table} starts"][person : person + 2]
        return Messages.of(getattr(self.snapshot, table)[self.state[f"{table} rows"][start:end]])


def live_messages(view: View, table: str) -> Messages:
    """Everyone's, since the last import."""
    now, then = getattr(view.snapshot, table), getattr(view.settled, table)
    return view.current(f"live {table}", lambda: Messages.of(now.slice(then.height)))


def messages_of(view: View, table: str, person: int) -> Messages:
    """Those from and to one person."""
    settled, live = view.fitted(_Mailboxes, None, silent).of(table, person), live_messages(view, table)
    return Messages(*map(np.concatenate, zip(settled, live.take(live.involving(person)), strict=True)))


class Standings(NamedTuple):
    """Where one person stands with each of their contacts. A time is that of the latest message, or NaN if none."""

    other: Array
    wrote: Array
    heard: Array
    declined: Array

    @classmethod
    def of(cls, view: View, person: int, only: int | None = None) -> "Standings":
        """Other people's declines are left out at once, so nothing in the result can betray one."""
        contacts, declines = (messages_of(view, table, person) for table in TABLES)
        is_own, is_own_decline = contacts.sender == person, declines.sender == person
        kinds = [
            (contacts.recipient[is_own], contacts.time[is_own]),
            (contacts.sender[~is_own], contacts.time[~is_own]),
            (declines.recipient[is_own_decline], declines.time[is_own_decline]),
        ]
        if only is not None:
            kinds = [(whom[whom == only], times[whom == only]) for whom, times in kinds]
        others = np.unique(np.concatenate([whom for whom, _ in kinds]))
        latest = np.full((len(kinds), len(others)), np.nan)
        for row, (whom, times) in zip(latest, kinds, strict=True):
            np.fmax.at(row, np.searchsorted(others, whom), times)
        return cls(others, *latest)

    @property
    def time(self) -> Array:
        return np.fmax(np.fmax(self.wrote, self.heard), self.declined)

    @property
    def status(self) -> Array:
        stands_declined = ~np.isnan(self.declined) & ~(self.declined < self.wrote)
        cases = {"declined": stands_declined, "received": np.isnan(self.wrote), "sent": np.isnan(self.heard)}
        return np.select(list(cases.values()), list(cases), "connected")

    @property
    def connections(self) -> Array:
        """Those whom the person has written to and heard from, the last written to first."""
        mutual = ~np.isnan(self.wrote) & ~np.isnan(self.heard)
        return self.other[mutual][np.argsort(-self.wrote[mutual], kind="stable")]
