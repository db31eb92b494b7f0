"""Lists that a server need not make again.

Everyone's usual list is made with the model, where many lists cost little more than a few. Between refits, a contact
or decline changes the lists of its own two people only, so the rest are handed out as they are. One that has to be
made afresh is kept until something touches it again.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from reciproca.community.database import View
from reciproca.community.directory import Card
from reciproca.community.mailboxes import TABLES, live_messages
from reciproca.engine.arrays import Mask
from reciproca.engine.model import State

USUAL_LENGTH = 10
MOST_PEOPLE = 250_000  # a list takes about 3 kB
MOST_FRESH_LISTS = 10_000


@dataclass
class _Since:
    """What holds until someone next opts out or edits their settings."""

    people: pl.DataFrame
    everyones: State | None
    touched: Mask
    fresh: dict[tuple[int, int, int], list[Card]] = field(default_factory=dict)
    """By person, length, and number of live messages."""


class ReadyLists:
    def __init__(self) -> None:
        self._everyones: State | None = None
        self._since: _Since | None = None

    def load(self, view: View) -> bool:
        """Take everyone's lists from the cache. False if they are not there."""
        self._everyones = self._everyones or view.cache.load("lists")
        return self._everyones is not None

    def make(self, view: View, recommend_all: Callable[[int], pl.DataFrame]) -> None:
        """`recommend_all` works on `view.settled`."""
        rows, ids = recommend_all(USUAL_LENGTH).rechunk(), view.settled.people["id"]
        askers, peers = (ids.search_sorted(rows[end]).to_numpy() for end in ("researcher_id", "peer_id"))
        starts = np.searchsorted(askers, np.arange(len(ids) + 1))
        self._everyones = {"rows": rows, "askers": askers, "peers": peers, "starts": starts}
        view.cache.save("lists", self._everyones)

    def of(self, view: View, person: int, k: int, afresh: Callable[[], list[Card]]) -> list[Card]:
        since, everyones = self._since, self._everyones
        if since is None or since.people is not view.snapshot.people or since.everyones is not everyones:
            self._since = since = _Since(view.snapshot.people, everyones, _touched(view, everyones))
        if k > USUAL_LENGTH:
            return afresh()
        messages = sum(np.count_nonzero(live_messages(view, table).involving(person)) for table in TABLES)
        if everyones is not None and not (messages or since.touched[person]):
            start, end = everyones["starts"][person : person + 2].tolist()
            return everyones["rows"].slice(start, min(k, end - start)).to_dicts()
        if (rows := since.fresh.get(key := (person, k, int(messages)))) is None:
            if len(since.fresh) >= MOST_FRESH_LISTS:
                since.fresh.clear()
            since.fresh[key] = rows = afresh()
        return rows


def _touched(view: View, everyones: State | None) -> Mask:
    """By person: an opt-out or an edit may have changed their list."""
    now, then = view.snapshot, view.settled
    is_out, was_out = (snapshot.people["opted_out"].to_numpy() for snapshot in (now, then))
    if everyones is None or (was_out & ~is_out).any():  # someone who is back could be on anyone's list
        return np.ones(now.size, dtype=bool)
    touched = is_out | now.people["interests"].ne_missing(then.people["interests"]).to_numpy()
    if (has_left := is_out & ~was_out).any():
        touched[everyones["askers"][has_left[everyones["peers"]]]] = True
        touched[then.network.joint_papers[np.flatnonzero(has_left)].indices] = True  # as a go-between
    return touched
