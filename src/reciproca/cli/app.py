"""The `reciproca` command, put together from each module's commands."""

from typing import Annotated

import typer

from reciproca import __version__
from reciproca.cli import (
    contacting,
    demo,
    evaluating,
    experts,
    exploring,
    fetching,
    importing,
    matching,
    moving,
    peers,
    people,
    serving,
)

app = typer.Typer(
    help="Find the collaborators who would say yes, and the experts who would answer.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for module in (
    demo,
    importing,
    fetching,
    peers,
    contacting,
    experts,
    matching,
    evaluating,
    people,
    exploring,
    moving,
    serving,
):
    app.add_typer(module.commands)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"reciproca {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass
