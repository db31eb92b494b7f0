"""Web of Science's tab-delimited export. It does not quote its cells, so a CSV reader would misread it."""

import re
from collections.abc import Iterator

import polars as pl

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.files import InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.report import FileReport
from reciproca.loaders.tables.grid import line_chunks
from reciproca.loaders.tables.kinds.web_of_science import KINDS
from reciproca.loaders.tables.recognition import stream_table


def recognises(file: InputFile) -> bool:
    return re.match(r"\s*PT\t([A-Z][A-Z0-9]\t){3}", file.head) is not None


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    cell = pl.element()
    quoted_by_a_spreadsheet = cell.str.contains(r'^"([^"]|"")*"$')
    unquoted = cell.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"')
    cells = pl.col("text").str.split("\t").list.eval(pl.when(quoted_by_a_spreadsheet).then(unquoted).otherwise(cell))

    def grids() -> Iterator[pl.DataFrame]:
        return (
            lines.filter(pl.col("text").str.contains(r"\S")).select("line", cells=cells) for lines in line_chunks(file)
        )

    return stream_table(grids, file.options, report, KINDS)


FORMAT = Format("Web of Science", recognises, read)
