"""The sheets of an Excel workbook, as grids."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from reciproca.errors import InputError
from reciproca.graph_schema.scratch import scratch_folder
from reciproca.loaders.archives import opened_zip, zip_members
from reciproca.loaders.files import InputFile
from reciproca.loaders.limits import MOST_SHEET_CELLS, WORKBOOK_MEMORY, WORKBOOK_MEMORY_PER_BYTE
from reciproca.loaders.report import FileReport
from reciproca.loaders.tables.grid import numbered

_CELL = rb'<(?:\w{1,20}:)?c [^<>]{0,100}?\br="([A-Z]{1,3})(\d{1,7})"'
_FILLED_CELL = re.compile(_CELL + rb"[^<>/]{0,100}+>")
_ERROR_CELL = re.compile(_CELL + rb'[^<>]{0,100}\bt="e"')


def is_workbook(file: InputFile) -> bool:
    is_old_workbook = file.head_bytes.startswith(b"\xd0\xcf\x11\xe0") and file.path.suffix.lower() == ".xls"
    return is_old_workbook or "xl/workbook.xml" in zip_members(file)


def workbook_grids(file: InputFile, report: FileReport | None = None) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each sheet's name and grid."""
    report = report or FileReport(file.path.name, room=file.allowance)
    _check_cells(file, report)
    with scratch_folder() as folder:
        for place, name in enumerate(_unpack(file, folder)):
            if not (sheet := pl.read_ipc((folder / str(place)).read_bytes())).is_empty():
                report.spend(sheet.select(pl.all().str.len_bytes().cast(pl.Int64).sum()).sum_horizontal().item())
                yield name, numbered(sheet)


def _unpack(file: InputFile, folder: Path) -> list[str]:
    """The names of the sheets, whose cells are left in the folder."""
    memory = WORKBOOK_MEMORY + WORKBOOK_MEMORY_PER_BYTE * (sum(zip_members(file).values()) or file.path.stat().st_size)
    script = Path(__file__).with_name("workbook_process.py")
    child = subprocess.run(
        [sys.executable, "-P", script, file.path, folder, str(memory)],
        capture_output=True,
        env=os.environ | {"POLARS_MAX_THREADS": "1", "RUST_BACKTRACE": "0"},  # each thread's stack counts as memory
    )
    if child.returncode:
        raise InputError(
            f"the workbook is damaged, or needs more memory than the limit of {memory >> 20:,} MB for its size. "
            "Clear any stray cells, or save it as CSV."
        )
    outcome = json.loads(child.stdout)
    if "error" in outcome:
        raise InputError(f"the workbook cannot be read ({outcome['error']}).")
    return outcome["sheets"]


def _check_cells(file: InputFile, report: FileReport) -> None:
    """Look for what fastexcel does not tell.

    It reads a formula's error as an empty cell. It loads a sheet as a full rectangle, so one stray cell in a far
    corner would end in a message about memory, not about that cell.
    """
    for name in (name for name in zip_members(file) if name.startswith("xl/worksheets/")):
        width = height = 0
        errors: list[bytes] = []
        with opened_zip(file) as archive, archive.open(name) as sheet:
            while cells := _FILLED_CELL.findall(xml := sheet.read(1 << 24)):
                errors += map(b"".join, _ERROR_CELL.findall(xml)) if b't="e"' in xml else []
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
