"""Write rows for a spreadsheet to open, such that no text can run as a formula."""

from collections.abc import Mapping
from pathlib import Path
from typing import IO

import polars as pl

from reciproca.errors import InputError

MOST_SHEET_ROWS = 1_048_575  # Excel's limit, less the header
WIDEST_COLUMN = 80

_FORMULA_STARTS = ["=", "+", "-", "@", "\t", "\r"]


def as_text(rows: pl.DataFrame) -> pl.DataFrame:
    """With each list joined by semicolons, as the user's own tables have them."""
    return rows.with_columns(pl.selectors.list().cast(pl.List(pl.String)).list.join("; "))


def write_csv(rows: pl.DataFrame, target: Path | IO[bytes], *, header: bool = True) -> None:
    """Text that looks like a formula gets a leading apostrophe, which `import` takes off again."""
    rows = as_text(rows)
    for name in rows.select(pl.selectors.string()).columns:
        risky = rows[name].str.head(1).is_in(_FORMULA_STARTS)
        if risky.any():
            rows = rows.with_columns(pl.when(risky).then("'" + pl.col(name)).otherwise(name).alias(name))
    rows = rows.rename(lambda name: f"'{name}" if name[:1] in _FORMULA_STARTS else name)
    rows.write_csv(target, include_header=header)


def write_xlsx(sheets: Mapping[str, pl.DataFrame], target: IO[bytes]) -> None:
    """Text is stored as text, whatever it looks like, so it needs no apostrophe."""
    from xlsxwriter import Workbook

    if any(rows.height > MOST_SHEET_ROWS for rows in sheets.values()):
        raise InputError(f"A sheet holds at most {MOST_SHEET_ROWS:,} rows. Ask for CSV.")
    with Workbook(target, {"in_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for column, cells in enumerate(as_text(rows)):
                texts = cells.cast(pl.String)
                longest = pl.concat([texts, pl.Series([cells.name])]).str.len_chars().to_frame().max().item()
                sheet.set_column(column, column, min(longest + 2, WIDEST_COLUMN))
                sheet.write_string(0, column, cells.name, bold)
                # `write` would guess, and take "{=A1}" for a formula whatever the workbook's options say.
                values, put = (cells, sheet.write_number) if cells.dtype.is_numeric() else (texts, sheet.write_string)
                for row, value in enumerate(values, start=1):
                    if value is not None:
                        put(row, column, value)
