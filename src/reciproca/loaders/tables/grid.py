"""Delimited text and data frames as one thing: a grid of text with line numbers."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO

import polars as pl

from reciproca.errors import InputError
from reciproca.loaders.files import InputFile
from reciproca.loaders.limits import LONGEST_CELL, MOST_PARTS

SEPARATORS = ",;\t|"
CHARACTERS_PER_CHUNK = 4 * 1024 * 1024

_SCHEMA = pl.Schema({"line": pl.Int64(), "cells": pl.List(pl.String)})
_INSIDE_QUOTES = '(?:[^"]|"")*'


def text_grids(file: InputFile, separator: str) -> Iterator[pl.DataFrame]:
    """line, cells: one row per record, with the line on which it starts. Some megabytes at a time."""
    line, unfinished = 1, ""
    with file.open_text() as text:
        while block := _block(text, line + unfinished.count("\n")):
            block = unfinished + block
            if block.count(separator, CHARACTERS_PER_CHUNK) > MOST_PARTS:
                last = line + block.count("\n") - 1
                raise InputError(f"line {last} has more cells than the limit of {MOST_PARTS:,}.")
            grid, unfinished = _records(block, separator, line, strict=True)
            line += block.count("\n") - unfinished.count("\n")
            if len(unfinished) > LONGEST_CELL:
                break
            if not grid.is_empty():
                yield grid
    if unfinished:
        raise _never_closed(line)


def head_grid(file: InputFile, separator: str, rows: int) -> pl.DataFrame:
    start = "".join(islice(io.StringIO(file.head), rows))
    return _records(start.removesuffix("\n") + "\n", separator, 1, strict=False)[0]


def line_chunks(file: InputFile) -> Iterator[pl.DataFrame]:
    """line, text: the whole file, some megabytes at a time."""
    line = 1
    with file.open_text() as text:
        while block := _block(text, line):
            yield (lines := _lines(block, line))
            line += lines.height


def _block(text: IO[str], line: int) -> str:
    """The next whole lines, each with its line break."""
    block, rest = text.read(CHARACTERS_PER_CHUNK), text.readline(LONGEST_CELL + 1)
    if len(rest) > LONGEST_CELL:
        line += block.count("\n")
        raise InputError(f"line {line} is longer than the limit of {LONGEST_CELL >> 20} MB.")
    return block and (block + rest).removesuffix("\n") + "\n"


def _lines(block: str, first_line: int) -> pl.DataFrame:
    lines = pl.Series("text", [block[:-1]]).str.split("\n").explode()
    return lines.to_frame().with_columns(line=pl.int_range(pl.len()) + first_line)


def _records(block: str, separator: str, first_line: int, *, strict: bool) -> tuple[pl.DataFrame, str]:
    """The grid, and the text of a last record whose quotation is still open.

    polars' CSV reader is no use here: it gives no line numbers, and wants every row to be as wide as the first.
    """
    if separator != " " and '"' not in block:
        return _lines(block, first_line).select("line", cells=pl.col("text").str.split(separator)), ""
    ends = rf"\x{ord(separator):02x}\n"
    pieces = pl.Series("piece", [block]).str.extract_all(
        rf' *(?:"{_INSIDE_QUOTES}(?:"[^{ends}]*[{ends}]|\z)|[^{ends}]*[{ends}])'
    )
    piece, cell = pl.col("piece"), pl.col("cell")  # a piece is a cell and the character that ends it
    cells = (
        pieces.explode()
        .to_frame()
        .with_columns(
            cell=piece.str.strip_suffix("\n").str.strip_suffix(separator),
            line=piece.str.count_matches("\n", literal=True).cast(pl.Int64).cum_sum().shift(fill_value=0) + first_line,
        )
        .with_columns(line=pl.when(piece.str.ends_with("\n").shift(fill_value=True)).then("line").forward_fill())
    )
    unfinished = ""
    if re.fullmatch(f' *"{_INSIDE_QUOTES}+', cells["piece"][-1]):
        unfinished = cells.filter(line=cells["line"][-1])["piece"].str.join().item()
        cells = cells.remove(line=cells["line"][-1])
    quoted = cells.with_row_index("place").with_columns(cell.str.strip_chars_start(" "))
    quoted = quoted.filter(cell.str.starts_with('"'))
    texts = cells["cell"].scatter(quoted["place"], _unquoted(quoted, strict=strict))
    return cells.select("line", cells=texts).group_by("line", maintain_order=True).agg("cells"), unfinished


def _unquoted(quoted: pl.DataFrame, *, strict: bool) -> pl.Series:
    cells = quoted["cell"]
    texts = cells.str.strip_prefix('"').str.strip_suffix('"')
    # Text may follow the closing mark, as in a typed title: "Hello" world
    if (places := (~cells.str.contains(f'^"{_INSIDE_QUOTES}"$')).arg_true()).len():
        typed = cells[places]
        is_runaway = typed.str.contains("\n") | (typed.str.count_matches('"') % 2 == 1)
        if strict and is_runaway.any():
            raise _never_closed(quoted["line"][places].filter(is_runaway)[0])
        texts = texts.scatter(places, typed.str.replace(f'^"({_INSIDE_QUOTES})"', "$1"))
    return texts.str.replace_all('""', '"', literal=True)


def _never_closed(line: int) -> InputError:
    return InputError(
        f"line {line} opens a quotation mark that is never closed, "
        f"or has a cell longer than the limit of {LONGEST_CELL >> 20} MB."
    )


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
    return pl.concat([pl.DataFrame({"line": [0], "cells": [frame.columns]}, _SCHEMA), numbered(body)])


def numbered(texts: pl.DataFrame) -> pl.DataFrame:
    return texts.select(line=pl.int_range(pl.len()) + 1, cells=pl.concat_list(pl.all()))
