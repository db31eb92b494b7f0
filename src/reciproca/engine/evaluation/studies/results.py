"""The table that every study returns: each method's mean, and how far it is from the paper's model."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import polars as pl

from reciproca.engine.arrays import Array
from reciproca.engine.evaluation.intervals import bootstrap
from reciproca.errors import InputError

_NUMBERS = ("value", "low", "high", "difference", "difference_low", "difference_high")
SCHEMA = {
    **dict.fromkeys(("experiment", "metric", "method"), pl.String),
    **dict.fromkeys(_NUMBERS, pl.Float64),
    "questions": pl.Int64,
}


class Results:
    """Gathers values split by split. The first method of an experiment is the one that the others are compared to."""

    def __init__(self) -> None:
        self._values: dict[tuple[str, str], dict[str, list[Array]]] = defaultdict(lambda: defaultdict(list))

    def add(self, experiment: str, method: str, metrics: Mapping[str, Array], questions: Array) -> None:
        """Every method gives the same cases in the same order. `questions` says which belong together."""
        for metric, values in metrics.items():
            self._values[experiment, metric][method].append(np.column_stack([values, questions]))

    def table(self) -> pl.DataFrame:
        rows = []
        for (experiment, metric), methods in self._values.items():
            first = None
            for method, parts in methods.items():
                values, questions = np.concatenate(parts).T
                if not len(values):
                    continue
                if metric == "RMSE":
                    numbers = [*np.sqrt(bootstrap(values, questions)), None, None, None]
                else:
                    differences = [None] * 3 if first is None else bootstrap(values - first, questions)
                    numbers = [*bootstrap(values, questions), *differences]
                first = values if first is None else first
                rows.append((experiment, metric, method, *numbers, len(np.unique(questions))))
        if not rows:
            raise InputError("No later question was answered by someone who had answered before. Import more history.")
        return pl.DataFrame(rows, SCHEMA, orient="row")


def errors(predicted: Array, actual: Array) -> dict[str, Array]:
    """By case. `Results` takes the root of RMSE's mean."""
    squared = np.square(predicted - actual)
    return {"RMSE": squared, "MAE": np.abs(predicted - actual), "MSE": squared}


def ranks(scores: Array) -> Array:
    """Each cell's place in its row, from 1 for the highest. Ties are broken at random, the same way on every run."""
    order = np.lexsort((np.random.default_rng(0).random(scores.shape), -scores))
    return np.argsort(order, axis=1) + 1
