"""Everything that the signals are computed from, as of one moment, laid out for the kernel."""

from typing import NamedTuple

import numpy as np
import polars as pl
import scipy.sparse as sp

from reciproca.engine.arrays import (
    Array,
    Mask,
    Positions,
    Scores,
    Sparse,
    normalise,
    ratio,
    scale_columns,
    shares,
    summed,
    unit_rows,
)
from reciproca.engine.kernels import strongest_cells
from reciproca.engine.peers.learned.core import core_regression
from reciproca.engine.peers.learned.embedding import network_vectors
from reciproca.engine.peers.learned.reading import Reading
from reciproca.engine.peers.learned.standing import company_signals, standing_signals
from reciproca.engine.peers.learned.timeline import Clock, faded
from reciproca.engine.peers.learned.walks import (
    FIRST_STEPS,
    Ties,
    keyword_walk,
    network_walks,
    record_walks,
    venues_of,
    votes,
)
from reciproca.engine.peers.rules import is_newcomer
from reciproca.engine.snapshot import Snapshot
from reciproca.engine.text import learn_vocabulary, tf_idf

PROFILE_TERMS = 100
SEARCHED_TERMS = 12

_LIVELY = ("new peers lately", "new peers this season", "papers this season")


class Evidence(NamedTuple):
    """Like things stand side by side in one array. A `…_names` lists them, and a `…_bounds` says where each starts."""

    walk_names: Array
    """The walks, then the votes."""
    walk_bounds: Array
    out: Sparse
    """People × the go-betweens of every walk."""
    onward: Sparse
    """Go-betweens, then the voters of each vote, × people."""
    voter_weights: Scores
    profile_names: Array
    profile_bounds: Array
    profiles: Sparse
    """People × terms. Each profile has unit length."""
    vector_names: Array
    vector_bounds: Array
    vectors: Scores
    core_places: Positions
    core_links: Sparse
    core_weights: Scores
    standing_names: Array
    standing: Scores
    """Signals × people."""
    liveliness: Scores
    """By person: a rough share of the meetings to come, for choosing shortlists."""
    is_newcomer: Mask
    """Has no paper, and is in touch with nobody."""

    @classmethod
    def of(cls, snapshot: Snapshot, reading: Reading | None, *, dated: bool) -> "Evidence":
        network = snapshot.network
        clock = Clock(network.first_messages["time"] if dated else pl.Series(dtype=pl.Float64))
        ages = clock.age(network.messages["time"])
        ties = Ties.of(snapshot, ages)
        wrote = scale_columns(snapshot.wrote, faded(clock.age(snapshot.papers["time"]), 0.25))
        newcomers = is_newcomer(snapshot)
        standing = standing_signals(snapshot, clock, ages)
        liveliness = _liveliness(standing, newcomers)
        core_places, core_links, core_weights = core_regression(network.in_touch, liveliness)
        standing |= company_signals(ties, liveliness) | {"in the core": core_places < len(core_weights)}
        standing = {name: values.astype(np.float32) for name, values in standing.items()}
        words = None if reading is None else wrote @ reading.papers + reading.interests
        # Each family is packed before the next is made, so that its parts never wait in memory.
        walk_names, walk_bounds, out, onward = _packed_walks(snapshot, clock, ages, ties, wrote, words, liveliness)
        profile_names, profile_bounds, profiles = _packed_profiles(snapshot, wrote, words)
        vectors = dict(zip(("circle", "side"), network_vectors(network.in_touch), strict=True))
        if dated:
            vectors |= zip(("lasting circle", "lasting side"), network_vectors(ties.lasting), strict=True)
        if reading is not None and words is not None:
            vectors |= _theme_vectors(words @ reading.themes, ties)
        return cls(
            walk_names=walk_names,
            walk_bounds=walk_bounds,
            out=out,
            onward=onward,
            voter_weights=((ties.lasting.sum(axis=1) + 0.5) ** -0.5).astype(np.float32),
            profile_names=profile_names,
            profile_bounds=profile_bounds,
            profiles=profiles,
            vector_names=np.array(list(vectors)),
            vector_bounds=_bounds([matrix.shape[1] for matrix in vectors.values()]),
            vectors=np.ascontiguousarray(np.hstack(list(vectors.values())), dtype=np.float32),
            core_places=core_places,
            core_links=core_links,
            core_weights=core_weights,
            standing_names=np.array(list(standing)),
            standing=np.stack(list(standing.values()), dtype=np.float32),
            liveliness=liveliness,
            is_newcomer=newcomers,
        )

    def standing_in(self, name: str) -> Scores:
        return self.standing[self.standing_names.tolist().index(name)]


def keywords_of(words: Sparse) -> Sparse:
    return strongest_cells(unit_rows(words), SEARCHED_TERMS)


def as_profile(terms: Sparse) -> Sparse:
    return unit_rows(strongest_cells(terms, PROFILE_TERMS))


def _packed_walks(
    snapshot: Snapshot, clock: Clock, ages: Scores, ties: Ties, wrote: Sparse, words: Sparse | None, liveliness: Scores
) -> tuple[Array, Array, Sparse, Sparse]:
    walks = network_walks(snapshot, ties, clock, ages) | record_walks(snapshot, clock, ties, wrote)
    if words is not None:
        walks["keywords"] = keyword_walk(keywords_of(words), liveliness)
    onward = {name: walk.onward for name, walk in walks.items()} | votes(snapshot, ties)
    return (
        np.array(list(onward)),
        _bounds([matrix.shape[0] for matrix in onward.values()]),
        sp.hstack([walk.out for walk in walks.values()], format="csr"),
        sp.vstack(list(onward.values()), format="csr"),
    )


def _packed_profiles(snapshot: Snapshot, wrote: Sparse, words: Sparse | None) -> tuple[Array, Array, Sparse]:
    profiles = ({} if words is None else {"words": words}) | _record_profiles(snapshot, wrote)
    terms = [as_profile(matrix) for matrix in profiles.values()]
    return (
        np.array(list(profiles), dtype=str),
        _bounds([matrix.shape[1] for matrix in terms]),
        sp.hstack([sp.csr_array((snapshot.size, 0), dtype=np.float32), *terms], format="csr"),
    )


def _theme_vectors(own: Scores, ties: Ties) -> dict[str, Scores]:
    """Without what all texts have in common. Someone with no text stays at 0. These are large, so work is in place."""
    around = shares(strongest_cells(ties.lasting, FIRST_STEPS)) @ normalise(own)
    around += own
    centre = ratio(normalise(around).sum(axis=0), around.any(axis=1).sum())
    for themes in (own, around):
        normalise(np.subtract(themes, centre, out=themes, where=themes.any(axis=1, keepdims=True)))
    return {"themes": own, "circle's themes": around}


def _record_profiles(snapshot: Snapshot, wrote: Sparse) -> dict[str, Sparse]:
    profiles = {}
    if (venues := wrote @ venues_of(snapshot)).nnz:
        rarity = np.log((1 + snapshot.size) / (1 + np.bincount(venues.indices, minlength=venues.shape[1])))
        profiles["venues"] = scale_columns(venues.sqrt(), rarity)
    slots = snapshot.authorships.drop_nulls("affiliation")
    if not slots.is_empty():
        spelling = slots["affiliation"].rank("dense") - 1
        vocabulary, counts = learn_vocabulary(slots["affiliation"].unique().sort())
        # SciPy sets flags on its indices, which fails on memory that polars owns.
        weights = wrote[slots["person"].to_numpy().copy(), slots["paper"].to_numpy().copy()] ** 2
        signed = summed(slots["person"], spelling, weights, (snapshot.size, counts.shape[0]))
        profiles["address"] = signed @ tf_idf(counts, vocabulary)
    return profiles


def _liveliness(standing: dict[str, Array], newcomers: Mask) -> Scores:
    rates = [np.exp(values) for name, values in standing.items() if name in _LIVELY]
    total = sum(rates, start=np.full(len(standing["degree"]), 1e-3))
    total = total - total.min(initial=np.inf) + 1e-3
    total[newcomers] = total.mean()
    return (total / total.sum()).astype(np.float32)


def _bounds(widths: list[int]) -> Array:
    return np.cumsum([0, *widths], dtype=np.int64)
