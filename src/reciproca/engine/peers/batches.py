"""Lists for many people, a block at a time."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from reciproca.engine.arrays import Mask, Positions
from reciproca.engine.crew import Crew
from reciproca.engine.eligibility import Ranking, Rules
from reciproca.engine.peers.contract import PEOPLE_PER_BLOCK, PeerModel

MOST_ROWS_PER_BLOCK = 32_768

PeerCrew = Crew[PeerModel[Any]]


def suggestions(
    crew: PeerCrew, people: Positions, k: int, label: str | None = None, among: Mask | None = None
) -> Iterable[pl.DataFrame]:
    """The rows of `PeerModel.suggest`, in at least one part."""
    return crew.map(partial(_suggest, k), _blocks(people, k), label, among)


def rankings(crew: PeerCrew, people: Positions, k: int, label: str | None = None) -> Iterable[Ranking]:
    return crew.map(partial(_rank, k), _blocks(people, k), label)


def _blocks(people: Positions, k: int) -> list[Positions]:
    size = min(PEOPLE_PER_BLOCK, MOST_ROWS_PER_BLOCK // k + 1)
    return np.split(people.astype(np.int32), range(size, len(people), size))


def _suggest(k: int, model: PeerModel[Any], rules: Rules, people: Positions) -> pl.DataFrame:
    return model.suggest(people, k, rules)


def _rank(k: int, model: PeerModel[Any], rules: Rules, people: Positions) -> Ranking:
    return model.rank(people, k, rules)
