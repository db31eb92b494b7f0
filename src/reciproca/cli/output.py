"""Rows to standard output, and messages to standard error. Users' text stays text in both."""

import errno
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from reciproca.cli.options import Format
from reciproca.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from reciproca.community.batches import Batches

# Above this, a table is printed as plain aligned text, since Rich draws only a few thousand rows a second.
MOST_DRAWN_ROWS = 500
WIDEST_PADDING = 40

_CONTROL_CHARACTERS = r"[\x00-\x09\x0b-\x1f\x7f-\x9f]"


def printable(text: str) -> str:
    """Without the characters that a terminal would obey."""
    return re.sub(_CONTROL_CHARACTERS, " ", text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in counts.items())


def show(rows: "pl.DataFrame", style: Format, table_columns: Sequence[str] | None = None) -> None:
    """Print rows. A table for people to read may show fewer columns than CSV and JSON do."""
    show_batches([rows], style, lambda batch: batch.select(table_columns or batch.columns))


def show_batches(batches: "Batches", style: Format, for_table: Callable[["pl.DataFrame"], "pl.DataFrame"]) -> None:
    """Print each batch as it comes. On a terminal they are held until the progress bars have gone."""
    from reciproca.community.spreadsheets import as_text, write_csv

    batches = list(batches) if sys.stdout.isatty() else batches
    try:
        sys.stdout.flush()
        if style is Format.CSV:
            for number, rows in enumerate(batches):
                write_csv(rows, sys.stdout.buffer, header=number == 0)
        elif style is Format.JSON:
            _write_json(batches)
        else:
            _show_table(as_text(for_table(rows)) for rows in batches)
        sys.stdout.flush()
    except OSError as error:
        if "Broken pipe" in str(error):  # polars drops the error number, by which Typer knows to leave quietly
            raise BrokenPipeError(errno.EPIPE, "Broken pipe") from error
        raise InputError(f"The rows could not be written: {error}") from error


def _write_json(batches: "Batches") -> None:
    """One array, which a job that fails leaves unclosed."""
    before = "["
    for rows in batches:
        if rows.height:
            print(before, rows.write_json()[1:-1], sep="", end="")
            before = ","
    print("[]" if before == "[" else "]")


def _show_table(batches: Iterator["pl.DataFrame"]) -> None:
    import polars as pl

    first = next(batches)
    if first.height <= MOST_DRAWN_ROWS:  # only the last batch can be so short
        _draw(pl.concat([first, *batches]))
        return
    top = pl.concat([pl.DataFrame({name: [name] for name in first.columns}), _texts(first)])
    widths = top.select(pl.all().str.len_chars().max().clip(upper_bound=WIDEST_PADDING)).row(0)
    padded = [pl.nth(column).str.pad_end(width) for column, width in enumerate(widths)]
    for texts in chain([top], map(_texts, batches)):
        lines = texts.select(pl.concat_str(padded, separator="  ").str.strip_chars_end())
        lines.write_csv(sys.stdout.buffer, include_header=False, quote_style="never")


def _texts(rows: "pl.DataFrame") -> "pl.DataFrame":
    import polars as pl

    texts = rows.with_columns(pl.selectors.float().cast(pl.Float64).round_sig_figs(3)).cast(pl.String).fill_null("")
    return texts.select(pl.all().str.replace_all(_CONTROL_CHARACTERS, " "))


def _draw(rows: "pl.DataFrame") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, kind in rows.schema.items():
        table.add_column(name, justify="right" if kind.is_numeric() else "left", overflow="fold")
    for row in _texts(rows).iter_rows():
        table.add_row(*row)
    width = None if sys.stdout.isatty() else 160
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)
