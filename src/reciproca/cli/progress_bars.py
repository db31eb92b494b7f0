"""Progress on standard error: notices and, when that is a terminal, bars."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager

from reciproca.progress import Progress, Step, notices, silent


class _Saying(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)  # whatever that is now: bars replace it while they show


notices.addHandler(_Saying())
notices.setLevel(logging.INFO)
notices.propagate = False


@contextmanager
def progress_bars() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )

    def track(steps: Iterable[Step], label: str, total: int | None = None) -> Iterator[Step]:
        task = bars.add_task(label, total=len(steps) if isinstance(steps, Sized) else total)
        bars.start()
        try:
            for step in steps:
                yield step
                bars.advance(task)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()

    try:
        yield track
    finally:
        bars.stop()
