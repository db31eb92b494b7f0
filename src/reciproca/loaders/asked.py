"""Questions to route, from a file or a data frame, and single posts from a live site."""

from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from reciproca.errors import InputError
from reciproca.loaders.files import ReadOptions
from reciproca.loaders.reading import explained
from reciproca.loaders.report import FileReport
from reciproca.loaders.tables.kinds.questions import QUESTIONS_TO_ROUTE
from reciproca.loaders.tables.recognition import read_table
from reciproca.loaders.tables.single import find_table
from reciproca.loaders.tables.times import to_seconds

Time = datetime | float | str | None

_CONTENT = ["id", "title", "body", "tags", "person", "time"]


def read_questions(item: Path | pl.DataFrame, options: ReadOptions) -> pl.DataFrame:
    """id, title, body, tags, person (a reference), time. A row that cannot be used is an error, not a gap."""
    report = FileReport(item.name if isinstance(item, Path) else "data frame")
    with explained(report.name):
        columns = "`title` and, if you like, id, body, tags, asker and time"
        grid, _ = find_table(item, [QUESTIONS_TO_ROUTE], options, columns)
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
