"""`recommend`."""

import json
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from reciproca.cli.options import (
    DbOption,
    Format,
    FormatOption,
    OutputOption,
    OverwriteOption,
    SchedulerOption,
    SettingsOption,
    assignments,
    opened,
)
from reciproca.cli.output import printable, say, show, show_batches
from reciproca.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from reciproca.community.peers import Explanation, PeerFilters

commands = typer.Typer()


@commands.command()
def recommend(
    who: Annotated[str | None, typer.Argument(metavar="[WHO]", help="A name, id or ORCID.")] = None,
    everyone: Annotated[bool, typer.Option("--all", help="Lists for everyone.")] = False,
    about: Annotated[str | None, typer.Option(metavar="TEXT", help="A newcomer's interests, or an abstract.")] = None,
    why: Annotated[str | None, typer.Option(metavar="PEER", help="Explain why PEER is, or is not, listed.")] = None,
    k: Annotated[int, typer.Option("-k", help="How many peers each list has.")] = 10,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="learned (the default), crbpr, cfrpr, ropr, cfbpr or msbpr.")
    ] = None,
    settings: SettingsOption = None,
    spread: Annotated[bool, typer.Option("--spread", help="With --all: put nobody on too many lists.")] = False,
    for_members: Annotated[bool, typer.Option("--for-members", help="With --all: lists for members only.")] = False,
    members_only: Annotated[bool, typer.Option("--members-only", help="Suggest members only.")] = False,
    other_institutions: Annotated[
        bool, typer.Option("--other-institutions", help="Suggest nobody from the person's own institution.")
    ] = False,
    institution: Annotated[str | None, typer.Option(metavar="NAME", help="Suggest people from there only.")] = None,
    active_since: Annotated[str | None, typer.Option(metavar="DATE", help="Suggest people active since then.")] = None,
    topic: Annotated[str | None, typer.Option(metavar="WORDS", help="Suggest people who wrote on this.")] = None,
    output: OutputOption = None,
    overwrite: OverwriteOption = False,
    scheduler: SchedulerOption = None,
    db: DbOption = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Suggest peers for one person, for everyone, or for a text."""
    if [who is not None, everyone, about is not None].count(True) != 1:
        raise InputError('Say whose peers to find, in one way: a name or id, --all, or --about "TEXT".')
    if (spread or for_members or output or scheduler is not None) and not everyone:
        raise InputError("--spread, --for-members, --output and --scheduler go with --all.")
    if why is not None and (who is None or (model or "learned").lower() != "learned"):
        raise InputError("--why explains the default model's list for one person: recommend WHO --why PEER.")
    filters: PeerFilters = {
        "other_institutions": other_institutions,
        "institution": institution,
        "active_since": active_since,
        "topic": topic,
        "members_only": members_only,
    }
    values = assignments(settings)
    with opened(db) as community:
        if who is not None and why is not None:
            _show_explanation(community.explain(who, why, k, values, **filters), style)
        elif who is not None:
            show_peers(community.recommend(who, k, model, values, **filters), style)
        elif about is not None:
            show_peers(community.recommend_about(about, k, model, values, **filters), style)
        else:
            target = output or partial(show_batches, style=style, for_table=_without_ids)
            count = community.write_recommendations(
                target,
                k,
                model,
                values,
                overwrite=overwrite,
                spread=spread,
                for_members=for_members,
                scheduler=scheduler,
                **filters,
            )
            if output:
                say(f"Wrote {count:,} rows to {output}.")


def _without_ids(rows: "pl.DataFrame") -> "pl.DataFrame":
    return rows.drop("researcher_id", "peer_id")


def show_peers(rows: "pl.DataFrame", style: Format) -> None:
    """One person's list."""
    show(rows, style, [name for name in rows.columns if name not in ("researcher_id", "researcher", "peer_id")])
    if rows.is_empty():
        say("Nobody is eligible: everyone is already in touch, unavailable, or left out by a filter.")
    elif (rows["score"] == 0).any():
        say("A score of 0 means that the model has no evidence, and a well-connected person fills the place.")


def _show_explanation(explanation: "Explanation", style: Format) -> None:
    import polars as pl

    if style is Format.JSON:
        print(json.dumps(asdict(explanation), ensure_ascii=False))
        return
    if style is Format.CSV:
        show(pl.DataFrame([{**asdict(explanation), "reasons": list(explanation.reasons)}]).drop("signals"), style)
        return
    print(printable(f"{explanation.peer}, for {explanation.researcher}. {explanation.verdict}"))
    if explanation.signals:
        print(f"Suits you {explanation.suits_you:.2f}; you suit them {explanation.suits_them:.2f}.")
        print(*(printable(f"- {reason}") for reason in explanation.reasons), "", sep="\n")
        effects = pl.DataFrame({"signals": list(explanation.signals), "effect": list(explanation.signals.values())})
        show(effects.with_columns(pl.col("effect").round(2)).sort("effect", descending=True), style)
