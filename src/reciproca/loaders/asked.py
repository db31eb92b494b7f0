"""Questions to route, from a file or a data frame, and single posts from a live site."""

from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from reciproca.errors import InputError
from reciproca.loaders.files import FileReport, InputFile, ReadOptions
from reciproca.loaders.reading import explained
from reciproca.loaders.tables.grid import frame_grid, text_grid
from reciproca.loaders.tables.kinds.questions import QUESTIONS_TO_ROUTE
from reciproca.loaders.tables.recognition import find_separator, read_table
from reciproca.loaders.tables.times import to_seconds
from reciproca.loaders.tables.workbooks import is_workbook, workbook_grids

Time = datetime | float | str | None

_CONTENT = ["id", "title", "body", "tags", "person", "time"]


def read_questions(item: Path | pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
    """id, title, body, tags, person (a reference), time. A row that cannot be used is an error, not a gap."""
    report = FileReport(item.name if isinstance(item, Path) else "data frame")
    with explained(report.name):
        grid = frame_grid(item) if isinstance(item, pl.DataFrame) else _grid(InputFile(item, options))
        rows = read_table(grid, options, report, [QUESTIONS_TO_ROUTE])["questions"]
        for problem in report.problems:
            if problem.skipped and problem.cause != "repeats the header":
                raise InputError(f"line {problem.lines[0]}: {problem.cause}.")
        rows = rows.unique(_CONTENT, maintain_order=True)
        if (repeats := rows.filter(~pl.col("id").is_first_distinct())).height:
            raise InputError(f"line {repeats['line'][0]}: another question has the id {repeats['id'][0]!r}.")
    return rows.select(_CONTENT)


def seconds(time: Time) -> float | None:
    """Seconds since 1970. A time without a zone is in UTC."""
    if isinstance(time, datetime):
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    if time is None or time == "":
        return None
    found = to_seconds(pl.Series([str(time)]), pl.Series([1]), None, in_seconds=True)[0].item()
    if found is None:
        raise InputError(f"{time!r} is not a time. Write it as 2024-01-31 or 2024-01-31T14:30.")
    return found


def _grid(file: InputFile) -> pl.DataFrame:
    if is_workbook(file):
        return next((grid for _, grid in workbook_grids(file)), frame_grid(pl.DataFrame({"": [""]})))
    separator = find_separator(file, [QUESTIONS_TO_ROUTE])
    if separator is None:
        raise InputError("it needs a header row with `title` and, if you like, id, body, tags, asker and time.")
    return text_grid(file, separator)
