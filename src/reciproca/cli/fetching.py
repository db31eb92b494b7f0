"""`fetch openalex`."""

from pathlib import Path
from typing import Annotated

import typer

from reciproca.cli.importing import describe_import
from reciproca.cli.options import DbOption, opened
from reciproca.cli.output import say

commands = typer.Typer()
fetch = typer.Typer(help="Download papers from a service, and import them.", no_args_is_help=True)
commands.add_typer(fetch, name="fetch")


@fetch.command()
def openalex(
    institution: Annotated[list[str] | None, typer.Option(help="A ROR, an OpenAlex id or a name. Repeatable.")] = None,
    author: Annotated[list[str] | None, typer.Option(metavar="ORCID", help="Repeatable.")] = None,
    topic: Annotated[list[str] | None, typer.Option(help="An OpenAlex id or a name. Repeatable.")] = None,
    since: Annotated[int | None, typer.Option(metavar="YEAR", min=1, max=9999, help="The first year.")] = None,
    until: Annotated[int | None, typer.Option(metavar="YEAR", min=1, max=9999, help="The last year.")] = None,
    out: Annotated[Path | None, typer.Option(help="Where to keep the download. [default: openalex-….jsonl]")] = None,
    max_works: Annotated[int, typer.Option(min=1, help="Fetch nothing if more than this many match.")] = 200_000,
    then_import: Annotated[bool, typer.Option("--import/--no-import", help="Import the download.")] = True,
    db: DbOption = None,
) -> None:
    """Fetch works from OpenAlex, with the key in OPENALEX_API_KEY. Run it again to resume."""
    with opened(db) as community:
        file = community.fetch_openalex(
            institution=institution or (),
            author=author or (),
            topic=topic or (),
            since=since,
            until=until,
            out=out,
            max_works=max_works,
        )
        say(f"Saved {file}.")
        if then_import:
            describe_import(community.import_files(file))
