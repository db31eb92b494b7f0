"""Tables of papers and of their venues."""

import polars as pl

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.bibliography.identifiers import bare_doi, content_ids
from reciproca.loaders.bibliography.names import listed_names
from reciproca.loaders.limits import MOST_AUTHORS, TOO_MANY_AUTHORS
from reciproca.loaders.tables.numbers import restored_ids, to_whole_number
from reciproca.loaders.tables.recognition import TableKind
from reciproca.loaders.tables.sheet import Sheet, keyword, split


def paper_facts(sheet: Sheet) -> Facts:
    sheet.parse_ids("id")
    sheet.clear_placeholders("authors", "affiliations", "abstract", "venue", "references")
    sheet.skip(pl.col("title").is_null(), "`title` is empty")
    sheet.parse_year("year")
    sheet.parse("doi", bare_doi(pl.col("doi")), "a DOI")
    if not sheet.rows["authors"].str.contains(";").any():
        _separate_authors(sheet)
        _gather_authors(sheet)
    sheet.skip(pl.col("authors").str.count_matches(";") >= MOST_AUTHORS, TOO_MANY_AUTHORS)
    sheet.rows = sheet.rows.with_columns(
        split(pl.col("authors")),
        split(pl.col("affiliations")),
        split(pl.lit(restored_ids(sheet.rows["references"]))).list.drop_nulls().alias("references"),
    )
    is_run_of_names = pl.element().str.contains(r"\w\w \w[^,]*,.*\w\w \w.*,.* \w\w")
    sheet.flag(pl.col("authors").list.eval(is_run_of_names).list.any(), "`authors` needs `;` between its names")
    _align_affiliations(sheet)
    content = content_ids(sheet.rows, "title", "year", pl.col("authors").list.join(" "))
    sheet.rows = sheet.rows.with_columns(
        id=pl.coalesce("id", "doi", content), doi=pl.coalesce("doi", bare_doi(pl.col("id")))
    )
    sheet.skip(~pl.col("id").is_last_distinct(), "the same paper stands again further down")
    slots = (
        sheet.rows.select("line", name="authors", affiliation="affiliations")
        .explode("name", "affiliation")
        .drop_nulls("name")
    )
    nothing = pl.lit(None, pl.String)
    author = pl.struct(person="name", name="name", orcid=nothing, affiliation="affiliation", email=nothing)
    authors = slots.group_by("line").agg(authors=author)
    return {"papers": sheet.rows.drop("authors").join(authors, on="line", how="left", maintain_order="left")}


def venue_facts(sheet: Sheet) -> Facts:
    sheet.skip(pl.col("venue").is_null(), "`venue` is empty")
    digits = sheet.rows.select(keyword(pl.col("quartile")).str.replace(r"^q ?", "")).to_series()
    number = pl.lit(to_whole_number(digits))
    sheet.parse("quartile", pl.when(number.is_between(1, 4)).then(number), "Q1, Q2, Q3 or Q4", vital=True)
    return {"venues": sheet.rows.select("quartile", name="venue")}


def _separate_authors(sheet: Sheet) -> None:
    """In a column without one semicolon, commas and "and" may be what separates the names."""
    cells = sheet.rows["authors"]
    lists = {text: listed_names(text) for text in cells.filter(cells.str.contains(",| and | & ")).unique()}
    # Where others are written "Surname, Given", so is "García Márquez, Gabriel José".
    if any("," in name for names in lists.values() for name in names):
        lists = {text: names for text, names in lists.items() if text.count(",") != 1 or len(names) != 2}
    if separated := {text: ";".join(names) for text, names in lists.items() if len(names) > 1}:
        sheet.report.note("`authors` has no semicolons, so it was split at commas and `and`")
        sheet.rows = sheet.rows.with_columns(cells.replace(separated))


def _gather_authors(sheet: Sheet) -> None:
    """Some systems export one row for each author of a paper."""
    paper = pl.struct(pl.coalesce("id", "doi", pl.col("line").cast(pl.String) + " "), "title").alias("paper")
    if sheet.rows["authors"].str.contains(";").any() or not sheet.rows.select(paper.is_duplicated().any()).item():
        return
    sheet.report.note("rows with the same id or DOI were read as the authors of one paper")
    sheet.rows = sheet.rows.group_by(paper, maintain_order=True).agg(
        pl.exclude("authors", "affiliations").first(ignore_nulls=True),
        pl.col("authors").fill_null("").str.join(";"),
        pl.col("affiliations").fill_null("").str.replace_all(";", ",").str.join(";"),
    )


def _align_affiliations(sheet: Sheet) -> None:
    """Give each author one slot. A list of another length cannot be matched to authors, so it is not."""
    authors, affiliations = pl.col("authors"), pl.col("affiliations")
    slots, last_given = authors.list.len(), affiliations.list.eval(pl.element().is_not_null().arg_true() + 1)
    fits = (affiliations.list.len() >= authors.list.drop_nulls().list.len()) & (last_given.list.max() <= slots)
    sheet.flag(~fits, "`affiliations` does not have one entry for each author, and was left empty")
    source = pl.when(fits).then(affiliations).otherwise(pl.lit([], pl.List(pl.String)))
    sheet.rows = sheet.rows.with_columns(affiliations=source.list.gather(pl.int_ranges(slots), null_on_oob=True))


KINDS = [
    TableKind(
        "papers",
        [
            "title paper_title article_title document_title publication_title",
            "authors author author_names author_name author_list contributors creators",
        ],
        [
            "id paper_id publication_id",
            "abstract abstract_note summary",
            "year publication_year pub_year year_published date publication_date date_published",
            "venue journal conference source_title journal_name journal_title publication_title booktitle",
            "doi",
            "affiliations affiliation author_affiliations",
            "references",
        ],
        paper_facts,
        read_whole=True,
    ),
    TableKind(
        "venue quartiles",
        ["venue journal journal_name source_title name title", "quartile sjr_best_quartile jif_quartile"],
        [],
        venue_facts,
    ),
]
