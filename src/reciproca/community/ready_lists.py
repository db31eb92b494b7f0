"""Everyone's usual list, made with the model, where many lists cost little more than a few.

Between refits, a contact or decline changes the lists of its own two people only. So a server can hand out
most lists as they are, and make afresh just those that something has touched.
"""

from collections.abc import Callable

import numpy as np
import polars as pl

from reciproca.community.database import View
from reciproca.community.directory import Card
from reciproca.engine.arrays import Mask

USUAL_LENGTH = 10
MOST_PEOPLE = 250_000  # a list takes about 3 kB


class ReadyLists:
    def __init__(self, view: View, recommend_all: Callable[[int], pl.DataFrame]) -> None:
        """`recommend_all` works on `view.settled`."""
        ids = view.settled.people["id"]
        if (kept := view.cache.load("lists")) is None:
            rows = recommend_all(USUAL_LENGTH).rechunk()
            kept = {
                "rows": rows,
                **{end: ids.search_sorted(rows[end]).to_numpy() for end in ("researcher_id", "peer_id")},
            }
            view.cache.save("lists", kept)
        self._rows, self._askers, self._peers = kept["rows"], kept["researcher_id"], kept["peer_id"]
        self._starts = np.searchsorted(self._askers, np.arange(len(ids) + 1))
        self._touched: tuple[int, Mask] = (-1, np.ones(0, dtype=bool))

    def of(self, view: View, person: int, k: int) -> list[Card] | None:
        """None if this list has to be made afresh."""
        revision, touched = self._touched
        if revision != view.head.revision:
            self._touched = _, touched = view.head.revision, self._touched_in(view)
        if k > USUAL_LENGTH or touched[person]:
            return None
        start, end = self._starts[person : person + 2].tolist()
        return self._rows.slice(start, min(k, end - start)).to_dicts()

    def _touched_in(self, view: View) -> Mask:
        now, then = view.snapshot, view.settled
        is_out, was_out = (snapshot.people["opted_out"].to_numpy() for snapshot in (now, then))
        if (was_out & ~is_out).any():  # someone who is back could be on anyone's list
            return np.ones(now.size, dtype=bool)
        touched = is_out | now.people["interests"].ne_missing(then.people["interests"]).to_numpy()
        for later, earlier in ((now.contacts, then.contacts), (now.declines, then.declines)):
            for end in ("sender", "recipient"):
                touched[later[end].slice(earlier.height).to_numpy()] = True
        if (has_left := is_out & ~was_out).any():
            touched[self._askers[has_left[self._peers]]] = True
            touched[then.network.joint_papers[np.flatnonzero(has_left)].indices] = True  # as a go-between
        return touched
