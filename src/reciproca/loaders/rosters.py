"""The tables that a matching is given: people, submissions and declared conflicts. None of them is stored."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from reciproca.errors import InputError
from reciproca.graph_schema.facts import Facts
from reciproca.loaders.bibliography.names import listed_names
from reciproca.loaders.files import ReadOptions
from reciproca.loaders.reading import explained
from reciproca.loaders.report import FileReport
from reciproca.loaders.tables.kinds import contacts, people
from reciproca.loaders.tables.recognition import Header, TableKind, read_table
from reciproca.loaders.tables.sheet import Sheet, split
from reciproca.loaders.tables.single import find_table

MOST_ROWS = 200_000
MOST_AUTHOR_COLUMNS = 30

Table = Path | pl.DataFrame

_BRACKETS = r"\([^()]*\)"
_NOT_A_NAME = rf" ?(?:{_BRACKETS}|<[^<>]*>|[*†‡]|\bet al\b\.?|(?i:\banonymous\b[^;,]*))"
_BETWEEN_NAMES = r"[|、]| / |,? (?:and|AND|&) "
_FOOTNOTES = r"(\p{L}\.? [\p{L}'’-]{2,}) ?\d{1,2}(?:,\d{1,2})*\b"
# In a table of people, `title` may be that of a talk, or one of these, which say nothing of a subject.
_RANK = (
    r"(?i)^(?:\S+ ){0,3}(?:dr|prof|mr|mrs|ms|mx|miss|sir|ph\.?d|professor|lecturer|student|candidate|postdoc|fellow"
    r"|researcher|scientist|engineer|associate|assistant|director)\.?$"
)
_LIST_COLUMNS = ("author", "affiliation", "conflicts", "paper_id", "reviewer", "first", "second")
# Any other fault could drop a person, a conflict or a limit on someone's load, and so is an error.
_HARMLESS = ("repeats the header", "a comment", "links a person to", "`member`", "`orcid`")


def read_people(table: Table, encoding: str | None) -> pl.DataFrame:
    """line, name, id, orcid, email, institution, capacity, text"""
    rows = _read(table, _PEOPLE, "`name` and, if you like, id, institution, abstract and capacity", encoding)["people"]
    title = pl.when(~pl.col("title").str.contains(_RANK)).then("title")
    text = pl.concat_str("interests", title, "abstract", separator=" ", ignore_nulls=True).replace("", None)
    return rows.select("line", "name", "id", "orcid", "email", "institution", "capacity", text=text)


def read_submissions(table: Table, encoding: str | None) -> pl.DataFrame:
    """id, title, text, and lists: authors, affiliations, conflicts. Without ids, they are `row 1` and so on."""
    return _read(table, [_SUBMISSIONS], "`title` and, if you like, id, abstract and authors", encoding)["papers"]


def read_conflicts(table: Table, encoding: str | None) -> pl.DataFrame:
    """line, paper_id or first (the other is null), second"""
    return _read(table, _CONFLICTS, "`paper_id` and `reviewer`, or `first` and `second`", encoding)["conflicts"]


def _read(table: Table, kinds: Sequence[TableKind], columns: str, encoding: str | None) -> Facts:
    options = ReadOptions(encoding=encoding)
    report = FileReport("data frame" if isinstance(table, pl.DataFrame) else table.name)
    with explained(report.name):
        grid, header = find_table(table, kinds, options, columns)
        if grid.height > MOST_ROWS:
            raise InputError(f"it has {grid.height:,} rows, and the limit is {MOST_ROWS:,}.")
        facts = read_table(_lines_as_items(grid, header), options, report, kinds)
        for problem in report.problems:
            if not problem.cause.startswith(_HARMLESS):
                raise InputError(f"line {problem.lines[0]}: {problem.cause.removesuffix(', and was left empty')}.")
        if not report.records and kinds is not _CONFLICTS:
            raise InputError("it has a header, but no rows.")
    return facts


def _lines_as_items(grid: pl.DataFrame, header: Header) -> pl.DataFrame:
    """In a cell that holds a list, a line break parts two items. Elsewhere it is a space."""
    places = [place for name, place in header.places.items() if place is not None and name.startswith(_LIST_COLUMNS)]
    items = pl.element().str.strip_chars().str.replace_all(r"[\r\n]+", ";")
    is_list = pl.int_range(pl.len()).is_in(pl.Series(places, dtype=pl.Int64).implode())
    return grid.with_columns(pl.col("cells").list.eval(pl.when(is_list).then(items).otherwise(pl.element())))


def _submission_facts(sheet: Sheet) -> Facts:
    """Rows with one id are one submission, as where a system exports a row for each author."""
    sheet.clear_placeholders(*set(sheet.headers) - {"id", "title"})
    if "id" not in sheet.headers:
        sheet.rows = sheet.rows.unique(list(sheet.headers), keep="first", maintain_order=True)
        sheet.rows = sheet.rows.with_columns(id=pl.format("row {}", pl.int_range(pl.len()) + 1))
    sheet.parse_ids("id")
    for column in ("id", "title"):
        sheet.skip(pl.col(column).is_null(), f"`{column}` is empty")
    sheet.skip(pl.col("title") != pl.col("title").first().over("id"), "another submission has the same `id`")
    gathered = (
        pl.concat_str(pl.selectors.starts_with(name), separator=";", ignore_nulls=True).alias(f"{name}s")
        for name in ("author", "affiliation")
    )
    rows = (
        sheet.rows.with_columns(gathered)
        .group_by("id", maintain_order=True)
        .agg(
            pl.col("title", "abstract", "keywords").first(ignore_nulls=True),
            pl.col("authors", "affiliations", "conflicts").str.join(";").str.replace_all("|", ";", literal=True),
        )
    )
    beside_names = pl.col("authors").str.extract_all(_BRACKETS).list.join(";").str.replace_all(r"\(|\)", "")
    papers = rows.select(
        "id",
        "title",
        _each_name(_with_and_without_footnotes(rows["authors"])),
        _each_name(rows["conflicts"]),
        affiliations=split(pl.col("affiliations") + ";" + beside_names).list.drop_nulls(),
        text=pl.concat_str("title", "abstract", "keywords", separator=" ", ignore_nulls=True),
    )
    return {"papers": papers}


def _with_and_without_footnotes(cells: pl.Series) -> pl.Series:
    """The digit in "Ada Lovelace2" may point to an affiliation, or be part of how she is stored."""
    return cells + ";" + cells.str.normalize("NFKC").str.replace_all(_FOOTNOTES, "$1")


def _each_name(cells: pl.Series) -> pl.Series:
    """ "García Márquez, Gabriel José" may be one name or two. A conflict must not be missed, so it counts as both."""

    def readings(item: str) -> list[str]:
        parts = [part.strip() for part in item.split(",")]
        if all(" " not in part and re.search(r"[\d@]", part) for part in parts):  # ids or addresses
            return parts
        names = listed_names(item)
        return [*names, item] if len(names) == 2 and item.count(",") == 1 else names

    bare = pl.lit(cells).str.normalize("NFKC").str.replace_all(_NOT_A_NAME, "").str.replace_all(_BETWEEN_NAMES, ";")
    items = pl.select(split(bare).list.drop_nulls().list.unique(maintain_order=True)).to_series().to_list()
    return pl.Series(cells.name, [[name for item in row for name in readings(item)] for row in items], pl.List(str))


def _part_names(sheet: Sheet, *columns: str) -> None:
    lists = (_each_name(sheet.rows[column].fill_null("")) for column in columns)
    sheet.rows = sheet.rows.with_columns(names.list.join(";").replace("", None) for names in lists)


def _paper_conflict_facts(sheet: Sheet) -> Facts:
    _part_names(sheet, "reviewer")
    sheet.explode("reviewer")
    sheet.explode("paper_id")
    sheet.parse_ids("paper_id", "reviewer")
    for column in ("paper_id", "reviewer"):
        sheet.skip(pl.col(column).is_null(), f"`{column}` is empty")
    return {"conflicts": sheet.rows.select("line", "paper_id", first=pl.lit(None, pl.String), second="reviewer")}


def _personal_conflict_facts(sheet: Sheet) -> Facts:
    _part_names(sheet, "first", "second")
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
        "author_first first_author lead_author presenter presenting_author",
        "author_contact corresponding_author contact_author",
        "authors_other coauthors coauthor other_authors additional_authors",
        *(
            column.format(number)
            for number in range(1, MOST_AUTHOR_COLUMNS + 1)
            for column in (
                "author_{0} author_{0}_name author_name_{0}",
                "author_other_{0} coauthor_{0} coauthor_{0}_name",
                "affiliation_{0} institution_{0} author_{0}_affiliation author_{0}_institution",
            )
        ),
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
