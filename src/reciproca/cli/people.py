"""`people`: find them, correct who is who, and honour their wishes."""

import sys
from typing import Annotated

import typer

from reciproca.cli.options import DbOption, Format, FormatOption, opened
from reciproca.cli.output import say, show

commands = typer.Typer()
people = typer.Typer(help="Find people, correct who is who, opt out, or forget.", no_args_is_help=True)
commands.add_typer(people, name="people")

Who = Annotated[str, typer.Argument(metavar="WHO", help="A name, id or ORCID.")]
Limit = Annotated[int, typer.Option("--limit", "-k", min=1, help="The most rows to print.")]

_SHOWN = ["id", "name", "institutions", "papers", "spellings"]


@people.command()
def find(who: Who, limit: Limit = 10, db: DbOption = None, style: FormatOption = Format.TABLE) -> None:
    """List the people with this name, id or ORCID, then those with a similar name."""
    with opened(db) as community:
        found = community.find_people(who, limit)
    show(found, style, [*_SHOWN, "opted_out"] if found["opted_out"].any() else _SHOWN)
    if found.is_empty():
        say(f"Nobody has a name like {who!r}.")


@people.command()
def duplicates(limit: Limit = 100, db: DbOption = None, style: FormatOption = Format.TABLE) -> None:
    """List pairs who may be one person, with the evidence."""
    with opened(db) as community:
        pairs = community.duplicate_people(limit)
    show(pairs, style)
    if pairs.is_empty():
        say("No likely duplicates were found.")
    elif style is Format.TABLE:
        say("Join a pair with `reciproca people merge ID ID`, or dismiss it with `reciproca people split ID ID`.")


@people.command()
def unmatched(db: DbOption = None, style: FormatOption = Format.TABLE) -> None:
    """List the staff who have no paper, with the authors they might be."""
    with opened(db) as community:
        show(community.unmatched_staff(), style)


@people.command()
def merge(
    kept: Who,
    others: Annotated[list[str], typer.Argument(metavar="OTHER...", help="The same person, under other ids.")],
    db: DbOption = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Make several people one. `people split` undoes it."""
    with opened(db) as community:
        show(community.merge_people(kept, *others), style, _SHOWN)


@people.command()
def split(
    who: Who,
    part: Annotated[str | None, typer.Argument(metavar="[PART]", help="An id or spelling that is not theirs.")] = None,
    paper: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="The id or DOI of a namesake's paper. Repeatable.")
    ] = None,
    db: DbOption = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Take a spelling, an id or some papers away from a person, or else undo their merges."""
    with opened(db) as community:
        show(community.split_person(who, part, papers=paper or ()), style, _SHOWN)


@people.command("opt-out")
def opt_out(
    who: Who,
    undo: Annotated[bool, typer.Option("--undo", help="Suggest them again.")] = False,
    db: DbOption = None,
) -> None:
    """Stop suggesting a person to anyone."""
    with opened(db) as community:
        person = community.opt_out(who, opted_out=not undo).row(0, named=True)
    say(f"{person['name']} (id {person['id']}) {'can be suggested again' if undo else 'will not be suggested'}.")


@people.command()
def forget(
    who: Who,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask, even in a terminal.")] = False,
    db: DbOption = None,
) -> None:
    """Erase a person for good, and keep them out of later imports."""
    if not yes and sys.stdin.isatty():
        with opened(db) as community:
            show(community.describe_person(who), Format.TABLE, _SHOWN)
        typer.confirm("Erase this person? It cannot be undone.", abort=True, err=True)
    with opened(db) as community:
        person = community.forget_person(who).row(0, named=True)
    say(f"{person['name']} is erased, and later imports will leave them out.")
