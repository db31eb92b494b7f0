"""Delimited text and data frames as one thing: a grid of text with line numbers."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice

import polars as pl

from reciproca.errors import InputError
from reciproca.loaders.files import InputFile
from reciproca.loaders.limits import LARGEST_RECORD, LONGEST_CELL, check_record_size

SEPARATORS = ",;\t|"
ROWS_PER_CHUNK = 20_000
_CHARACTERS_PER_CHUNK = 4 * 1024 * 1024

csv.field_size_limit(LONGEST_CELL)

_SCHEMA = pl.Schema({"line": pl.Int64(), "cells": pl.List(pl.String)})


def text_grid(file: InputFile, separator: str) -> pl.DataFrame:
    """line, cells: one row per record, with the line on which it starts."""
    chunks = [pl.DataFrame(schema=_SCHEMA)]
    for lines in line_chunks(file):  # without quotation marks a line is a record, and polars splits it far faster
        if separator == " " or lines["text"].str.contains('"', literal=True).any():
            return _quoted_grid(file, separator)
        chunks.append(lines.select("line", cells=pl.col("text").str.split(separator)))
    return pl.concat(chunks)


def _quoted_grid(file: InputFile, separator: str) -> pl.DataFrame:
    with file.open_text() as text:
        records = _records(text, separator, strict=True)
        chunks = [pl.DataFrame(schema=_SCHEMA)]
        while chunk := list(islice(records, ROWS_PER_CHUNK)):
            chunks.append(_grid(chunk))
    return pl.concat(chunks)


def head_grid(file: InputFile, separator: str, rows: int) -> pl.DataFrame:
    start = "".join(islice(io.StringIO(file.head), rows))
    return _grid(list(_records(io.StringIO(start), separator, strict=False)))


def line_chunks(file: InputFile) -> Iterator[pl.DataFrame]:
    """line, text: the whole file, some megabytes at a time."""
    first_line = 1
    with file.open_text() as text:
        while block := text.read(_CHARACTERS_PER_CHUNK):
            lines = (block + text.readline(LARGEST_RECORD + 1)).removesuffix("\n").split("\n")
            check_record_size(len(lines[-1]), first_line + len(lines) - 1)
            yield pl.DataFrame({"text": lines}).with_columns(line=pl.int_range(pl.len()) + first_line)
            first_line += len(lines)


def frame_grid(frame: pl.DataFrame) -> pl.DataFrame:
    def text(name: str, kind: pl.DataType) -> pl.Expr:
        if isinstance(kind, pl.List):
            items = pl.element().cast(pl.String).fill_null("")
            return pl.col(name).list.eval(items).list.join(";")
        if kind.is_float():  # pandas turns a column of ids into floats when one is missing
            return pl.col(name).fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        return pl.col(name).cast(pl.String)

    if not frame.columns:
        raise InputError("it has no columns.")
    try:
        body = frame.select(text(name, kind) for name, kind in frame.schema.items())
    except pl.exceptions.PolarsError as error:
        raise InputError("its columns must hold text, numbers, dates or lists of those.") from error
    return pl.concat([_grid([(0, frame.columns)]), numbered(body)])


def numbered(texts: pl.DataFrame) -> pl.DataFrame:
    return texts.select(line=pl.int_range(pl.len()) + 1, cells=pl.concat_list(pl.all()))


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
