"""Tables of papers and of their venues."""

import hashlib

import polars as pl

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.identity.names import folded
from reciproca.loaders.tables.recognition import TableKind
from reciproca.loaders.tables.sheet import Sheet, split


def paper_facts(sheet: Sheet) -> Facts:
    sheet.skip(pl.col("title").is_null(), "`title` is empty")
    sheet.parse_year("year")
    sheet.rows = sheet.rows.with_columns(
        split(pl.col("authors")), split(pl.col("affiliations")), split(pl.col("references")).list.drop_nulls()
    )
    _align_affiliations(sheet)
    sheet.rows = sheet.rows.with_columns(id=pl.coalesce("id", "doi", _content_ids(sheet.rows)))
    sheet.skip(~pl.col("id").is_last_distinct(), "the same paper stands again further down")
    slots = (
        sheet.rows.select("line", name="authors", affiliation="affiliations")
        .explode("name", "affiliation")
        .drop_nulls("name")
    )
    author = pl.struct(person="name", name="name", orcid=pl.lit(None, pl.String), affiliation="affiliation")
    authors = slots.group_by("line").agg(authors=author)
    return {"papers": sheet.rows.drop("authors").join(authors, on="line", how="left", maintain_order="left")}


def venue_facts(sheet: Sheet) -> Facts:
    sheet.skip(pl.col("venue").is_null(), "`venue` is empty")
    quartile = pl.col("quartile").str.extract(r"(?i)^q? ?([1-4])(?:\.0)?$").cast(pl.Int64)
    sheet.parse("quartile", quartile, "Q1, Q2, Q3 or Q4", vital=True)
    return {"venues": sheet.rows.select("quartile", name="venue")}


def _align_affiliations(sheet: Sheet) -> None:
    """Give each author one slot. A list of another length cannot be matched to authors, so it is not."""
    authors, affiliations = pl.col("authors"), pl.col("affiliations")
    slots, last_given = authors.list.len(), affiliations.list.eval(pl.element().is_not_null().arg_true() + 1)
    fits = (affiliations.list.len() >= authors.list.drop_nulls().list.len()) & (last_given.list.max() <= slots)
    sheet.flag(~fits, "`affiliations` does not have one entry for each author, and was left empty")
    source = pl.when(fits).then(affiliations).otherwise(pl.lit([], pl.List(pl.String)))
    sheet.rows = sheet.rows.with_columns(affiliations=source.list.gather(pl.int_ranges(slots), null_on_oob=True))


def _content_ids(rows: pl.DataFrame) -> pl.Series:
    """For papers without an id: the same title, year and authors give the same id in any file."""
    content = pl.concat_str("title", "year", pl.col("authors").list.join(" "), separator=" ", ignore_nulls=True)
    texts = rows.select(folded(pl.when(pl.col("id").is_null()).then(content))).to_series()
    digests = [text and hashlib.blake2b(text.encode(), digest_size=8).hexdigest() for text in texts]
    return "paper-" + pl.Series(digests, dtype=pl.String)


KINDS = [
    TableKind(
        "papers",
        ["title paper_title", "authors author author_s author_names"],
        [
            "id paper_id",
            "abstract",
            "year publication_year date",
            "venue journal conference",
            "doi",
            "affiliations affiliation",
            "references",
        ],
        paper_facts,
    ),
    TableKind("venue quartiles", ["venue journal name", "quartile"], [], venue_facts),
]
