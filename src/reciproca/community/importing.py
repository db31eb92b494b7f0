"""Put facts into the database, take sources out of it, and count what it holds."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from reciproca.community.database import LIVE_SOURCE, Database
from reciproca.community.files import new_files
from reciproca.community.spreadsheets import write_csv
from reciproca.engine.snapshot import Snapshot
from reciproca.errors import InputError, StoreError
from reciproca.graph_schema.facts import TABLES, Facts, no_facts
from reciproca.graph_schema.scratch import scratch_folder
from reciproca.graph_schema.store import Store, Tally
from reciproca.loaders.files import ReadOptions
from reciproca.loaders.identity.decisions import DECISIONS_SOURCE, stored_decisions
from reciproca.loaders.report import FileReport

# These hold opt-outs, tombstones and other things that no file could state again.
RESERVED_SOURCES = (LIVE_SOURCE, DECISIONS_SOURCE)


@dataclass(frozen=True)
class ImportReport:
    files: list[FileReport]
    changes: Tally
    """Empty if the database held it all already, or after a dry run."""
    unmatched_staff: pl.DataFrame = field(default_factory=pl.DataFrame)
    """As `Community.unmatched_staff` gives them, if the import brought people or papers."""
    forecast: pl.DataFrame | None = None
    """After a dry run: kind, added, and how many would be joined to what the database holds."""

    def rejected(self) -> pl.DataFrame:
        """file, line, cause, record: everything that was left out."""
        return pl.concat(file.rejected() for file in self.files)


class Importing(Database):
    def import_files(
        self,
        *inputs: str | os.PathLike[str] | Any,
        source: str | None = None,
        replace: bool = False,
        dry_run: bool = False,
        encoding: str | None = None,
        day_first: bool | None = None,
        columns: Mapping[str, str] | None = None,
        rejected: str | os.PathLike[str] | None = None,
    ) -> ImportReport:
        """Import files, folders and data frames as one batch: all of it goes in, or nothing does.

        `source` labels the import; by default, each file's name does. With `replace`, a source also
        loses whatever it no longer holds. The database is created if need be. `columns` gives the header
        of a column that is not recognised, as in {"name": "Mitarbeiter"}. Records that are left out are
        written to the CSV file `rejected`.
        """
        from reciproca.loaders.one_site import of_one_site
        from reciproca.loaders.reading import read_input, source_label

        if not inputs:
            raise InputError("Name at least one file to import.")
        options = ReadOptions(source, encoding, day_first, columns or {})
        if rejected is not None and Path(rejected).resolve() in _paths(inputs):
            raise InputError(f"{rejected} is being imported. Write the rejected records to another file.")
        reports: list[FileReport] = []
        chunks = (chunk for item in inputs for chunk in read_input(path_or_frame(item), options, reports))
        with _spooled(self._progress(chunks, "Reading")) as spool:
            if rejected is not None:
                _write_rejected(ImportReport(reports, Tally()), Path(rejected))
            if not any(report.records for report in reports):
                raise InputError(_why_nothing_is_usable(reports))
            labels = {source_label(options, report) for report in reports if report.records}
            for label in labels.intersection(RESERVED_SOURCES):
                raise InputError(f"The source label {label!r} is reserved. Choose another with --source.")
            replaced = labels if replace else set()
            if dry_run:
                return self._rehearse(options, reports, spool, replaced)
            store = self._store(create=True)
            checked = of_one_site(self._progress(spool, "Storing"), store, options, reports)
            changes = store.append(without_forgotten(store, checked), replace=replaced)
        self._settle()
        if not changes.written.keys() & {"people", "papers"}:
            return ImportReport(reports, changes)
        return ImportReport(reports, changes, _unmatched(self._view().snapshot, stored_decisions(store)))

    def _rehearse(
        self, options: ReadOptions, reports: list[FileReport], chunks: Iterable[Facts], replaced: set[str]
    ) -> ImportReport:
        """Work out in memory what an import would do."""
        from reciproca.loaders.one_site import of_one_site
        from reciproca.loaders.resolve import resolve

        nothing = no_facts()
        try:
            store = self._store()
        except StoreError as error:
            reports[-1].note(f"compared with an empty database. {error}")
            stored = nothing
        else:
            stored, chunks = store.read()[1], without_forgotten(store, of_one_site(chunks, store, options, reports))
        parts = {name: [rows] for name, rows in nothing.items()}
        for chunk in chunks:
            for name, rows in chunk.items():
                parts[name].append(TABLES[name].decode(TABLES[name].encode(rows)))
        new = {name: pl.concat(frames, how="diagonal") for name, frames in parts.items()}
        kept = {name: rows.remove(pl.col("source").is_in(list(replaced))) for name, rows in stored.items()}
        after = resolve({name: pl.concat([kept[name], new[name]]) for name in TABLES})
        was, alone, will_be = _counts(resolve(stored)), _counts(resolve(new)), _counts(after)
        added = {kind: will_be[kind] - was[kind] for kind in was}
        counts = [(kind, added[kind], max(0, alone[kind] - max(0, added[kind]))) for kind in was]
        forecast = pl.DataFrame(counts, ["kind", "added", "joined"], orient="row").remove(added=0, joined=0)
        return ImportReport(reports, Tally(), _unmatched(after, stored), forecast)

    def sources(self) -> pl.DataFrame:
        """source, table, rows: what each source has stated."""
        _, facts = self._store().read()
        counts = (rows.group_by("source").len("rows").with_columns(table=pl.lit(n)) for n, rows in facts.items())
        return pl.concat(counts).select("source", "table", "rows").sort("source", "table")

    def drop_source(self, source: str) -> Tally:
        """Erase what one source stated. Whatever another source also stated stays."""
        if source in RESERVED_SOURCES:
            raise InputError(f"{source!r} cannot be dropped: it holds people's wishes, which no import would restore.")
        changes = self._store().drop_source(source)
        self._settle()
        return changes

    def stats(self) -> dict[str, int]:
        return _counts(self._view().snapshot)


def _counts(snapshot: Snapshot) -> dict[str, int]:
    tables = snapshot.tables
    counted = ("papers", "authorships", "contacts", "questions", "answers", "declines", "institutions")
    return {
        "researchers": snapshot.size,
        **{name: len(tables.get(name, ())) for name in (*counted, "citations", "grants", "conflicts")},
    }


def without_forgotten(store: Store, chunks: Iterable[Facts]) -> Iterator[Facts]:
    """Tombstones are read when the first chunk is asked for, so that none written before then is missed."""
    from reciproca.loaders.identity.tombstones import Tombstones

    tombstones = Tombstones(stored_decisions(store))
    for chunk in chunks:
        yield {name: tombstones.screened(name, rows) for name, rows in chunk.items()}


def _unmatched(snapshot: Snapshot, decisions: Facts) -> pl.DataFrame:
    from reciproca.loaders.identity.duplicates import unmatched_staff

    return pl.DataFrame() if snapshot.papers.is_empty() else unmatched_staff(snapshot, decisions)


def _paths(inputs: Iterable[Any]) -> set[Path]:
    return {Path(item).expanduser().resolve() for item in inputs if isinstance(item, str | os.PathLike)}


def _write_rejected(report: ImportReport, path: Path) -> None:
    """It replaces an earlier list of rejected records, and no other file."""
    rows = report.rejected()
    with new_files(path.parent, [path.name], overwrite=True) as (draft,):
        write_csv(rows, draft)
        if path.exists() and _first_line(path) not in (b"", _first_line(draft)):
            raise InputError(f"{path} exists already, and is not a list of rejected records. Choose another name.")


def _first_line(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.readline(100)


def path_or_frame(item: Any) -> Path | pl.DataFrame:
    if isinstance(item, str | os.PathLike):
        return Path(item).expanduser()
    try:
        if hasattr(item, "notna"):  # pandas, which polars would convert only with pyarrow installed
            return pl.DataFrame(item.astype(object).where(item.notna(), None).to_dict("list"), strict=False)
        return pl.DataFrame(item)
    except (TypeError, ValueError, ImportError, pl.exceptions.PolarsError) as error:
        raise InputError(f"A {type(item).__name__} cannot be imported as a table: {error}") from error


def _why_nothing_is_usable(reports: list[FileReport]) -> str:
    faults = [f"{r.name}, line {p.lines[0]}: {p.cause}" for r in reports for p in r.problems if p.skipped]
    causes = "; ".join(faults[:3]) or f"{reports[0].name} has no records"
    return f"Nothing could be imported: {causes}."


@contextmanager
def _spooled(chunks: Iterable[Facts]) -> Iterator[Iterator[Facts]]:
    """Read everything to disk first, so that a bad file is met before the database is touched."""
    with scratch_folder() as folder:
        parts: list[tuple[str, Path]] = []
        for chunk in chunks:
            for table, rows in chunk.items():
                parts.append((table, folder / str(len(parts))))
                try:
                    rows.write_ipc(parts[-1][1], compression="lz4")
                except OSError as error:
                    raise StoreError(f"The import needs room in {tempfile.gettempdir()}: {error}") from error
        yield ({table: pl.read_ipc(path.read_bytes())} for table, path in parts)
