"""`match people`, `match papers` and `match rounds`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reciproca.cli.options import DbOption, EncodingOption, Format, FormatOption, OverwriteOption, opened
from reciproca.cli.output import say, show
from reciproca.errors import InputError

if TYPE_CHECKING:
    from reciproca.community.assignment import Assignment

commands = typer.Typer()
match = typer.Typer(help="Pair a whole community, or assign reviewers.", no_args_is_help=True)
commands.add_typer(match, name="match")

OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write a .xlsx, .csv or .json file instead.")
]
MembersOption = Annotated[bool, typer.Option("--members-only", help="Without a table of people: members only.")]


@match.command()
def people(
    per_person: Annotated[int, typer.Option(metavar="N", help="The most pairs that anyone gets.")] = 1,
    attendees: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Only these: name, and any of id, institution, abstract.")
    ] = None,
    mentors: Annotated[Path | None, typer.Option(metavar="FILE", help="As attendees, with a capacity.")] = None,
    mentees: Annotated[Path | None, typer.Option(metavar="FILE", help="Each gets --per-person mentors.")] = None,
    per_mentor: Annotated[
        int | None, typer.Option(metavar="N", help="The most mentees of a mentor. [default: enough to go round]")
    ] = None,
    other_institutions: Annotated[
        bool, typer.Option("--other-institutions", help="Pair nobody within their own institution.")
    ] = False,
    members_only: MembersOption = False,
    save: Annotated[
        str | None, typer.Option(metavar="ROUND", help="Keep these pairs, so that none is repeated.")
    ] = None,
    output: OutputOption = None,
    overwrite: OverwriteOption = False,
    encoding: EncodingOption = None,
    db: DbOption = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Pair people who have not met, with the best total fit and as few as possible left out."""
    _check_output(output, overwrite)
    with opened(db) as community:
        name = None if save is None else community.check_round_name(save)
        result = community.match_people(
            per_person,
            attendees=attendees,
            mentors=mentors,
            mentees=mentees,
            per_mentor=per_mentor,
            members_only=members_only,
            other_institutions=other_institutions,
            encoding=encoding,
        )
        _deliver(result, output, style, ["first", "second", "score", "reason"])
        if name is not None:
            community.save_round(name, result)
            say(f"Saved as the round {name!r}. To undo that: reciproca sources --drop {f'round {name}'!r}")


@match.command()
def papers(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Submissions: title, and id, abstract, authors, ...")],
    per_paper: Annotated[int, typer.Option(metavar="N", help="Reviewers for each submission.")] = 3,
    max_load: Annotated[int, typer.Option(metavar="N", help="The most submissions that anyone gets.")] = 5,
    reviewers: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Only these: name, and any of id, interests, capacity.")
    ] = None,
    conflicts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Declared: paper_id and reviewer, or first and second.")
    ] = None,
    coauthor_years: Annotated[int, typer.Option(metavar="N", help="How long co-authors stay in conflict.")] = 5,
    allow_same_institution: Annotated[
        bool, typer.Option("--allow-same-institution", help="An author's colleagues may review.")
    ] = False,
    members_only: MembersOption = False,
    fair: Annotated[bool, typer.Option("--fair", help="Lift the worst-served paper first.")] = False,
    output: OutputOption = None,
    overwrite: OverwriteOption = False,
    encoding: EncodingOption = None,
    db: DbOption = None,
    style: FormatOption = Format.TABLE,
) -> None:
    """Assign reviewers by expertise, within their loads and without conflicts."""
    _check_output(output, overwrite)
    with opened(db) as community:
        result = community.match_papers(
            file,
            per_paper,
            max_load,
            reviewers=reviewers,
            conflicts=conflicts,
            coauthor_years=coauthor_years,
            allow_same_institution=allow_same_institution,
            members_only=members_only,
            fair=fair,
            encoding=encoding,
        )
    _deliver(result, output, style, ["paper_id", "reviewer", "score", "reason"])


@match.command()
def rounds(db: DbOption = None, style: FormatOption = Format.TABLE) -> None:
    """List the saved rounds."""
    with opened(db) as community:
        show(community.rounds(), style)


def _check_output(path: Path | None, overwrite: bool) -> None:
    """Before the work, which may take a minute."""
    if path is None:
        return
    if path.suffix.lower() not in (".xlsx", ".csv", ".json"):
        raise InputError(f"The name of the output must end in .xlsx, .csv or .json, and {path.name} does not.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Choose another name, or add --overwrite.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path.parent} is not a folder that can be written to.")


def _deliver(result: "Assignment", path: Path | None, style: Format, table_columns: list[str]) -> None:
    from reciproca.community.files import new_files

    if path is None:
        show(result.rows, style, table_columns)
    else:
        writers = {".xlsx": result.to_xlsx, ".csv": result.to_csv, ".json": lambda: result.rows.write_json().encode()}
        with new_files(path.parent, [path.name], overwrite=True) as (draft,):  # `_check_output` has asked
            draft.write_bytes(writers[path.suffix.lower()]())
    for line in (result.summary, *result.notes):
        say(line)
    for (advice,), group in result.short.group_by("advice", maintain_order=True):
        say(f"Short: {group.height:,}. {advice}")
        for id_, name, has, wanted, _ in group.iter_rows():
            say(f"  {name}{f' (id {id_})' if id_ else ''}{f': has {has} of {wanted}' if wanted else ''}")
