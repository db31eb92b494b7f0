"""Find a table's header, tell from it what the table holds, and read the rows below."""

import importlib
import pkgutil
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import polars as pl

from reciproca.errors import InputError
from reciproca.graph_schema.facts import Facts
from reciproca.loaders.files import FileReport, InputFile, ReadOptions
from reciproca.loaders.tables import kinds as kinds_package
from reciproca.loaders.tables.grid import SEPARATORS, head_grid
from reciproca.loaders.tables.sheet import Sheet, tidy

HEADER_SEARCH_ROWS = 30


@dataclass(frozen=True)
class TableKind:
    """Columns are given as "name other_name …": our name for one, then other names that it goes by."""

    name: str
    required: Sequence[str]
    optional: Sequence[str]
    to_facts: Callable[[Sheet], Facts]

    def locate(self, names: Sequence[str]) -> dict[str, int | None]:
        """Where each of our columns is among `names`."""
        places: dict[str, int | None] = {}
        for column in (*self.required, *self.optional):
            spellings = column.split()
            found = (names.index(s) for s in spellings if s in names)
            places[spellings[0]] = next((place for place in found if place not in places.values()), None)
        return places


@dataclass(frozen=True)
class Header:
    kind: TableKind
    row: int
    names: Sequence[str]
    places: Mapping[str, int | None]

    @property
    def missing(self) -> list[str]:
        return [name for name in (c.split()[0] for c in self.kind.required) if self.places[name] is None]

    @property
    def fit(self) -> tuple[int, bool, int]:
        """Known columns count most: `title,year,venue` is a table of papers that lacks its authors."""
        known = sum(place is not None for place in self.places.values())
        return known - len(self.missing), not self.missing, len(self.kind.required)


@cache
def table_kinds() -> list[TableKind]:
    """Each module of `kinds` lists its own in `KINDS`."""
    names = (found.name for found in pkgutil.iter_modules(kinds_package.__path__))
    modules = (importlib.import_module(f"{kinds_package.__name__}.{name}") for name in names)
    return [kind for module in modules for kind in module.KINDS]


def find_header(grid: pl.DataFrame, kinds: Sequence[TableKind]) -> Header | None:
    headers = []
    for row, cells in enumerate(grid["cells"].head(HEADER_SEARCH_ROWS).to_list()):
        names = [re.sub(r"[\W_]+", "_", (cell or "").casefold()).strip("_") for cell in cells]
        headers += [Header(kind, row, names, kind.locate(names)) for kind in kinds]
    plausible = (h for h in headers if len(h.missing) < len(h.kind.required) or h.fit[0] > 0)
    return max(plausible, key=lambda header: header.fit, default=None)


def find_separator(file: InputFile, kinds: Sequence[TableKind]) -> str | None:
    """The separator under which the file has the best header."""
    headers = {s: find_header(head_grid(file, s, HEADER_SEARCH_ROWS), kinds) for s in SEPARATORS}
    fits = {separator: header.fit for separator, header in headers.items() if header}
    return max(fits, key=fits.__getitem__, default=None)


def read_table(grid: pl.DataFrame, options: ReadOptions, report: FileReport, kinds: Sequence[TableKind] = ()) -> Facts:
    header = find_header(grid, kinds or table_kinds())
    if header is None:
        raise InputError("no row names the columns of a known table. docs/importing.md lists them.")
    if header.missing:
        raise InputError(
            f"this looks like a table of {header.kind.name}, but line {grid['line'][header.row]} has no "
            f"column named {' or '.join(f'`{name}`' for name in header.missing)}."
        )
    report.kind = header.kind.name
    if unused := [n for place, n in enumerate(header.names) if n and place not in header.places.values()]:
        report.notes.append(f"columns not used: {', '.join(unused)}")
    sheet = _sheet(grid.slice(header.row + 1), header, options, report)
    facts = header.kind.to_facts(sheet)
    report.records += sheet.rows.height
    return facts


def _sheet(body: pl.DataFrame, header: Header, options: ReadOptions, report: FileReport) -> Sheet:
    def cell(place: int | None) -> pl.Expr:
        if place is None:
            return pl.lit(None, pl.String)
        return tidy(pl.col("cells").list.get(place, null_on_oob=True))

    def has_text(cells: pl.Expr) -> pl.Expr:
        return cells.list.join("").str.contains(r"\S")

    rows = body.filter(has_text(pl.col("cells"))).select(
        "line",
        *(cell(place).alias(name) for name, place in header.places.items()),
        overflows=has_text(pl.col("cells").list.slice(len(header.names))),
    )
    sheet = Sheet(rows, options, report)
    sheet.skip(pl.col("overflows"), "more cells than the header has (put quotes around text with separators)")
    found = {name: header.names[place] for name, place in header.places.items() if place is not None}
    repeats = pl.all_horizontal(pl.col(name).str.to_lowercase() == text for name, text in found.items())
    sheet.skip(repeats, "repeats the header")
    return sheet
