"""`evaluate`, and under it `evaluate peers`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reciproca.cli import evaluating_expertise, evaluating_experts
from reciproca.cli.options import DbOption, Format, FormatOption, SettingsOption, assignments, opened
from reciproca.cli.output import say, show

if TYPE_CHECKING:
    import polars as pl

evaluations = typer.Typer(help="Measure the models on time splits of your own data.", no_args_is_help=True)
evaluations.add_typer(evaluating_experts.evaluations)
evaluations.add_typer(evaluating_expertise.evaluations)
commands = typer.Typer()
commands.add_typer(evaluations, name="evaluate")

_ACCURACY = ["ic_precision", "ic_recall", "ic_f1", "rc_precision", "rc_recall", "rc_f1"]


@evaluations.command()
def peers(
    models: Annotated[
        list[str] | None, typer.Option("--model", metavar="NAME", help="Repeatable. [default: all, with baselines]")
    ] = None,
    ks: Annotated[list[int] | None, typer.Option("-k", help="List length. Repeatable. [default: 5, 10, 20]")] = None,
    settings: SettingsOption = None,
    splits: Annotated[int, typer.Option(help="How many cuts to make.")] = 3,
    window: Annotated[float, typer.Option(help="The share of initial contacts that follows each cut.")] = 0.1,
    quick: Annotated[bool, typer.Option("--quick", help="Skip the sweeps, and the value of the signals.")] = False,
    spread: Annotated[bool, typer.Option("--spread", help="Make lists for all, with and without --spread.")] = False,
    service_users: Annotated[
        bool, typer.Option("--service-users", help="As in the paper: only people with over 5 ICs on each side.")
    ] = False,
    plots: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Save charts there.")] = None,
    db: DbOption = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Measure how well each peer model foresaw who would meet."""
    with opened(db) as community:
        rows = community.evaluate_peers(
            models,
            ks or (5, 10, 20),
            assignments(settings),
            splits=splits,
            window=window,
            variants=not quick,
            spread=spread,
            service_users=service_users,
            plots=plots,
        )
    if style is Format.TABLE:
        _show_tables(rows)
    else:
        show(rows, style)
    if plots is not None:
        say(f"Charts are in {plots}.")


def _show_tables(rows: "pl.DataFrame") -> None:
    """The list length nearest 10, and one interval a row. CSV and JSON have everything."""
    import polars as pl

    k = min(rows["k"].unique(), key=lambda length: abs(length - 10))
    rows = rows.filter(k=k)
    labels = ["model", "variant", "group"]
    headline = rows.filter(metric="rc_precision").select(
        *labels, "people", rc_interval=pl.format("{}–{}", pl.col("low").round(4), pl.col("high").round(4))
    )
    wide = rows.pivot("metric", index=labels, values="value").join(headline, on=labels, maintain_order="left")
    plain, overall = pl.col("variant") == "", pl.col("group") == "all"
    brief = ["ic_precision", "rc_precision", "rc_interval", "success_rate"]
    sections = {
        "Accuracy": (plain & overall, ["model", *_ACCURACY]),
        "Success and exposure": (plain & overall, ["model", *brief[1:], "mae", "coverage", "gini", "stars_share"]),
        "Newcomers and established people": (plain & ~overall, ["group", "model", "people", *brief]),
        "Variants": (~plain & overall, ["model", "variant", *brief, "stars_share"]),
    }
    for title, (chosen, columns) in sections.items():
        if (section := wide.filter(chosen)).height:
            print(f"{title}, at K = {k}")
            show(section.select(columns), Format.TABLE)
            print()
