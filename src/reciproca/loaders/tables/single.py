"""One table of an expected kind, from a text file, a workbook or a data frame."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from reciproca.errors import InputError
from reciproca.loaders.files import InputFile, ReadOptions
from reciproca.loaders.tables.grid import frame_grid, text_grids
from reciproca.loaders.tables.recognition import Header, TableKind, find_header, find_separator
from reciproca.loaders.tables.workbooks import is_workbook, workbook_grids


def find_table(
    item: Path | pl.DataFrame, kinds: Sequence[TableKind], options: ReadOptions, columns: str
) -> tuple[pl.DataFrame, Header]:
    """The first grid that has the required columns. `columns` describes them, for when none has."""
    for grid in [frame_grid(item)] if isinstance(item, pl.DataFrame) else _grids(InputFile(item, options), kinds):
        if (header := find_header(grid, kinds, options.columns)) and not header.missing:
            return grid, header
    raise InputError(f"it needs a header row with {columns}.")


def _grids(file: InputFile, kinds: Sequence[TableKind]) -> list[pl.DataFrame]:
    if is_workbook(file):
        return [grid for _, grid in workbook_grids(file)]
    separator = find_separator(file, kinds)
    return [pl.concat(text_grids(file, separator))] if separator else []
