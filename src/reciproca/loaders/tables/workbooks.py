"""The sheets of an Excel workbook, as grids."""

import re
import zipfile
from collections.abc import Iterator

import polars as pl

from reciproca.errors import InputError
from reciproca.loaders.archives import zip_names
from reciproca.loaders.files import FileReport, InputFile
from reciproca.loaders.limits import MOST_SHEET_CELLS
from reciproca.loaders.tables.grid import numbered

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,7})"[^<>/]*>')
_ERROR_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="(\w+)"[^<>]*\bt="e"')


def is_workbook(file: InputFile) -> bool:
    is_old_workbook = file.head_bytes.startswith(b"\xd0\xcf\x11\xe0") and file.path.suffix.lower() == ".xls"
    return is_old_workbook or "xl/workbook.xml" in zip_names(file)


def workbook_grids(file: InputFile, report: FileReport | None = None) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each sheet's name and grid."""
    import fastexcel

    _check_cells(file, report or FileReport(file.path.name))
    try:
        workbook = fastexcel.read_excel(file.path.read_bytes())
        for name in workbook.sheet_names:
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            if not sheet.is_empty():
                yield name, numbered(sheet)
    except fastexcel.FastExcelError as error:
        raise InputError(f"the workbook cannot be read ({str(error).splitlines()[0]}).") from error


def _check_cells(file: InputFile, report: FileReport) -> None:
    """Look for what fastexcel does not tell.

    It reads a formula's error as an empty cell. It loads a sheet as a full rectangle, so one stray cell in a far
    corner would take all memory.
    """
    for name in (name for name in zip_names(file) if name.startswith("xl/worksheets/")):
        width = height = 0
        errors: list[bytes] = []
        with zipfile.ZipFile(file.path) as archive, archive.open(name) as sheet:
            while cells := _FILLED_CELL.findall(xml := sheet.read(1 << 24)):
                errors += _ERROR_CELL.findall(xml) if b't="e"' in xml else []
                columns = {letters for letters, _ in cells}
                width = max(width, *(sum((c - 64) * 26**i for i, c in enumerate(reversed(s))) for s in columns))
                height = max(height, int(cells[-1][1]))
        if errors:
            places = b", ".join(errors[:5]).decode() + f" and {len(errors) - 5:,} more" * (len(errors) > 5)
            sheet_number = re.sub(r"\D", "", name)
            report.note(f"sheet {sheet_number}: errors such as #REF! were read as empty cells, in {places}")
        if width * height > MOST_SHEET_CELLS:
            raise InputError(
                f"a sheet spans {height:,} rows by {width:,} columns, over the limit of {MOST_SHEET_CELLS:,} cells. "
                "Clear any stray cells, or save it as CSV."
            )
