"""`recommend`."""

from typing import Annotated

import typer

from reciproca.cli.options import DbOption, Format, FormatOption, SettingsOption, assignments, opened
from reciproca.cli.output import show

commands = typer.Typer()


@commands.command()
def recommend(
    who: Annotated[str | None, typer.Argument()] = None,
    everyone: Annotated[bool, typer.Option("--all")] = False,
    k: Annotated[int, typer.Option("-k")] = 10,
    model: str | None = None,
    settings: SettingsOption = None,
    db: DbOption = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Suggest peers."""
    with opened(db) as community:
        if everyone:
            show(community.recommend_all(k, model, assignments(settings)), style)
        else:
            show(community.recommend(who or "", k, model, assignments(settings)), style)
