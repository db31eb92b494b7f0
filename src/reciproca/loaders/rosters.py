"""The tables that a matching is given: people, submissions and declared conflicts. None of them is stored."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from reciproca.errors import InputError
from reciproca.graph_schema.facts import Facts
from reciproca.loaders.bibliography.names import listed_names
from reciproca.loaders.files import FileReport, InputFile, ReadOptions
from reciproca.loaders.reading import explained
from reciproca.loaders.tables.grid import frame_grid, text_grid
from reciproca.loaders.tables.kinds import contacts, people
from reciproca.loaders.tables.recognition import TableKind, find_header, find_separator, read_table
from reciproca.loaders.tables.sheet import Sheet, split
from reciproca.loaders.tables.workbooks import is_workbook, workbook_grids

MOST_ROWS = 200_000

Table = str | os.PathLike[str] | pl.DataFrame

_BRACKETS = r"\([^()]*\)"
# Any other fault could drop a person, a conflict or a limit on someone's load, and so is an error.
_HARMLESS = ("repeats the header", "a comment", "links a person to", "`member`", "`orcid`")


def read_people(table: Table, encoding: str | None) -> pl.DataFrame:
    """line, name, id, orcid, email, institution, capacity, text"""
    rows = _read(table, _PEOPLE, "`name` and, if you like, id, institution, abstract and capacity", encoding)["people"]
    text = pl.concat_str("interests", "title", "abstract", separator=" ", ignore_nulls=True).replace("", None)
    return rows.select("line", "name", "id", "orcid", "email", "institution", "capacity", text=text)


def read_submissions(table: Table, encoding: str | None) -> pl.DataFrame:
    """id, title, text, and lists: authors, affiliations, conflicts. Without ids, they are `row 1` and so on."""
    return _read(table, [_SUBMISSIONS], "`title` and, if you like, id, abstract and authors", encoding)["papers"]


def read_conflicts(table: Table, encoding: str | None) -> pl.DataFrame:
    """line, paper_id or first (the other is null), second"""
    return _read(table, _CONFLICTS, "`paper_id` and `reviewer`, or `first` and `second`", encoding)["conflicts"]


def _read(table: Table, kinds: Sequence[TableKind], columns: str, encoding: str | None) -> Facts:
    options = ReadOptions(encoding=encoding)
    report = FileReport("data frame" if isinstance(table, pl.DataFrame) else Path(table).name)
    with explained(report.name):
        for grid in _grids(table, kinds, options):
            if (header := find_header(grid, kinds)) and not header.missing:
                break
        else:
            raise InputError(f"it needs a header row with {columns}.")
        if grid.height > MOST_ROWS:
            raise InputError(f"it has {grid.height:,} rows, and the limit is {MOST_ROWS:,}.")
        facts = read_table(grid, options, report, kinds)
        for problem in report.problems:
            if not problem.cause.startswith(_HARMLESS):
                raise InputError(f"line {problem.lines[0]}: {problem.cause.removesuffix(', and was left empty')}.")
        if not report.records and kinds is not _CONFLICTS:
            raise InputError("it has a header, but no rows.")
    return facts


def _grids(table: Table, kinds: Sequence[TableKind], options: ReadOptions) -> list[pl.DataFrame]:
    if isinstance(table, pl.DataFrame):
        return [frame_grid(table)]
    file = InputFile(Path(table).expanduser(), options)
    if is_workbook(file):
        return [grid for _, grid in workbook_grids(file)]
    separator = find_separator(file, kinds)
    return [text_grid(file, separator)] if separator else []


def _submission_facts(sheet: Sheet) -> Facts:
    """Rows with one id are one submission, as where a system exports a row for each author."""
    sheet.clear_placeholders("abstract", "keywords", "authors", "affiliations", "conflicts")
    if "id" not in sheet.headers:
        sheet.rows = sheet.rows.unique(list(sheet.headers), keep="first", maintain_order=True)
        sheet.rows = sheet.rows.with_columns(id=pl.format("row {}", pl.int_range(pl.len()) + 1))
    sheet.parse_ids("id")
    for column in ("id", "title"):
        sheet.skip(pl.col(column).is_null(), f"`{column}` is empty")
    sheet.skip(pl.col("title") != pl.col("title").first().over("id"), "another submission has the same `id`")
    rows = sheet.rows.group_by("id", maintain_order=True).agg(
        pl.col("title", "abstract", "keywords").first(ignore_nulls=True),
        pl.col("authors", "affiliations", "conflicts").str.join(";").str.replace_all("|", ";", literal=True),
    )
    beside_names = pl.col("authors").str.extract_all(_BRACKETS).list.join(";").str.replace_all(r"\(|\)", "")
    papers = rows.select(
        "id",
        "title",
        _each_name(rows["authors"]),
        _each_name(rows["conflicts"]),
        affiliations=split(pl.col("affiliations") + ";" + beside_names).list.drop_nulls(),
        text=pl.concat_str("title", "abstract", "keywords", separator=" ", ignore_nulls=True),
    )
    return {"papers": papers}


def _each_name(cells: pl.Series) -> pl.Series:
    """ "García Márquez, Gabriel José" may be one name or two. A conflict must not be missed, so it counts as both."""

    def readings(item: str) -> list[str]:
        names = listed_names(item)
        return [*names, item] if len(names) == 2 and item.count(",") == 1 else names

    bare = pl.lit(cells).str.replace_all(rf" ?(?:{_BRACKETS}|<[^<>]*>|[*†‡]|\bet al\b\.?|(?i:\banonymous\b[^;]*))", "")
    items = pl.select(split(bare).list.drop_nulls()).to_series().to_list()
    return pl.Series(cells.name, [[name for item in row for name in readings(item)] for row in items], pl.List(str))


def _paper_conflict_facts(sheet: Sheet) -> Facts:
    sheet.explode("reviewer")
    sheet.explode("paper_id")
    sheet.parse_ids("paper_id", "reviewer")
    for column in ("paper_id", "reviewer"):
        sheet.skip(pl.col(column).is_null(), f"`{column}` is empty")
    return {"conflicts": sheet.rows.select("line", "paper_id", first=pl.lit(None, pl.String), second="reviewer")}


def _personal_conflict_facts(sheet: Sheet) -> Facts:
    contacts.conflict_facts(sheet)
    return {"conflicts": sheet.rows.select("line", pl.lit(None, pl.String).alias("paper_id"), "first", "second")}


_SUBMISSIONS = TableKind(
    "submissions",
    ["title paper_title submission_title"],
    [
        "id paper_id submission_id submission number paper_number submission_number",
        "abstract summary",
        "keywords topics",
        "authors author author_names author_name author_list",
        "affiliations affiliation author_affiliations institutions institution",
        "conflicts conflict conflicts_of_interest coi",
    ],
    _submission_facts,
)
_ALSO_NAMES = "attendee participant reviewer mentor mentee id person_id researcher_id orcid"
_PEOPLE = [
    replace(
        kind,
        required=[f"{c} {_ALSO_NAMES}" if c.startswith("name ") else c for c in kind.required],
        optional=[
            *(f"{column} max_load load max_papers" if column == "capacity" else column for column in kind.optional),
            "title paper_title talk_title",
            "abstract summary about bio",
        ],
    )
    for kind in people.KINDS
    if kind.name == "people"
]
_CONFLICTS = [
    TableKind(
        "conflicts",
        ["paper_id paper submission_id submission id", "reviewer reviewers reviewer_id name person"],
        [],
        _paper_conflict_facts,
    ),
    TableKind(
        "conflicts",
        ["first person researcher reviewer", "second conflicts_with conflict_with conflict author"],
        ["reason"],
        _personal_conflict_facts,
    ),
]
