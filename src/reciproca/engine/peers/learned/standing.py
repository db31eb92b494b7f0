"""Signals about one person, whoever asks: how active, sought after and responsive they are."""

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Scores, cell_rows, row_counts, shares
from reciproca.engine.peers.learned.timeline import Clock, faded
from reciproca.engine.peers.learned.walks import Ties
from reciproca.engine.snapshot import Snapshot

HALF_LIVES = {"now": 0.003, "lately": 0.015, "this season": 0.06, "this era": 0.25}


def standing_signals(snapshot: Snapshot, clock: Clock, ages: Scores) -> dict[str, Array]:
    """By name, one value for each person. `ages` are those of the network's messages."""
    network, size = snapshot.network, snapshot.size
    senders, recipients = (network.messages[side].to_numpy() for side in ("sender", "recipient"))
    silence, tenure = np.ones(size, np.float32), np.zeros(size, np.float32)
    paper_ages = clock.age(snapshot.papers["time"])[snapshot.wrote.indices]
    for people, when in ((senders, ages), (cell_rows(snapshot.wrote), paper_ages)):
        np.minimum.at(silence, people, when)
        np.maximum.at(tenure, people, when)
    np.maximum.at(tenure, recipients, ages)
    degree = np.log1p(row_counts(network.in_touch))
    signals = {
        "degree": degree,
        "degree²": (degree - 3) ** 2 / 4,
        "silence": silence,
        "log silence": np.log(silence + 0.001),
        "tenure": tenure,
        "log tenure": np.log(tenure + 0.01),
    }
    if not snapshot.network.contacts.is_empty():
        signals |= _from_contacts(snapshot, clock)
    if not snapshot.authorships.is_empty():
        signals |= _from_papers(snapshot, clock)
    return signals


def company_signals(ties: Ties, liveliness: Scores) -> dict[str, Array]:
    """What a person's own contacts are like."""
    return {
        "lively company": shares(ties.recent) @ np.log(liveliness * len(liveliness) + 0.05),
        "well-connected company": shares(ties.lasting) @ np.log1p(row_counts(ties.lasting)),
    }


def _from_contacts(snapshot: Snapshot, clock: Clock) -> dict[str, Array]:
    def total(people: Array, weights: Array) -> Array:
        return np.bincount(people, weights, snapshot.size)

    first = snapshot.network.first_messages
    writers, written_to, answered = (first[column].to_numpy() for column in ("sender", "recipient", "answered"))
    first_ages = clock.age(first["time"])
    signals = {}
    for when, half_life in HALF_LIVES.items():
        weights = faded(first_ages, half_life)
        approaches, approached = total(writers, weights), total(written_to, weights)
        was_answered, answers = total(writers, weights * answered), total(written_to, weights * answered)
        signals[f"approaches {when}"] = _log_count(approaches)
        signals[f"approached {when}"] = _log_count(approached)
        signals[f"new peers {when}"] = _log_count(was_answered + answers)
    usual = 2 * (answered.mean() + 0.01)
    signals["answers"] = np.log((answers + usual) / (approached + 2))
    signals["is answered"] = np.log((was_answered + usual) / (approaches + 2))
    return signals


def _from_papers(snapshot: Snapshot, clock: Clock) -> dict[str, Array]:
    ages = clock.age(snapshot.papers["time"])
    slots = snapshot.authorships.with_columns(team=pl.len().over("paper"))
    authors, papers, position, team = (slots[column].to_numpy() for column in ("person", "paper", "position", "team"))

    def total(weights: Array) -> Array:
        return np.bincount(authors, weights, snapshot.size)

    era = faded(ages, HALF_LIVES["this era"])[papers]
    return {
        "papers this season": _log_count(total(faded(ages, HALF_LIVES["this season"])[papers])),
        "papers this era": _log_count(total(era)),
        "papers": _log_count(row_counts(snapshot.wrote)),
        "first author": _log_count(total(era * (position == 1))),
        "last author": _log_count(total(era * (position == team) * (team > 1))),
        "team size": np.log((total(era * np.minimum(team, 20)) + 3) / (total(era) + 1)),
    }


def _log_count(counts: Array) -> Array:
    return np.log(counts + 0.3)
