"""Link analysis of who answered whom."""

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Sparse, incidence, ratio, row_counts, shares

DAMPING = 0.85
ITERATIONS = 100


def answerer_to_asker(answers: pl.DataFrame, people: int) -> Sparse:
    links = answers.filter(pl.col("person") != pl.col("asker"))
    return incidence(links["person"], links["asker"], (people, people))


def pagerank(links: Sparse) -> Array:
    """Among the people with a link, scaled so that their mean is 1 however many they are. The rest get 0."""
    linked = (row_counts(links) + links.sum(axis=0)) > 0
    restart, steps = ratio(linked, linked.sum()), shares(links)
    ranks = restart
    for _ in range(ITERATIONS):
        walked = DAMPING * (ranks @ steps)
        ranks = walked + (1 - walked.sum()) * restart
    return ranks * linked.sum()


def hubs_and_authorities(links: Sparse) -> tuple[Array, Array]:
    """HITS, with the highest of each scaled to 1."""
    hubs = authorities = np.ones(links.shape[0], np.float32)
    for _ in range(ITERATIONS):
        authorities = hubs @ links
        hubs = links @ authorities
        hubs = ratio(hubs, hubs.max())
    return hubs, ratio(authorities, authorities.max())
