"""Options that many commands share, and the database that `--db` names."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reciproca.cli.progress_bars import progress_bars
from reciproca.errors import InputError

if TYPE_CHECKING:
    from reciproca.community import Community


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


DbOption = Annotated[
    str | None,
    typer.Option(
        "--db",
        metavar="ADDRESS",
        help="A folder or a neo4j:// address. [default: $RECIPROCA_DB, or ./reciproca-db]",
    ),
]
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print rows.")]
SettingsOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A setting of the model. Repeatable.")
]
OutputOption = Annotated[
    Path | None, typer.Option("--output", metavar="FILE.parquet", help="Write the rows there instead of printing them.")
]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace the output file if it exists.")]
EncodingOption = Annotated[str | None, typer.Option(help="For files that are not Unicode, such as cp1252.")]
DayFirstOption = Annotated[
    bool | None, typer.Option("--day-first/--month-first", help="How to read dates such as 01/02/2024.")
]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Score on this Dask cluster, such as tcp://HOST:8786.")
]


def assignments(pairs: list[str] | None) -> dict[str, str]:
    """The values of a repeated NAME=VALUE option."""
    for pair in pairs or []:
        if "=" not in pair:
            raise InputError(f"Write {pair!r} as NAME=VALUE.")
    return dict(pair.split("=", 1) for pair in pairs or [])


@contextmanager
def opened(db: str | None) -> Iterator["Community"]:
    from reciproca.community import Community

    with progress_bars() as progress, Community(db, progress=progress) as community:
        yield community
