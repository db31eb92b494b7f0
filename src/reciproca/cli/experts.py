"""`route` and `expertise`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reciproca.cli.options import (
    DayFirstOption,
    DbOption,
    EncodingOption,
    Format,
    FormatOption,
    OutputOption,
    OverwriteOption,
    SchedulerOption,
    SettingsOption,
    assignments,
    opened,
)
from reciproca.cli.output import say, show, show_batches
from reciproca.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from reciproca.community.batches import Batches
    from reciproca.community.experts import RoutingOptions

commands = typer.Typer()

SiteOption = Annotated[str | None, typer.Option(help="The Q&A site, if the database holds several.")]
ModelOption = Annotated[str | None, typer.Option(help="router, papers, svdpp, fm, arib or edqau. [default: router]")]
TagsOption = Annotated[str | None, typer.Option(metavar="A;B", help="The question's tags.")]
LinkOption = Annotated[
    str | None, typer.Option(metavar="URL", help="The address of an answer, as in https://ask.example.org/a/{answer}.")
]


@commands.command()
def route(
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="A question or an abstract.")] = None,
    questions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table with title, and any of id, body, tags, asker, time.")
    ] = None,
    new: Annotated[
        bool, typer.Option("--new", help="The stored questions that are open, unanswered and not routed.")
    ] = False,
    ids: Annotated[list[str] | None, typer.Option("--id", metavar="ID", help="A stored question. Repeatable.")] = None,
    k: Annotated[int, typer.Option("-k", help="Experts for each question.")] = 5,
    tags: TagsOption = None,
    asker: Annotated[str | None, typer.Option(metavar="USER", help="The site's id for whoever asks.")] = None,
    time: Annotated[str | None, typer.Option(help="When it was asked. People keep their hours.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="With --new: leave out older questions.")] = None,
    budget: Annotated[int, typer.Option(help="Questions a week for someone with no capacity of their own.")] = 5,
    no_load_limit: Annotated[bool, typer.Option("--no-load-limit", help="Ignore budgets and capacities.")] = False,
    record: Annotated[
        bool, typer.Option("--record", help="Store the invitations, so that later runs count them.")
    ] = False,
    members_only: Annotated[bool, typer.Option("--members-only", help="Ask only members.")] = False,
    site: SiteOption = None,
    link: LinkOption = None,
    model: ModelOption = None,
    settings: SettingsOption = None,
    encoding: EncodingOption = None,
    day_first: DayFirstOption = None,
    output: OutputOption = None,
    overwrite: OverwriteOption = False,
    scheduler: SchedulerOption = None,
    db: DbOption = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Find the people who would answer a question."""
    if sum((text is not None, questions is not None, new, bool(ids))) != 1:
        raise InputError("Give one of: a question's TEXT, --questions FILE, --new, or --id ID.")
    if text is None and (tags or asker or time):
        raise InputError("--tags, --asker and --time describe a TEXT. A file gives them as columns.")
    if since and not new:
        raise InputError("--since goes with --new.")
    if output and questions is None:
        raise InputError("--output goes with --questions.")
    options: RoutingOptions = {
        "model": model,
        "settings": assignments(settings),
        "budget": None if no_load_limit else budget,
        "record": record,
        "members_only": members_only,
        "link": link,
        "notify": say,
        "scheduler": scheduler,
    }
    print_rows = partial(_show_experts, style=style, first_columns=["rank"] if text else ["question_id", "rank"])
    held: list[pl.DataFrame] = []
    with opened(db) as community:
        if text is not None:
            held.append(community.route(text, k, tags=tags, asker=asker, time=time, site=site, **options))
        elif questions is None:
            held.append(community.route_stored(*ids or (), k=k, since=since, site=site, **options))
        else:
            # Printed rows cannot be taken back, so invitations wait until they are recorded.
            target = output or (held.extend if record else print_rows)
            count = community.write_routes(
                target, questions, k, overwrite=overwrite, site=site, encoding=encoding, day_first=day_first, **options
            )
    if held:
        print_rows(held)
        count = sum(map(len, held))
    _report(count, new, record, output)


def _report(count: int, new: bool, record: bool, output: Path | None) -> None:
    if output:
        say(f"Wrote {count:,} rows to {output}.")
    if new and not count:
        say("Nothing was routed.")
    elif record:
        say(f"Recorded {count:,} invitations.")


@commands.command()
def expertise(
    who: Annotated[str | None, typer.Argument(metavar="[WHO]", help="A site's user id, a name or an ORCID.")] = None,
    on: Annotated[str | None, typer.Option(metavar="TEXT", help="A question or an abstract.")] = None,
    tag: Annotated[str | None, typer.Option(help="One tag. Without WHO, everyone who answers it.")] = None,
    site: SiteOption = None,
    link: LinkOption = None,
    model: ModelOption = None,
    settings: SettingsOption = None,
    db: DbOption = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Show what someone knows: tag by tag, or on one question."""
    with opened(db) as community:
        if on is None:
            rows = community.expertise_by_tag(who, tag=tag, site=site)
            show(rows, style, rows.drop("expert_id").columns)
        elif who is None:
            raise InputError("Name a person. To find the best people for a text, use `reciproca route`.")
        else:
            chosen = assignments(settings)
            rows = community.expertise_on(who, on, tags=tag, model=model, settings=chosen, site=site, link=link)
            _show_experts([rows], style, ["rank", "of"])


def _show_experts(batches: "Batches", style: Format, first_columns: list[str]) -> None:
    import polars as pl

    best = pl.concat_str(pl.col("evidence", "links").list.first(), separator=" ", ignore_nulls=True).str.strip_chars()
    columns = [*first_columns, "expert", "user_id", "score", "reason"]
    show_batches(batches, style, lambda rows: rows.select(columns, closest=best))
