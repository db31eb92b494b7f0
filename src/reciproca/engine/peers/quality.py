"""Academic quality in (0, 1], from venue quartiles, grants and the g-index. What is unknown is neutral."""

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array, Scores, cell_rows, ratio, row_counts
from reciproca.engine.snapshot import Snapshot

NEUTRAL = 0.5
QUARTILE_QUALITY = {1: 1.0, 2: 0.7, 3: 0.4, 4: 0.2}
GRANT_WEIGHT = {"international": 1.0, "national": 1.0, "regional": 0.5, "institutional": 0.25}
G_INDEX_HALFWAY = 10
VENUE_SHARE, GRANT_SHARE, CITATION_SHARE = 0.4, 0.2, 0.4


def paper_quality(snapshot: Snapshot) -> Scores:
    quality = snapshot.papers["quartile"].replace_strict(QUARTILE_QUALITY, default=NEUTRAL, return_dtype=pl.Float32)
    return quality.to_numpy()


def person_quality(snapshot: Snapshot) -> Scores:
    """A record of no grants or citations may only be incomplete, so those two can raise quality but not lower it."""
    papers = row_counts(snapshot.wrote)
    venues = np.where(papers > 0, ratio(snapshot.wrote @ paper_quality(snapshot), papers), NEUTRAL)
    levels = snapshot.grants["level"].replace_strict(GRANT_WEIGHT, default=NEUTRAL, return_dtype=pl.Float64)
    funding = np.bincount(snapshot.grants["person"].to_numpy(), levels.to_numpy(), snapshot.size)
    g = g_index(snapshot)
    grants = NEUTRAL + (1 - NEUTRAL) * funding / (funding + 1)
    citations = NEUTRAL + (1 - NEUTRAL) * g / (g + G_INDEX_HALFWAY)
    return (VENUE_SHARE * venues + GRANT_SHARE * grants + CITATION_SHARE * citations).astype(np.float32)


def g_index(snapshot: Snapshot) -> Array:
    """The largest g such that a person's g most cited papers have g² citations between them."""
    cited = np.bincount(snapshot.citations["cited"].to_numpy(), minlength=snapshot.papers.height)
    papers = pl.DataFrame({"person": cell_rows(snapshot.wrote), "cited": cited[snapshot.wrote.indices]})
    enough = pl.col("cited").cum_sum() >= pl.int_range(1, pl.len() + 1) ** 2
    counted = papers.sort("cited", descending=True).filter(enough.over("person"))
    return np.bincount(counted["person"].to_numpy(), minlength=snapshot.size)
