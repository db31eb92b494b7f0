"""Join what sources say about papers into one row each."""

from dataclasses import dataclass

import polars as pl

from reciproca.graph_schema.facts import TABLES, Facts


@dataclass(frozen=True)
class Library:
    papers: pl.DataFrame
    """id, title, abstract, year, doi, venue, sorted by id"""
    author_slots: pl.DataFrame
    """paper (a row of `papers`), position (from 1), person (a reference), name, orcid, affiliation"""
    citations: pl.DataFrame
    """paper, cited: both rows of `papers`"""


def identify_papers(facts: Facts) -> Library:
    papers = TABLES["papers"].current(facts["papers"]).sort("id")
    papers = papers.with_columns(paper=pl.int_range(pl.len(), dtype=pl.Int32))
    slots = (
        papers.select("paper", "authors")
        .explode("authors", keep_nulls=False)
        .with_columns(position=pl.int_range(1, pl.len() + 1, dtype=pl.Int32).over("paper"))
        .unnest("authors")
    )
    citations = (
        papers.select("paper", id="references")
        .explode("id", keep_nulls=False)
        .join(papers.select("id", cited="paper"), on="id")
        .filter(pl.col("paper") != pl.col("cited"))
        .select("paper", "cited")
        .unique()
        .sort("paper", "cited")
    )
    return Library(papers.select("id", "title", "abstract", "year", "doi", "venue"), slots, citations)
