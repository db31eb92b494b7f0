"""Find a table's header, tell from it what the table holds, and read the rows below."""

import importlib
import pkgutil
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain

import polars as pl

from reciproca.errors import InputError
from reciproca.graph_schema.facts import Facts
from reciproca.loaders.files import InputFile, ReadOptions
from reciproca.loaders.report import FileReport
from reciproca.loaders.tables import kinds as kinds_package
from reciproca.loaders.tables.grid import SEPARATORS, head_grid
from reciproca.loaders.tables.sheet import Sheet, tidy
from reciproca.loaders.tables.streaming import as_if_whole
from reciproca.loaders.tables.verdicts import Verdicts

HEADER_SEARCH_ROWS = 30
MOST_COLUMNS = 16_384

_ASIDE = "|".join(
    (
        r"^\s*(# |```)[^\t]*\s*$",
        r"^\s*(?i:(grand |sub-?)?totals?|sum):?(\t[\s\d.,+%-]*)?$",
        r"^(\s|[-=–—]|\([^\t)]*\)|\[[^\t\]]*\])+$",
    )
)
_DATE = r"^[^@]*\b(19|20)\d\d\b[^@]*$|^\d\d?[-/.]\w{1,3}[-/.]\d\d$|^\p{L}{3}-\d\d$"


@dataclass(frozen=True)
class TableKind:
    """Columns are given as "name other_name …": our name for one, then other names that it goes by."""

    name: str
    required: Sequence[str]
    optional: Sequence[str]
    to_facts: Callable[[Sheet], Facts]
    signature: Sequence[str] = ()
    """For another program's export: headers that only it writes. One of them settles the matter."""
    read_whole: bool = False
    """For a kind whose rows depend on one another."""

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """Our name for each column, with the headers that mean it."""
        return {column.split()[0]: _squeezed(column).split() for column in (*self.required, *self.optional)}

    def locate(self, headers: Mapping[str, int], chosen: Mapping[str, str]) -> dict[str, int | None]:
        """Where each of our columns is. The headers that the user has `chosen` come before the usual ones."""
        places: dict[str, int | None] = {
            ours: headers[theirs] for ours, theirs in chosen.items() if ours in self.spellings and theirs in headers
        }
        for ours, spellings in self.spellings.items():
            found = (headers[spelling] for spelling in spellings if spelling in headers)
            places.setdefault(ours, next((place for place in found if place not in places.values()), None))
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
    def unused(self) -> list[str]:
        return [name for place, name in enumerate(self.names) if name and place not in self.places.values()]

    @property
    def fit(self) -> tuple[bool, int, bool, int]:
        """Known columns count most: `title,year,venue` is a table of papers that lacks its authors."""
        known = sum(place is not None for place in self.places.values())
        is_export = bool(self.kind.signature) and not self.missing
        return is_export, known - len(self.missing), not self.missing, len(self.kind.required)

    @property
    def is_plausible(self) -> bool:
        return len(self.missing) < len(self.kind.required) or self.fit[1] > 0


@cache
def table_kinds() -> list[TableKind]:
    """Each module of `kinds` lists its own in `KINDS`."""
    names = (found.name for found in pkgutil.iter_modules(kinds_package.__path__))
    modules = (importlib.import_module(f"{kinds_package.__name__}.{name}") for name in names)
    return [kind for module in modules for kind in module.KINDS]


def find_header(
    grid: pl.DataFrame, kinds: Sequence[TableKind], chosen: Mapping[str, str] | None = None
) -> Header | None:
    chosen = {_header_name(ours): _squeezed(_header_name(theirs)) for ours, theirs in (chosen or {}).items()}
    known = {spelling for kind in kinds for spellings in kind.spellings.values() for spelling in spellings}
    known.update(chosen.values())
    headers = []
    for row, cells in enumerate(grid["cells"].head(HEADER_SEARCH_ROWS).list.head(MOST_COLUMNS).to_list()):
        names = [_header_name(cell or "") for cell in cells]
        places = {_squeezed(name): place for place, name in reversed(list(enumerate(names)))}
        is_comment = len(cells) == 1 and (cells[0] or "").startswith(("#", "%"))
        if not (is_comment or known.isdisjoint(places)):
            candidates = [k for k in kinds if not k.signature or any(_squeezed(s) in places for s in k.signature)]
            headers += [Header(kind, row, names, kind.locate(places, chosen)) for kind in candidates]
    rows_of_people = {header.row for header in headers if header.kind.name == "people" and not header.missing}
    # Beside a name, From and To are when someone was employed, unless the user says otherwise.
    headers = [h for h in headers if not (h.row in rows_of_people and _spans_dates(grid, h) and "source" not in chosen)]
    return max((header for header in headers if header.is_plausible), key=lambda header: header.fit, default=None)


def _spans_dates(grid: pl.DataFrame, header: Header) -> bool:
    """Whether the would-be senders of contacts stand under `From`, and are dates or years."""
    place = header.places.get("source")
    if place is None or header.names[place] != "from":
        return False
    cells = grid["cells"].slice(header.row + 1, HEADER_SEARCH_ROWS).list.get(place, null_on_oob=True).str.strip_chars()
    filled = cells.filter(cells != "")
    return 2 * filled.str.contains(_DATE).sum() >= filled.len()


def find_separator(file: InputFile, kinds: Sequence[TableKind]) -> str | None:
    """The separator under which the file has the best header."""
    fits = {}
    for separator in (*SEPARATORS, " "):
        header = find_header(head_grid(file, separator, HEADER_SEARCH_ROWS), kinds, file.options.columns)
        # Any prose or comment has some of our words between its spaces.
        if header and (separator != " " or (header.names[0] and not (header.unused or header.missing))):
            fits[separator] = header.fit
    return max(fits, key=fits.__getitem__, default=None)


def read_table(grid: pl.DataFrame, options: ReadOptions, report: FileReport, kinds: Sequence[TableKind] = ()) -> Facts:
    """A table that fits in memory, and holds no contacts."""
    header = _checked_header(grid, options, report, kinds)
    return _facts(grid.slice(header.row + 1), header, options, report, Verdicts())


def stream_table(
    grids: Callable[[], Iterable[pl.DataFrame]],
    options: ReadOptions,
    report: FileReport,
    kinds: Sequence[TableKind] = (),
) -> Iterator[Facts]:
    """Any table. `grids` gives it in chunks, from its start each time."""

    def one_pass(report: FileReport, verdicts: Verdicts) -> Iterator[Facts]:
        chunks = iter(grids())
        header = _checked_header(first := next(chunks), options, report, kinds)
        body = chain([first.slice(header.row + 1)], chunks)
        for grid in [pl.concat(body)] if header.kind.read_whole else body:
            yield _facts(grid, header, options, report, verdicts)

    return as_if_whole(one_pass, report)


def _checked_header(grid: pl.DataFrame, options: ReadOptions, report: FileReport, kinds: Sequence[TableKind]) -> Header:
    _check_chosen_columns(options.columns)
    header = find_header(grid, kinds or table_kinds(), options.columns)
    if header is None:
        raise InputError("no row names the columns of a known table. docs/importing.md lists them.")
    if header.missing:
        raise InputError(
            f"this looks like a table of {header.kind.name}, but line {grid['line'][header.row]} has no "
            f"column named {' or '.join(f'`{name}`' for name in header.missing)}. "
            f"If it has another name, give that as in --column {header.missing[0]}=HEADER."
        )
    report.kind = header.kind.name
    if header.unused and not header.kind.signature:
        report.note(f"columns not used: {', '.join(header.unused)}")
    for ours, theirs in options.columns.items():
        if _header_name(ours) in header.places and _header_name(theirs) not in header.names:
            report.note(f"there is no column {theirs!r} to read as `{ours}`")
    return header


def _facts(grid: pl.DataFrame, header: Header, options: ReadOptions, report: FileReport, verdicts: Verdicts) -> Facts:
    sheet = _sheet(grid, header, options, report)
    sheet.verdicts = verdicts
    facts = header.kind.to_facts(sheet)
    report.records += sheet.rows.height
    report.quote(grid, pl.col("cells").list.eval(pl.element().fill_null("")).list.join(" | "))
    return facts


def _header_name(text: str) -> str:
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", text[:200]).casefold()).strip("_")


def _squeezed(name: str) -> str:
    """ "First name" and "FirstName" are one header."""
    return name.replace("_", "")


def _check_chosen_columns(chosen: Mapping[str, str]) -> None:
    own_kinds = (kind for kind in table_kinds() if not kind.signature)
    known = {ours for kind in own_kinds for ours in kind.spellings}
    if unknown := [ours for ours in chosen if _header_name(ours) not in known]:
        raise InputError(
            f"no table has a column `{unknown[0]}`. Write --column NAME=HEADER, "
            f"where NAME is one of {', '.join(sorted(known))}."
        )


def _sheet(body: pl.DataFrame, header: Header, options: ReadOptions, report: FileReport) -> Sheet:
    def cell(place: int | None) -> pl.Expr:
        if place is None:
            return pl.lit(None, pl.String)
        return pl.col("cells").list.get(place, null_on_oob=True)

    text = pl.col("text")
    rows = (
        body.with_columns(text=pl.col("cells").list.join("\t"))
        .filter(text.str.contains(r"\S"))
        .select(
            "line",
            *(cell(place).alias(name) for name, place in header.places.items()),
            overflows=pl.col("cells").list.slice(len(header.names)).list.join("").str.contains(r"\S"),
            is_aside=text.str.contains(_ASIDE),
        )
    )
    found = {name: header.names[place] for name, place in header.places.items() if place is not None}
    sheet = Sheet(rows.with_columns(tidy(pl.col(name)) for name in found), options, report, found)
    sheet.skip(pl.col("is_aside"), "a comment, a total or a row of units")
    sheet.skip(pl.col("overflows"), "more cells than the header has (put quotes around text with separators)")
    patterns = {name: r"[\W_]*".join(("(?i)^", *_squeezed(written), "$")) for name, written in found.items()}
    sheet.skip(pl.all_horizontal(pl.col(name).str.contains(p) for name, p in patterns.items()), "repeats the header")
    return sheet
