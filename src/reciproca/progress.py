"""How long work reports its progress without knowing who is watching."""

import logging
from collections.abc import Iterable
from typing import Protocol, TypeVar

Step = TypeVar("Step")

# For a wait that no caller can foresee, and so passes no `Progress` to.
notices = logging.getLogger("reciproca.notices")


class Progress(Protocol):
    """Yields `steps` unchanged, and may show how far the work has come."""

    def __call__(self, steps: Iterable[Step], label: str, total: int | None = None) -> Iterable[Step]: ...


def silent(steps: Iterable[Step], label: str, total: int | None = None) -> Iterable[Step]:
    return steps
