"""How well the papers' expert models do, by each paper's own protocol."""

import importlib
from collections.abc import Callable

import polars as pl

from reciproca.community.database import Database, SettingValues
from reciproca.community.embeddings import kept_embeddings
from reciproca.community.sites import Site
from reciproca.engine.experts import expert_model
from reciproca.errors import InputError

STUDIES = ("svdpp", "fm", "arib", "edqau")
MOST_ANSWERS = 250_000


class Expertise(Database):
    """Both methods return one row per experiment, metric and method.

    `value` is a mean, with its 95% interval from `low` to `high`. `difference` is the method's value less that of the
    experiment's first method, with its own paired interval. `questions` is how many the row rests on.
    """

    def evaluate_expertise(
        self, *, folds: int = 10, settings: SettingValues = None, site: str | None = None
    ) -> pl.DataFrame:
        """How well `svdpp`, with these settings, and its baselines predict the expertise shown in hidden answers."""
        from reciproca.engine.evaluation.expertise import evaluate_expertise

        return self._experiments(evaluate_expertise, "svdpp", folds, settings, site)

    def evaluate_study(
        self, model: str, *, splits: int | None = None, settings: SettingValues = None, site: str | None = None
    ) -> pl.DataFrame:
        """The experiments of the paper behind `model`. `splits` counts time splits, or folds for `svdpp`."""
        name = model.strip().lower()
        if name not in STUDIES:
            raise InputError(f"There is no study of {model!r}. The studies: {', '.join(STUDIES)}.")
        paper = importlib.import_module(f"reciproca.engine.evaluation.studies.{name}")
        return self._experiments(paper.study, name, paper.SPLITS if splits is None else splits, settings, site)

    def _experiments(
        self, run: Callable[..., pl.DataFrame], model: str, splits: int, settings: SettingValues, site: str | None
    ) -> pl.DataFrame:
        from reciproca.engine.experts.published.history import History

        checked, place = expert_model(model).parse_settings(settings), Site.of(self._view(), site)
        snapshot = place.own(place.view.snapshot)
        if snapshot.answers.height > MOST_ANSWERS:
            raise InputError(
                f"These experiments fit dozens of models, so they take at most {MOST_ANSWERS:,} answers, and this site "
                f"has {snapshot.answers.height:,}. Use a smaller site, or `evaluate experts`."
            )
        with kept_embeddings(place.view.cache):
            return run(History.to_learn_from(snapshot, model), checked, splits, self._progress)
