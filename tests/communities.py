"""Small communities for tests."""

import tempfile
from functools import cache

import numpy as np
import polars as pl

from reciproca import Community
from reciproca.loaders.generated import generated_community


def snapshot_of(*tables):
    with tempfile.TemporaryDirectory() as folder, Community(folder) as community:
        community.import_files(*tables)
        return community._view().snapshot


def contacts(*rows):
    """Rows of (source, target) or (source, target, time)."""
    return pl.DataFrame(list(rows), schema=["source", "target", "time"][: len(rows[0])], orient="row")


@cache
def peer_tables(size=80, seed=0):
    tables = generated_community(size, seed)
    return {name: tables[name] for name in ("people", "papers", "contacts")}


@cache
def generated_snapshot(size=80, seed=0):
    return snapshot_of(*peer_tables(size, seed).values())


@cache
def random_log(seed):
    """Messages among 30 people, with repeats, replies and ties in time; and their snapshot."""
    random = np.random.default_rng(seed)
    messages = [(int(a), int(b), int(random.integers(40))) for a, b in random.integers(10, 40, (130, 2)) if a != b]
    messages += [(b, a, time + int(random.integers(3))) for a, b, time in messages if random.random() < 0.4]
    snapshot = snapshot_of(contacts(*messages))
    row = {int(person): place for place, person in enumerate(snapshot.people["id"])}
    return [(row[a], row[b], time) for a, b, time in messages], snapshot
