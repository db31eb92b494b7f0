"""`svdpp`'s paper: `evaluate_expertise`, and its sweeps of the number of factors and of λ."""

from dataclasses import replace

import polars as pl

from reciproca.engine.evaluation.expertise import add_errors, evaluate_expertise, factorisation
from reciproca.engine.evaluation.studies.results import Results
from reciproca.engine.experts.published.history import History
from reciproca.engine.experts.published.svdpp import SvdppSettings, expertise
from reciproca.progress import Progress

SPLITS = 10
FACTORS = (10, 20, 50, 100)
PENALTIES = (0, 0.04, 0.1, 0.2, 0.28, 0.4)


def study(history: History, settings: SvdppSettings, splits: int, progress: Progress) -> pl.DataFrame:
    sweeps = {
        "factors": [replace(settings, factors=factors) for factors in FACTORS],
        "penalty": [replace(settings, penalty=penalty) for penalty in PENALTIES],
    }
    results = Results()
    for swept, variants in sweeps.items():
        methods = {f"{swept}={getattr(one, swept)}": factorisation(history, one) for one in (settings, *variants)}
        add_errors(results, swept, expertise(history), methods, splits, progress)
    return pl.concat([evaluate_expertise(history, settings, splits, progress), results.table()])
