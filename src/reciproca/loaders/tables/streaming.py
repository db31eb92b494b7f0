"""Read a table in chunks, with the result of reading it whole. What waits for the last row waits on disk."""

import copy
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import IO

import polars as pl

from reciproca.errors import StoreError
from reciproca.graph_schema.facts import MESSAGE_TABLES, Facts
from reciproca.loaders.report import FileReport
from reciproca.loaders.tables.verdicts import Verdicts

MESSAGES_PER_CHUNK = 500_000

_BYTES_IN_MEMORY = 16 * 1024 * 1024


def as_if_whole(read: Callable[[FileReport, Verdicts], Iterator[Facts]], report: FileReport) -> Iterator[Facts]:
    """`read` makes one pass. It makes another only if later rows show that earlier ones were misread."""
    verdicts = Verdicts({})
    while True:
        with tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY) as file:
            shelf, draft = _Shelf(file), copy.deepcopy(report)
            for facts in read(draft, verdicts):
                for table, rows in facts.items():
                    shelf.put(table, rows)
            if verdicts.have_stood:
                if verdicts.objection:
                    raise verdicts.objection
                vars(report).update(vars(draft))
                for table in list(shelf.heights):
                    chunks = _numbered(shelf, table) if table in MESSAGE_TABLES else shelf.take(table)
                    yield from ({table: rows} for rows in chunks)
                return
        verdicts = Verdicts(verdicts.latest)


class _Shelf:
    """Frames in one file, by label."""

    def __init__(self, file: IO[bytes]) -> None:
        self.heights: Counter[str] = Counter()
        self._file = file
        self._places: dict[str, list[tuple[int, int]]] = defaultdict(list)

    def put(self, label: str, rows: pl.DataFrame) -> None:
        if not rows.is_empty():
            data = rows.write_ipc(None).getbuffer()
            try:
                self._places[label].append((self._file.seek(0, 2), self._file.write(data)))
                self._file.flush()
            except OSError as error:
                raise StoreError(f"The import needs room in {tempfile.gettempdir()}: {error}") from error
            self.heights[label] += rows.height

    def take(self, label: str) -> Iterator[pl.DataFrame]:
        for start, size in self._places.pop(label):
            self._file.seek(start)
            yield pl.read_ipc(self._file.read(size))


def _numbered(shelf: _Shelf, table: str) -> Iterator[pl.DataFrame]:
    """Identical rows are separate messages. Numbering them makes a second import recognise each."""
    piles = {table}
    if (count := -(-shelf.heights[table] // MESSAGES_PER_CHUNK)) > 1:  # identical rows land on the same pile
        piles.clear()
        for rows in shelf.take(table):
            for (number,), part in rows.group_by((rows.hash_rows() % count).alias("pile")):
                shelf.put(pile := f"{table} {number}", part)
                piles.add(pile)
    for pile in sorted(piles):
        messages = pl.concat(shelf.take(pile), rechunk=True)
        repeats = messages.select(~pl.struct(pl.all()).is_first_distinct()).to_series().arg_true()
        numbers = messages[repeats].select(pl.int_range(1, pl.len() + 1).over(messages.columns)).to_series()
        yield messages.with_columns(
            occurrence=pl.zeros(messages.height, pl.Int64, eager=True).scatter(repeats, numbers)
        )
