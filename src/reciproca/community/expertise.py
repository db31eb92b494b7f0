"""How well the papers' expert models do, by each paper's own protocol."""

import importlib
from collections.abc import Mapping

import polars as pl

from reciproca.community.database import Database
from reciproca.community.embeddings import kept_embeddings
from reciproca.engine.experts import expert_model
from reciproca.errors import InputError

STUDIES = ("svdpp", "fm", "arib", "edqau")


class Expertise(Database):
    """Both methods return one row per experiment, metric and method.

    `value` is a mean, with its 95% interval from `low` to `high`. `difference` is the method's value less that of the
    experiment's first method, with its own paired interval. `questions` is how many the row rests on.
    """

    def evaluate_expertise(self, *, folds: int = 10, settings: Mapping[str, object] | None = None) -> pl.DataFrame:
        """How well `svdpp`, with these settings, and its baselines predict the expertise shown in hidden answers."""
        from reciproca.engine.evaluation.expertise import evaluate_expertise
        from reciproca.engine.experts.published.site import Site

        checked = expert_model("svdpp").parse_settings(settings)
        return evaluate_expertise(Site.to_learn_from(self._view().settled, "svdpp"), checked, folds, self._progress)

    def evaluate_study(
        self, model: str, *, splits: int | None = None, settings: Mapping[str, object] | None = None
    ) -> pl.DataFrame:
        """The experiments of the paper behind `model`. `splits` counts time splits, or folds for `svdpp`."""
        from reciproca.engine.experts.published.site import Site

        name = model.strip().lower()
        if name not in STUDIES:
            raise InputError(f"There is no study of {model!r}. The studies: {', '.join(STUDIES)}.")
        checked, view = expert_model(name).parse_settings(settings), self._view()
        paper = importlib.import_module(f"reciproca.engine.evaluation.studies.{name}")
        site = Site.to_learn_from(view.settled, name)
        with kept_embeddings(view.cache):
            return paper.study(site, checked, paper.SPLITS if splits is None else splits, self._progress)
