"""`copy`, `export` and `sync`."""

import os
from typing import Annotated

import typer

from reciproca.cli.options import DbOption, Format, FormatOption, opened
from reciproca.cli.output import counted, say, show
from reciproca.errors import InputError

commands = typer.Typer()


@commands.command()
def copy(
    addresses: Annotated[
        list[str], typer.Argument(metavar="[SOURCE] TARGET", help="Folders or neo4j:// addresses. SOURCE is --db.")
    ],
    db: DbOption = None,
) -> None:
    """Copy everything to a new database in either store. This is also the backup."""
    *sources, target = [db, *addresses] if db else addresses
    if len(sources) > 1:
        raise InputError("Name one source and one target: `reciproca copy SOURCE TARGET`.")
    password = os.environ.get("NEO4J_TARGET_PASSWORD")
    login = (os.environ.get("NEO4J_TARGET_USERNAME") or "neo4j", password) if password else None
    with opened(sources[0] if sources else None) as community:
        copied = community.copy_to(target, login=login)
    say(f"Copied {counted(copied)}." if copied else "The target holds all of this already.")


@commands.command()
def export(
    target: Annotated[
        str | None, typer.Argument(metavar="[TARGET]", help="A .graphml or .gexf file, or a folder for CSV tables.")
    ] = None,
    db: DbOption = None,
    recommendations: Annotated[
        bool, typer.Option("--recommendations", help="Add everyone's peers: to TARGET or, without one, to Neo4j.")
    ] = False,
    k: Annotated[int, typer.Option("-k", help="Peers for each person.")] = 10,
    model: Annotated[str | None, typer.Option(help="The model that recommends them.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")] = False,
) -> None:
    """Write the graph for Gephi, the tables for a spreadsheet, or recommendations for Neo4j Browser."""
    if target is None and not recommendations:
        raise InputError("Name a .graphml file, a .gexf file or a folder to export to.")
    with opened(db) as community:
        if target is None:
            written = {"RECOMMENDED": community.publish_recommendations(community.recommend_all(k=k, model=model))}
        else:
            lists = community.recommend_all(k=k, model=model) if recommendations else None
            written = community.export(target, recommendations=lists, overwrite=overwrite)
    say(f"Wrote {counted(written) or 'nothing: the database is empty'}.")


@commands.command()
def sync(
    db: DbOption = None,
    discard: Annotated[bool, typer.Option("--discard", help="Undo the edits instead.")] = False,
    style: FormatOption = Format.TABLE,
) -> None:
    """Bring in edits that were made directly in Neo4j."""
    with opened(db) as community:
        report = community.sync(discard=discard)
    if report.height or style is not Format.TABLE:
        show(report, style)
    if report.is_empty():
        say("Neo4j has no edits to bring in.")
    elif "left" in report["outcome"]:
        say(
            "Edits marked `left` stay in Neo4j but do not count: docs/stores.md lists those that do. Undo them with "
            "`reciproca sync --discard`. To erase a person, use `reciproca people forget`."
        )
