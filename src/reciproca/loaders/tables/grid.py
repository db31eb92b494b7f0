"""CSV files, workbooks and data frames as one thing: a grid of text with line numbers."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice

import polars as pl

from reciproca.errors import InputError
from reciproca.loaders.files import InputFile

SEPARATORS = ",;\t|"
LONGEST_CELL = 16 * 1024 * 1024
ROWS_PER_CHUNK = 100_000

csv.field_size_limit(LONGEST_CELL)

_SCHEMA = pl.Schema({"line": pl.Int64(), "cells": pl.List(pl.String)})


def text_grid(file: InputFile, separator: str) -> pl.DataFrame:
    """line, cells: one row per record, with the line on which it starts."""
    with file.open_text() as text:
        records = _records(text, separator, strict=True)
        chunks = [pl.DataFrame(schema=_SCHEMA)]
        while chunk := list(islice(records, ROWS_PER_CHUNK)):
            chunks.append(_grid(chunk))
    return pl.concat(chunks)


def head_grid(file: InputFile, separator: str, rows: int) -> pl.DataFrame:
    return _grid(list(islice(_records(io.StringIO(file.head), separator, strict=False), rows)))


def is_workbook(file: InputFile) -> bool:
    is_zip = file.head_bytes.startswith(b"PK\x03\x04")
    return is_zip and any(part in file.head_bytes for part in (b"[Content_Types].xml", b"xl/"))


def workbook_grids(file: InputFile) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each sheet's name and grid."""
    import fastexcel

    try:
        with file.open() as stream:
            workbook = fastexcel.read_excel(stream.read())
        for name in workbook.sheet_names:
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            if not sheet.is_empty():
                yield name, _numbered(sheet, first_line=1)
    except fastexcel.FastExcelError as error:
        raise InputError(f"the workbook cannot be read ({str(error).splitlines()[0]}).") from error


def frame_grid(frame: pl.DataFrame) -> pl.DataFrame:
    def text(name: str, kind: pl.DataType) -> pl.Expr:
        if isinstance(kind, pl.List):
            items = pl.element().cast(pl.String).fill_null("")
            return pl.col(name).list.eval(items).list.join(";")
        if kind.is_float():  # pandas turns a column of ids into floats when one is missing
            return pl.col(name).fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        return pl.col(name).cast(pl.String)

    try:
        body = frame.select(text(name, kind) for name, kind in frame.schema.items())
    except pl.exceptions.PolarsError as error:
        raise InputError("its columns must hold text, numbers, dates or lists of those.") from error
    return pl.concat([_grid([(0, frame.columns)]), _numbered(body, first_line=1)])


def _numbered(texts: pl.DataFrame, first_line: int) -> pl.DataFrame:
    return texts.select(line=pl.int_range(pl.len()) + first_line, cells=pl.concat_list(pl.all()))


def _grid(records: list[tuple[int, list[str]]]) -> pl.DataFrame:
    # One flat column, regrouped, is several times faster to build than a column of lists.
    widths = pl.Series([len(cells) for _, cells in records], dtype=pl.Int64)
    flat = pl.DataFrame(
        {
            "line": pl.Series([line for line, _ in records], dtype=pl.Int64).repeat_by(widths).explode(),
            "cells": pl.Series([cell for _, cells in records for cell in cells], dtype=pl.String),
        }
    )
    return flat.group_by("line", maintain_order=True).agg("cells")


def _records(lines: Iterable[str], separator: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    pending: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            pending.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True, strict=strict)
    while True:
        start = reader.line_num + 1
        pending.clear()
        try:
            yield start, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if len(pending) > 1 or len(pending[0]) > LONGEST_CELL or pending[0].count('"') % 2:
                raise InputError(
                    f"line {start} opens a quotation mark that is never closed, or has a cell longer than "
                    f"{LONGEST_CELL:,} characters."
                ) from error
            # Text after a closing quotation mark, as in a typed title: "Hello" world
            yield start, next(csv.reader(pending, delimiter=separator, skipinitialspace=True))
