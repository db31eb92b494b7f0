"""Join the spellings of one institution."""

import polars as pl

from reciproca.loaders.identity.names import folded


def identify_institutions(affiliations: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The institutions (id, name), sorted by id, and which each text names (affiliation, institution)."""
    texts = pl.DataFrame({"affiliation": affiliations.drop_nulls().unique().sort()})
    texts = texts.with_columns(id=folded(pl.col("affiliation"))).filter(pl.col("id") != "")
    institutions = texts.group_by("id").agg(name=pl.col("affiliation").first()).sort("id")
    rows = institutions.select("id", institution=pl.int_range(pl.len(), dtype=pl.Int32))
    return institutions, texts.join(rows, on="id").drop("id")
