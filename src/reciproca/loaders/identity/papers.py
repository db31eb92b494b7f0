"""Join what sources say about papers into one row each."""

from dataclasses import dataclass

import polars as pl

from reciproca.graph_schema.facts import TABLES, Facts
from reciproca.loaders.bibliography.identifiers import CONTENT_ID, bare_doi
from reciproca.loaders.identity.bylines import aligned, author_slots
from reciproca.loaders.identity.clusters import Clusters, row_numbers, sharing
from reciproca.loaders.identity.names import FROM_A_SOURCE
from reciproca.loaders.identity.references import paper_keys, resolve_references


@dataclass(frozen=True)
class Library:
    papers: pl.DataFrame
    """id, title, abstract, year, doi, venue, sorted by id"""
    author_slots: pl.DataFrame
    """paper (a row of `papers`), position (from 1), person (a reference, or null), name, orcid, affiliation,
    email, and the `record` (an id) and `year` that they come from. Each record gives a row for a position,
    and `is_repeated` says whether the paper has several records."""
    citations: pl.DataFrame
    """paper, cited: both rows of `papers`"""
    keys: pl.DataFrame
    """paper, key: every id and DOI of each paper"""


def identify_papers(facts: Facts) -> Library:
    """Records that share an id or a DOI are one paper. A title alone joins nothing."""
    records = _records(facts["papers"])
    keys = paper_keys(records)
    clusters = Clusters(records.height)
    clusters.join(sharing(keys, "key"))
    records = records.with_columns(paper=pl.lit(records["id"]).gather(clusters.of()).rank("dense").cast(pl.Int32) - 1)
    values = pl.col("id", "title", "abstract", "year", "doi", "venue")
    papers = records.group_by("paper").agg(values.first(ignore_nulls=True)).sort("paper").drop("paper")
    keys = keys.select("key", paper=pl.lit(records["paper"]).gather(pl.col("node"))).unique()
    bylines = records.with_columns(record="id", is_repeated=pl.col("paper").is_duplicated())
    slots = aligned(author_slots(bylines, "paper", "record", "year", "is_repeated"))
    return Library(papers, slots, resolve_references(records, keys, papers), keys)


def _records(rows: pl.DataFrame) -> pl.DataFrame:
    """One row for each version of a paper, the most trusted first, whatever the order of imports.

    The user's own tables are one source, in which a later row corrects an earlier one.
    """
    id_, written_as_own = pl.col("id"), pl.element().struct.field("person") == pl.element().struct.field("name")
    from_source = id_.str.contains(FROM_A_SOURCE)
    is_own = pl.col("authors").list.eval(written_as_own).list.any().fill_null(~from_source)
    rows = rows.with_columns(export=pl.when(~is_own).then("source"))
    if rows["id"].is_duplicated().any():
        values = pl.col(list(TABLES["papers"].value_columns))
        rows = rows.group_by("id", "export").agg(values.last(ignore_nulls=True))
    return (
        rows.with_columns(doi=pl.coalesce(bare_doi(pl.col("doi")), bare_doi(id_)))
        .sort(
            id_.str.contains(CONTENT_ID),
            pl.col("export").is_not_null(),
            from_source,
            "id",
            -pl.col("abstract").str.len_bytes().cast(pl.Int64),
            "export",
            nulls_last=True,
        )
        .with_columns(node=row_numbers())
    )
