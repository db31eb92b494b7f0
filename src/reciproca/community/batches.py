"""Results that may be too large to hold: where they are scored, and how their rows are handed on in batches."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from reciproca.community.files import new_files
from reciproca.errors import InputError

if TYPE_CHECKING:
    from reciproca.community.cluster import Cluster

ROWS_PER_BATCH = 100_000
BATCHES_PER_RUN = 4
MOST_BYTES_IN_MEMORY = 64_000_000

Batches = Iterable[pl.DataFrame]
"""At least one data frame, if only an empty one for the columns."""
Reader = Callable[[Batches], object]
Target = str | os.PathLike[str] | Reader
"""The path of a Parquet file, or a function that reads every batch."""


def cluster_at(scheduler: str | None) -> AbstractContextManager["Cluster | None"]:
    """Enter this before fitting, so that a mistake in the cluster costs no wait."""
    if scheduler is None:
        return nullcontext()
    from reciproca.community.cluster import connected

    return connected(scheduler)


@contextmanager
def reader_for(target: Target, overwrite: bool) -> Iterator[Reader]:
    """A file takes its place only when the block ends without an error."""
    if callable(target):
        yield target
        return
    path = Path(target).expanduser()
    if path.suffix.lower() != ".parquet":
        raise InputError("The output's name must end in .parquet. For CSV or JSON, use --format, and redirect it.")
    with new_files(path.parent, [path.name], overwrite) as (draft,):
        yield partial(_write_parquet, draft.with_name("draft"))
        draft.with_name("draft").rename(draft)  # until now, not even a search for *.parquet could find it


def in_batches(parts: Batches, times: int = 1) -> Iterator[pl.DataFrame]:
    """Small parts joined, since every batch costs its reader some fixed time."""
    held, height = [], 0
    for part in parts:
        held.append(part)
        height += part.height
        if height >= times * ROWS_PER_BATCH:
            yield pl.concat(held)
            held, height = [], 0
    if held:
        yield pl.concat(held)


def as_ipc(rows: pl.DataFrame) -> bytes:
    """Left alone, a slice's lists of text are written with all the text of the frame that it was cut from."""
    return rows.with_columns(pl.col(pl.List(pl.String)).list.eval(pl.element() + "")).write_ipc(None).getvalue()


def sorted_by(column: str, parts: Batches, rows_each: int) -> Iterator[pl.DataFrame]:
    """A stable sort on a column of row numbers, each on up to `rows_each` rows. What is too large waits on disk."""
    span = max(BATCHES_PER_RUN * ROWS_PER_BATCH // rows_each, 1)
    pieces: dict[int, list[tuple[int, int]]] = defaultdict(list)
    try:
        with tempfile.SpooledTemporaryFile(MOST_BYTES_IN_MEMORY) as shelf:
            for run in in_batches(parts, BATCHES_PER_RUN):
                if run.is_empty():
                    yield run
                for (number,), piece in run.group_by(pl.col(column) // span):
                    pieces[number].append((shelf.tell(), shelf.write(as_ipc(piece))))
            for number in sorted(pieces):
                found = []
                for start, size in pieces[number]:
                    shelf.seek(start)
                    found.append(pl.read_ipc(shelf.read(size)))
                yield pl.concat(found).sort(column, maintain_order=True)
    except OSError as error:
        raise InputError(f"The rows cannot be sorted in {tempfile.gettempdir()}: {error}. Set TMPDIR.") from error


def _write_parquet(path: Path, batches: Batches) -> None:
    """polars cannot append to Parquet, so the batches wait in files beside it."""
    parts: list[Path] = []
    try:
        for rows in batches:
            parts.append(path.with_name(f"part {len(parts)}"))
            rows.write_ipc(parts[-1], compression="lz4")
        pl.scan_ipc(parts, glob=False).sink_parquet(path, sync_on_close="data")
    except pl.exceptions.ComputeError as error:
        if "os error" not in str(error):  # how polars tells of a full disk
            raise
        raise OSError(str(error).rpartition("error: ")[2]) from error
