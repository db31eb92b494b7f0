"""Rows to standard output, and messages to standard error. Users' text stays text in both."""

import errno
import re
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from reciproca.cli.options import Format
from reciproca.errors import InputError

if TYPE_CHECKING:
    import polars as pl

# Above this, a table is printed as plain aligned text, since Rich draws only a few thousand rows a second.
MOST_DRAWN_ROWS = 500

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
    try:
        _write(rows, style, table_columns)
    except OSError as error:
        if "Broken pipe" in str(error):  # polars drops the error number, by which Typer knows to leave quietly
            raise BrokenPipeError(errno.EPIPE, "Broken pipe") from error
        raise InputError(f"The rows could not be written: {error}") from error


def _write(rows: "pl.DataFrame", style: Format, table_columns: Sequence[str] | None) -> None:
    from reciproca.community.spreadsheets import as_text, write_csv

    sys.stdout.flush()
    if style is Format.CSV:
        write_csv(rows, sys.stdout.buffer)
    elif style is Format.JSON:
        print(rows.write_json())
    else:
        _show_table(as_text(rows.select(table_columns or rows.columns)))
    sys.stdout.buffer.flush()


def _show_table(rows: "pl.DataFrame") -> None:
    import polars as pl

    numeric = [kind.is_numeric() for kind in rows.dtypes]
    floats = pl.selectors.float()
    texts = rows.with_columns(floats.cast(pl.Float64).round_sig_figs(3)).cast(pl.String).fill_null("")
    texts = texts.select(pl.all().str.replace_all(_CONTROL_CHARACTERS, " "))
    if texts.height > MOST_DRAWN_ROWS:
        cells = pl.concat([pl.DataFrame([texts.columns], schema=texts.schema, orient="row"), texts])
        padded = pl.all().str.pad_end(pl.all().str.len_chars().max().clip(upper_bound=40))
        lines = cells.select(padded).select(pl.concat_str(pl.all(), separator="  ").str.strip_chars_end())
        lines.write_csv(sys.stdout.buffer, include_header=False, quote_style="never")
        return
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, is_number in zip(texts.columns, numeric, strict=True):
        table.add_column(name, justify="right" if is_number else "left", overflow="fold")
    for row in texts.iter_rows():
        table.add_row(*row)
    width = None if sys.stdout.isatty() else 160
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)
