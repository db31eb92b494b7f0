"""`evaluate experts`."""

from typing import Annotated

import typer

from reciproca.cli.experts import SiteOption
from reciproca.cli.options import DbOption, Format, FormatOption, SettingsOption, assignments, opened
from reciproca.cli.output import say, show

evaluations = typer.Typer()


@evaluations.command()
def experts(
    models: Annotated[
        list[str] | None,
        typer.Option("--model", help="Repeatable. --set is for the first. [default: router and three baselines]"),
    ] = None,
    splits: Annotated[int, typer.Option(help="How many of the last tenths of the questions to route.")] = 4,
    site: SiteOption = None,
    settings: SettingsOption = None,
    db: DbOption = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Measure how well models find the people who went on to answer."""
    import polars as pl

    with opened(db) as community:
        rows = community.evaluate_experts(models or (), splits=splits, settings=assignments(settings), site=site)
    if style is Format.TABLE:
        figures = (pl.col(name).map_elements("{:.3f}".format, pl.String) for name in ("value", "low", "high"))
        cells = rows.with_columns(cell=pl.format("{} ({} to {})", *figures))
        rows = cells.pivot("model", index=["among", "metric", "questions"], values="cell")
        say("Means over questions, with 95% intervals.")
    show(rows, style)
