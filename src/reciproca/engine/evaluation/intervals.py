"""How sure a mean is."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 1000


class Estimate(NamedTuple):
    """A mean with its 95% interval."""

    value: float
    low: float
    high: float


def bootstrap(values: ArrayLike, units: ArrayLike | None = None) -> Estimate:
    """A seeded percentile bootstrap. Values of one unit, such as a person at several cuts, are drawn together."""
    values = np.asarray(values, dtype=np.float64)
    unit = np.arange(len(values)) if units is None else np.unique(np.asarray(units), return_inverse=True)[1]
    sums, counts = np.bincount(unit, values), np.bincount(unit)
    drawn = _times_drawn(len(sums))
    low, high = np.percentile(np.einsum("ru,u->r", drawn, sums) / np.einsum("ru,u->r", drawn, counts), [2.5, 97.5])
    return Estimate(float(values.mean()), float(low), float(high))


@lru_cache(maxsize=8)
def _times_drawn(units: int) -> NDArray[np.uint8]:
    """Resamples × units. Every metric of an evaluation shares these."""
    random = np.random.default_rng(0)
    draws = (random.integers(units, size=units) for _ in range(RESAMPLES))
    return np.stack([np.bincount(drawn, minlength=units).astype(np.uint8) for drawn in draws])
