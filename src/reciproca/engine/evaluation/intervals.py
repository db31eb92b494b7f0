"""How sure a mean is."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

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
    random = np.random.default_rng(0)
    draws = (random.integers(len(sums), size=len(sums)) for _ in range(RESAMPLES))
    low, high = np.percentile([sums[drawn].sum() / counts[drawn].sum() for drawn in draws], [2.5, 97.5])
    return Estimate(float(values.mean()), float(low), float(high))
