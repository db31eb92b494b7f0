"""Tables of any kind, as delimited text or as the sheets of a workbook."""

from collections.abc import Iterator
from functools import partial

from reciproca.errors import InputError
from reciproca.graph_schema.facts import Facts
from reciproca.loaders.files import InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.report import FileReport
from reciproca.loaders.tables.grid import text_grids
from reciproca.loaders.tables.recognition import find_header, find_separator, stream_table, table_kinds
from reciproca.loaders.tables.workbooks import is_workbook, workbook_grids

_SHEET_ROWS_PER_CHUNK = 100_000


def recognises(file: InputFile) -> bool:
    return is_workbook(file) or find_separator(file, table_kinds()) is not None


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    if not is_workbook(file):
        separator = find_separator(file, table_kinds()) or ","
        yield from stream_table(partial(text_grids, file, separator), file.options, report)
        return
    kinds = []
    for name, grid in workbook_grids(file, report):
        if find_header(grid, table_kinds(), file.options.columns) is None:
            report.note(f"sheet {name!r} is not a known table, so it was left out")
            continue
        try:
            yield from stream_table(partial(grid.iter_slices, _SHEET_ROWS_PER_CHUNK), file.options, report)
        except InputError as error:
            raise InputError(f"sheet {name!r}: {error}") from error
        kinds.append(report.kind)
    if not kinds:
        raise InputError("no sheet names the columns of a known table. docs/importing.md lists them.")
    report.kind = ", ".join(dict.fromkeys(kinds))


FORMAT = Format("table", recognises, read, priority=-2)
