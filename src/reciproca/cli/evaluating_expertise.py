"""`evaluate expertise` and `evaluate study`."""

from typing import Annotated

import typer

from reciproca.cli.experts import SiteOption
from reciproca.cli.options import DbOption, Format, FormatOption, SettingsOption, assignments, opened
from reciproca.cli.output import show

evaluations = typer.Typer()


@evaluations.command()
def expertise(
    folds: Annotated[int, typer.Option(help="Each question's answers are dealt into this many.")] = 10,
    settings: SettingsOption = None,
    site: SiteOption = None,
    db: DbOption = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Measure how well svdpp and its baselines predict the votes on answers."""
    with opened(db) as community:
        rows = community.evaluate_expertise(folds=folds, settings=assignments(settings), site=site)
    show(rows, style, ["experiment", "metric", "method", "value", "low", "high", "questions"])


@evaluations.command()
def study(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="svdpp, fm, arib or edqau.")],
    splits: Annotated[
        int | None, typer.Option(help="Time splits, or folds for svdpp. [default: 4, or 10 for svdpp]")
    ] = None,
    settings: SettingsOption = None,
    site: SiteOption = None,
    db: DbOption = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Repeat the experiments of an expert model's paper, with its baselines and ablations."""
    with opened(db) as community:
        rows = community.evaluate_study(model, splits=splits, settings=assignments(settings), site=site)
    show(rows, style)
