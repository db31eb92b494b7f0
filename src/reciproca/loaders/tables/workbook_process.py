"""Unpacks a workbook in a process of its own, since a small one can ask for any amount of memory, or crash the library.

Arguments: the workbook, a folder for one Arrow file a sheet, and the most bytes of memory. The sheets' names, or an
error, leave as JSON on standard output.
"""

import json
import sys
from contextlib import suppress
from pathlib import Path

_BYTES_PER_CELL = 200  # of the limit; filled or not, a cell takes about half of that in the importing process


def main(path: str, folder: str, most_bytes: str) -> None:
    with suppress(ImportError, ValueError, OSError):  # not every system has such a limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (int(most_bytes), int(most_bytes)))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    import fastexcel

    try:
        workbook = fastexcel.read_excel(Path(path).read_bytes())
        for place, name in enumerate(workbook.sheet_names):
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.width * sheet.height > int(most_bytes) // _BYTES_PER_CELL:
                raise MemoryError
            sheet.to_polars().write_ipc(Path(folder, str(place)))
        json.dump({"sheets": workbook.sheet_names}, sys.stdout)
    except (fastexcel.FastExcelError, OSError) as error:
        json.dump({"error": str(error).partition("\n")[0]}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
