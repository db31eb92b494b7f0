"""Offline evaluation of the peer models."""

import os
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import polars as pl

from reciproca.community.database import Database, SettingValues
from reciproca.community.peers import checked_length
from reciproca.errors import InputError

MOST_SPLITS = 50


class Evaluating(Database):
    def evaluate_peers(
        self,
        models: Sequence[str] | None = None,
        ks: Sequence[int] = (5, 10, 20),
        settings: SettingValues = None,
        *,
        splits: int = 3,
        window: float = 0.1,
        variants: bool = True,
        spread: bool = False,
        service_users: bool = False,
        plots: str | os.PathLike[str] | None = None,
    ) -> pl.DataFrame:
        """How well each model, fitted on the past, foresaw who would meet. By default, every model and baseline.

        The columns are model, variant, group, k, metric, value, low, high and people. Each of the `splits` cuts is
        followed by a `window` of all initial contacts. A setting goes to every model that has it. `plots` names
        a folder for charts. docs/evaluation.md defines the metrics.
        """
        from reciproca.engine.evaluation.peers import Protocol, evaluate_peers
        from reciproca.engine.peers.registry import MODELS, peer_model

        if not (1 <= splits <= MOST_SPLITS and 0 < splits * window < 1):
            raise InputError(f"Ask for 1 to {MOST_SPLITS} splits, whose windows leave some past: splits × window < 1.")
        kinds = list(dict.fromkeys(peer_model(name) for name in models or MODELS))
        given = {name.replace("-", "_"): value for name, value in (settings or {}).items()}
        known = [{field.name for field in fields(kind.settings_type)} for kind in kinds]
        if unknown := set(given).difference(*known):
            raise InputError(f"None of these models has the setting {min(unknown)!r}.")
        entrants = [
            (kind, kind.parse_settings({name: given[name] for name in given.keys() & names}))
            for kind, names in zip(kinds, known, strict=True)
        ]
        lengths = sorted({checked_length(k) for k in ks or [10]})
        protocol = Protocol(lengths, splits, window, variants, spread, service_users)
        folder = None if plots is None else _made(Path(plots))
        rows = evaluate_peers(self._view().snapshot, entrants, protocol, self._progress)
        if folder is not None:
            from reciproca.community.plots import plot_peers

            plot_peers(rows, folder)
        return rows


def _made(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder for plots cannot be made: {error}.") from error
    return folder
