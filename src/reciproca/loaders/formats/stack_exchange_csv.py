"""A table of a Stack Exchange dump as CSV, or the results of a Data Explorer query."""

import csv
from collections.abc import Iterator
from itertools import islice

import polars as pl

from reciproca.errors import InputError
from reciproca.graph_schema.facts import Facts
from reciproca.loaders.files import FileReport, InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.stack_exchange import KIND, DumpTable, table_with
from reciproca.loaders.tables.grid import SEPARATORS

ROWS_PER_CHUNK = 25_000


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    separator, table = next(_readings(file))
    return table.read(_chunks(file, separator, table.columns, report), file.options, report)


def _readings(file: InputFile) -> Iterator[tuple[str, DumpTable]]:
    header = file.head.partition("\n")[0]
    for separator in SEPARATORS:
        if table := table_with([name.strip('" ') for name in header.split(separator)]):
            yield separator, table


def _chunks(file: InputFile, separator: str, columns: list[str], report: FileReport) -> Iterator[pl.DataFrame]:
    with file.open_text() as text:
        reader = csv.reader(text, delimiter=separator, strict=True)
        try:
            header = [name.strip() for name in next(reader)]
            # Where a join has repeated a name, the first is the post's own.
            places = {name: header.index(name) for name in columns if name in header}
            width, start = len(header), 0
            while start < reader.line_num:
                start = reader.line_num
                # One flat list: a list for each record would keep the garbage collector busy.
                cells, lines = list[str](), list[int]()
                for record in filter(any, islice(reader, ROWS_PER_CHUNK)):
                    if len(record) == width:
                        cells += record
                        lines.append(reader.line_num)
                    else:
                        report.flag([reader.line_num], "not one cell for each column")
                if lines:
                    given = {name: cells[place::width] for name, place in places.items()}
                    yield pl.DataFrame(given, schema=dict.fromkeys(given, pl.String)).with_columns(
                        *(pl.lit(None, pl.String).alias(name) for name in columns if name not in places),
                        line=pl.Series(lines, dtype=pl.Int64),
                    )
        except csv.Error as error:
            raise InputError(f"the CSV is damaged or cut short at line {reader.line_num} ({error}).") from error


FORMAT = Format(KIND, lambda file: any(_readings(file)), read, priority=1)
