"""Lists for many people at once, in which nobody is suggested too often."""

import math
from typing import Any

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Mask, Positions
from reciproca.engine.eligibility import NOBODY, Rules
from reciproca.engine.kernels import THREADS, kernel
from reciproca.engine.peers.contract import PEOPLE_PER_BLOCK, PeerModel
from reciproca.progress import Progress, silent

STARS = 0.01
SHARE_OF_STARS_LOAD = 0.48
SLACK = 1.25  # with a limit at the very mean, the last lists would get whoever is left, however poor a fit


def spread(model: PeerModel[Any], people: Positions, k: int, rules: Rules, progress: Progress = silent) -> pl.DataFrame:
    """As `model.suggest`, but with nobody on even half as many lists as the top 1% are on average without it.

    The people most likely to act on a suggestion choose first. Whoever reaches the limit is no longer eligible.
    """
    size = model.snapshot.size
    plain = model.rank(people, k, rules).people
    room = np.full(size, load_limit(np.bincount(plain[plain != NOBODY], minlength=size), rules.allowed))
    wanted = np.zeros(size, dtype=np.int64)
    wanted[people] = (plain != NOBODY).sum(axis=1)
    queue = model.reserves[wanted[model.reserves] > 0]
    turns = np.array_split(queue, 1 + len(queue) // (THREADS * PEOPLE_PER_BLOCK))
    lists = [model.suggest(queue[:0], k, rules)]
    for waiting in progress(turns, "Spreading the load"):
        while len(waiting):
            offers = model.suggest(waiting, 3 * k, rules._replace(allowed=rules.allowed & (room > 0)))
            taken, served = _take(offers["person"].to_numpy(), offers["peer"].to_numpy(), wanted, room)
            lists.append(offers.filter(taken))
            if not served.any():
                room += 1  # a full list matters more than the limit
            waiting = waiting[~served[waiting]]
    rows = pl.concat(lists).sort("person", maintain_order=True)
    return rows.with_columns(rank=pl.int_range(1, pl.len() + 1, dtype=pl.Int32).over("person"))


def load_limit(exposure: Array, allowed: Mask) -> int:
    stars = np.sort(exposure)[-math.ceil(STARS * len(exposure)) :]
    return max(int(SHARE_OF_STARS_LOAD * stars.mean()), math.ceil(SLACK * exposure.sum() / max(allowed.sum(), 1)))


@kernel
def _take(askers: Positions, peers: Positions, wanted: Array, room: Array) -> tuple[Mask, Mask]:
    """Each asker in turn takes their best offers that have room: a whole list, or for now nothing."""
    taken, served = np.zeros(len(askers), np.bool_), np.zeros(len(wanted), np.bool_)
    start = 0
    while start < len(askers):
        asker, end, found = askers[start], start, 0
        while end < len(askers) and askers[end] == asker:
            taken[end] = found < wanted[asker] and room[peers[end]] > 0
            found += taken[end]
            end += 1
        served[asker] = found == wanted[asker]
        for offer in range(start, end):
            taken[offer] &= served[asker]
            room[peers[offer]] -= taken[offer]
        start = end
    return taken, served
