"""Put facts into the database, take sources out of it, and count what it holds."""

import codecs
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from reciproca.community.database import Database
from reciproca.errors import InputError, StoreError
from reciproca.graph_schema.facts import Facts
from reciproca.graph_schema.store import Tally
from reciproca.loaders.files import FileReport, ReadOptions


@dataclass(frozen=True)
class ImportReport:
    files: list[FileReport]
    changes: Tally
    """Empty if the database held it all already, or after a dry run."""


class Importing(Database):
    def import_files(
        self,
        *inputs: str | os.PathLike[str] | Any,
        source: str | None = None,
        replace: bool = False,
        dry_run: bool = False,
        encoding: str | None = None,
        day_first: bool | None = None,
    ) -> ImportReport:
        """Import files, folders and data frames as one batch: all of it goes in, or nothing does.

        `source` labels the import; by default, each file's name does. With `replace`, a source also
        loses whatever it no longer holds. The database is created if need be.
        """
        from reciproca.loaders.reading import read_input, source_label

        if not inputs:
            raise InputError("Name at least one file to import.")
        options = ReadOptions(source, encoding and _known_encoding(encoding), day_first)
        reports: list[FileReport] = []
        chunks = (chunk for item in inputs for chunk in read_input(_path_or_frame(item), options, reports))
        with _spooled(self._progress(chunks, "Reading")) as spool:
            if not any(report.records for report in reports):
                raise InputError(_why_nothing_is_usable(reports))
            if dry_run:
                return ImportReport(reports, Tally())
            replaced = {source_label(options, r) for r in reports if r.records} if replace else set()
            changes = self._store(create=True).append(self._progress(spool, "Storing"), replace=replaced)
        self._settle()
        return ImportReport(reports, changes)

    def sources(self) -> pl.DataFrame:
        """source, table, rows: what each source has stated."""
        _, facts = self._store().read()
        counts = (rows.group_by("source").len("rows").with_columns(table=pl.lit(n)) for n, rows in facts.items())
        return pl.concat(counts).select("source", "table", "rows").sort("source", "table")

    def drop_source(self, source: str) -> Tally:
        """Erase what one source stated. Whatever another source also stated stays."""
        changes = self._store().drop_source(source)
        self._settle()
        return changes

    def stats(self) -> dict[str, int]:
        tables = self._view().snapshot.tables
        counted = ("papers", "authorships", "contacts", "questions", "answers", "declines", "institutions")
        return {
            "researchers": tables["people"].height,
            **{name: len(tables.get(name, ())) for name in (*counted, "citations", "grants", "conflicts")},
        }


def _path_or_frame(item: Any) -> Path | pl.DataFrame:
    if isinstance(item, str | os.PathLike):
        return Path(item).expanduser()
    try:
        return pl.DataFrame(item)
    except (TypeError, ValueError, ImportError, pl.exceptions.PolarsError) as error:
        raise InputError(f"A {type(item).__name__} cannot be imported as a table: {error}") from error


def _known_encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise InputError(f"{name!r} is not a known encoding. Try cp1252, or gb18030.") from None


def _why_nothing_is_usable(reports: list[FileReport]) -> str:
    faults = [f"{r.name}, line {p.lines[0]}: {p.cause}" for r in reports for p in r.problems if p.skipped]
    causes = "; ".join(faults[:3]) or f"{reports[0].name} has no records"
    return f"Nothing could be imported: {causes}."


@contextmanager
def _spooled(chunks: Iterable[Facts]) -> Iterator[Iterator[Facts]]:
    """Read everything to disk first, so that a bad file is met before the database is touched."""
    with tempfile.TemporaryDirectory(prefix="reciproca-") as folder:
        parts: list[tuple[str, Path]] = []
        for chunk in chunks:
            for table, rows in chunk.items():
                parts.append((table, Path(folder, str(len(parts)))))
                try:
                    rows.write_ipc(parts[-1][1], compression="lz4")
                except OSError as error:
                    raise StoreError(f"The import needs room in {tempfile.gettempdir()}: {error}") from error
        yield ({table: pl.read_ipc(path.read_bytes())} for table, path in parts)
