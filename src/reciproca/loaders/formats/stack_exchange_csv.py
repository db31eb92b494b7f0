"""A table of a Stack Exchange dump as CSV, or the results of a Data Explorer query."""

from collections.abc import Iterator

import polars as pl

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.files import InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.report import FileReport
from reciproca.loaders.stack_exchange import KIND, DumpTable, table_with
from reciproca.loaders.tables.grid import SEPARATORS, text_grids
from reciproca.loaders.tables.streaming import as_if_whole
from reciproca.loaders.tables.verdicts import Verdicts


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    separator, table = next(_readings(file))

    def one_pass(report: FileReport, verdicts: Verdicts) -> Iterator[Facts]:
        return table.read(_chunks(file, separator, table.columns, report), file.options, report, verdicts)

    return as_if_whole(one_pass, report)


def _readings(file: InputFile) -> Iterator[tuple[str, DumpTable]]:
    header = file.head.partition("\n")[0]
    for separator in SEPARATORS:
        if table := table_with([name.strip('" ') for name in header.split(separator)]):
            yield separator, table


def _chunks(file: InputFile, separator: str, columns: list[str], report: FileReport) -> Iterator[pl.DataFrame]:
    cells, header = pl.col("cells"), list[str]()
    for grid in text_grids(file, separator):
        if not header:
            header, grid = [name.strip() for name in grid["cells"][0]], grid.slice(1)
        grid = grid.filter(cells.list.eval(pl.element() != "").list.any())
        fits = cells.list.len() == len(header)
        report.flag(grid.remove(fits)["line"], "not one cell for each column")
        # Where a join has repeated a name, the first is the post's own.
        values = {n: cells.list.get(header.index(n)) if n in header else pl.lit(None, pl.String) for n in columns}
        yield grid.filter(fits).select("line", **values)


FORMAT = Format(KIND, lambda file: any(_readings(file)), read, priority=1)
