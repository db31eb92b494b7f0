"""Lists for many people at once, in which nobody is suggested too often."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Mask, Positions
from reciproca.engine.crew import Crew
from reciproca.engine.eligibility import NOBODY, Rules
from reciproca.engine.kernels import kernel
from reciproca.engine.peers.batches import PeerCrew, rankings, suggestions
from reciproca.engine.peers.contract import PeerModel

STARS = 0.01
SHARE_OF_STARS_LOAD = 0.48
SLACK = 1.25  # with a limit at the very mean, the last lists would get whoever is left, however poor a fit
# The lists depend on these two, so neither may depend on the machine. Long turns give a cluster enough to do.
PEOPLE_PER_TURN = 2048
MOST_TURNS = 64

_PLACE_IN_LIST = pl.int_range(1, pl.len() + 1, dtype=pl.Int32).over("person")


def spread(model: PeerModel[Any], people: Positions, k: int, rules: Rules) -> pl.DataFrame:
    """As `model.suggest`, but with nobody on even half as many lists as the top 1% are on average without it."""
    return pl.concat(spread_lists(Crew(model, rules), people, k)).sort("person", maintain_order=True)


def spread_lists(crew: PeerCrew, people: Positions, k: int) -> Iterator[pl.DataFrame]:
    """The people most likely to act on a suggestion choose first. Whoever reaches the limit is no longer eligible.

    Lists come in that order. The crew scores the offers, but the choosing is done here, in one sequence.
    """
    model, lengths = crew.model, []
    exposure, wanted = np.zeros((2, model.snapshot.size), np.int64)
    for plain, _ in rankings(crew, people, k, "Measuring the load"):
        np.add.at(exposure, plain[plain != NOBODY], 1)
        lengths.append((plain != NOBODY).sum(axis=1))
    wanted[people] = np.concatenate(lengths)
    room, served = np.full_like(wanted, load_limit(exposure, crew.rules.allowed)), np.zeros(len(wanted), bool)
    queue = model.reserves[wanted[model.reserves] > 0]
    turns = np.array_split(queue, min(1 + len(queue) // PEOPLE_PER_TURN, MOST_TURNS))
    if not len(queue):
        yield from suggestions(crew, queue, k)
    for waiting in crew.progress(turns, "Spreading the load"):
        while len(waiting):
            for offers in suggestions(crew, waiting, 3 * k, among=room > 0):
                taken = _take(offers["person"].to_numpy(), offers["peer"].to_numpy(), wanted, room, served)
                yield offers.filter(taken).with_columns(rank=_PLACE_IN_LIST)
            if not served[waiting].any():
                room += 1  # a full list matters more than the limit
            waiting = waiting[~served[waiting]]


def load_limit(exposure: Array, allowed: Mask) -> int:
    stars = np.sort(exposure)[-math.ceil(STARS * len(exposure)) :]
    return max(int(SHARE_OF_STARS_LOAD * stars.mean()), math.ceil(SLACK * exposure.sum() / max(allowed.sum(), 1)))


@kernel
def _take(askers: Positions, peers: Positions, wanted: Array, room: Array, served: Mask) -> Mask:
    """Each asker in turn takes their best offers that have room: a whole list, or for now nothing."""
    taken, start = np.zeros(len(askers), np.bool_), 0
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
    return taken
