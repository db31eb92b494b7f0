"""`import`, `stats` and `sources`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reciproca.cli.options import DayFirstOption, DbOption, EncodingOption, Format, FormatOption, assignments, opened
from reciproca.cli.output import counted, say, show

if TYPE_CHECKING:
    import polars as pl

    from reciproca.community.importing import ImportReport

commands = typer.Typer()

MOST_LISTED_STAFF = 20


@commands.command("import")
def import_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files or folders, plain or compressed.")],
    db: DbOption = None,
    source: Annotated[str | None, typer.Option(help="A label for the import. [default: each file's name]")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Also remove what the source no longer holds.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would happen, and store nothing.")] = False,
    encoding: EncodingOption = None,
    day_first: DayFirstOption = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="NAME=HEADER", help="Read this header as that column. Repeatable.")
    ] = None,
    rejected: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write what was left out to a CSV file.")
    ] = None,
) -> None:
    """Import files, recognising each by its content."""
    with opened(db) as community:
        report = community.import_files(
            *files,
            source=source,
            replace=replace,
            dry_run=dry_run,
            encoding=encoding,
            day_first=day_first,
            columns=assignments(column),
            rejected=rejected,
        )
    describe_import(report, dry_run=dry_run)


@commands.command()
def stats(db: DbOption = None, style: FormatOption = Format.TABLE) -> None:
    """Count what the database holds."""
    import polars as pl

    with opened(db) as community:
        counts = community.stats()
    if style is Format.JSON:
        print(json.dumps(counts))
    else:
        show(pl.DataFrame({"kind": list(counts), "count": list(counts.values())}), style)


@commands.command()
def sources(
    db: DbOption = None,
    drop: Annotated[str | None, typer.Option(metavar="SOURCE", help="Erase what this source stated.")] = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """List what has been imported, or drop a source."""
    with opened(db) as community:
        if drop is None:
            show(community.sources(), style)
        else:
            say(f"Removed {counted(community.drop_source(drop).removed)}.")


def describe_import(report: "ImportReport", *, dry_run: bool = False) -> None:
    for file in report.files:
        say(f"{file.name}: {file.records:,} records ({file.kind})" if file.kind else f"{file.name}:")
        for note in file.notes:
            say(f"  {note}")
        for problem in file.problems:
            lines = ", ".join(map(str, problem.lines)) + (", …" if problem.count > len(problem.lines) else "")
            outcome = "skipped" if problem.skipped else "kept"
            say(f"  {outcome} {problem.count:,}: {problem.cause} (line{'s' * (problem.count > 1)} {lines})")
    written, removed = report.changes.written, report.changes.removed
    if written:
        say(f"Stored {counted(written)}.")
    if removed:
        say(f"Removed {counted(removed)}.")
    for kind, added, joined in () if report.forecast is None else report.forecast.iter_rows():
        outcome = f"{abs(added):,} would be {'removed' if added < 0 else 'added'}"
        say(f"{kind}: {outcome}" + f", {joined:,} joined to what the database holds" * bool(joined))
    _describe_staff(report.unmatched_staff)
    if not (written or removed):
        say("Dry run: nothing was stored." if dry_run else "Nothing changed: the database has all of this.")


def _describe_staff(staff: "pl.DataFrame") -> None:
    if staff.is_empty():
        return
    say(f"Staff without a paper: {staff.height:,}. `reciproca people unmatched` lists them all.")
    for id_, name, status, candidates in staff.sort("status", maintain_order=True).head(MOST_LISTED_STAFF).iter_rows():
        say(f"  {status}: {name} (id {id_})" + f", who may be {' or '.join(candidates)}" * bool(candidates))
    if "ambiguous" in staff["status"]:
        say("Settle each with `reciproca people merge ID ID`, or add an ORCID or Scopus id to the table.")
