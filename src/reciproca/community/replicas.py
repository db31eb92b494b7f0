"""What a worker of a cluster is sent, and what it does with it. It opens no database and learns nothing anew."""

import io
import pickle
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from reciproca.community.batches import as_ipc
from reciproca.engine.arrays import Array, Mask
from reciproca.engine.crew import narrowed
from reciproca.engine.eligibility import Rules
from reciproca.engine.model import Model
from reciproca.engine.peers.contract import PeerModel
from reciproca.engine.snapshot import Snapshot
from reciproca.errors import ReciprocaError

# Aliases hold e-mail addresses. Of the others, the rules have all that scoring needs.
_READ_BY_NO_MODEL = ("aliases", "declines", "conflicts", "pairings", "invitations")
_OF_PEERS_ONLY = ("contacts",)
_OF_EXPERTS_ONLY = ("questions", "answers", "reactions", "votes", "badges", "user_totals")


class ClusterError(ReciprocaError):
    """The cluster cannot be reached, or cannot do the job."""


def packed(model: Model[Any], rules: Rules, settled: Snapshot, current: Snapshot) -> bytes:
    """Unpickled and called, this gives a `Replica`."""
    withheld = _READ_BY_NO_MODEL + (_OF_EXPERTS_ONLY if isinstance(model, PeerModel) else _OF_PEERS_ONLY)
    empty = {name: settled.tables[name].clear() for name in withheld}
    snapshots = replace(settled, **empty), None if current is settled else replace(current, **empty)
    return pickle.dumps(partial(Replica, type(model), model.settings, model.state, rules, *snapshots), protocol=5)


class Replica:
    """One worker's model, which its threads share."""

    def __init__(
        self, kind: Any, settings: Any, state: Any, rules: Rules, settled: Snapshot, current: Snapshot | None
    ) -> None:
        self._model, self._rules = kind(settled, settings, state), rules
        if current is not None:
            self._model = (kind.updated if issubclass(kind, PeerModel) else kind.caught_up)(self._model, current)

    @staticmethod
    def job(work: Callable[..., Any], blocks: Sequence[Any], among: Mask | None) -> bytes:
        pickler = pickle.Pickler(job := io.BytesIO())
        pickler.dispatch_table = {pl.DataFrame: lambda rows: (pl.read_ipc, (as_ipc(rows),))}
        pickler.dump((work, blocks, None if among is None else np.packbits(among)))
        return job.getvalue()

    def __call__(self, job: bytes) -> bytes:
        work, blocks, bits = pickle.loads(job)
        rules = narrowed(self._rules, None if bits is None else self._mask(bits))
        return pickle.dumps([work(self._model, rules, block) for block in blocks])

    def _mask(self, bits: Array) -> Mask:
        return np.unpackbits(bits, count=len(self._rules.allowed)).view(bool)


def check_installs(client: Any, workers: list[str]) -> list[str]:
    """The workers that answered. Each must run this very code, or its rows could differ without a sign."""

    # Nested, so that Dask sends its code instead of its name, which a worker without reciproca could not look up.
    def installed() -> str:
        import zlib
        from importlib.util import find_spec
        from pathlib import Path

        if (spec := find_spec("reciproca")) is None or spec.origin is None:
            return ""
        sources = sorted(Path(spec.origin).parent.rglob("*.py"), key=Path.as_posix)
        return f"{zlib.crc32(''.join(path.read_text('utf-8') for path in sources).encode()):08x}"

    ours, theirs = installed(), client.run(installed, workers=workers, on_error="return")
    for worker, found in theirs.items():
        if found != ours and not isinstance(found, OSError):  # an OSError is a worker that has just died
            fault = "has another version of reciproca" if found else "does not have reciproca"
            raise ClusterError(
                f"The worker {worker} {fault}. "
                "Install this machine's wheel or commit on every worker, with the same Python, and restart them."
            )
    return [worker for worker, found in theirs.items() if found == ours]
