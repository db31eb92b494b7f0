"""Questions' tags as column numbers."""

import polars as pl

from reciproca.engine.arrays import Sparse, incidence


def known_tags(questions: pl.DataFrame) -> pl.DataFrame:
    """tag, column"""
    return _uses(questions).select(pl.col("tag").unique().sort()).with_row_index("column")


def tag_columns(questions: pl.DataFrame, tags: pl.DataFrame) -> pl.DataFrame:
    """row, column: each question's known tags, in the order given."""
    return _uses(questions).join(tags, on="tag", maintain_order="left").select("row", "column")


def multi_hot(questions: pl.DataFrame, tags: pl.DataFrame) -> Sparse:
    cells = tag_columns(questions, tags)
    return incidence(cells["row"], cells["column"], (questions.height, tags.height))


def _uses(questions: pl.DataFrame) -> pl.DataFrame:
    uses = questions.select(tag="tags").with_row_index("row").explode("tag").drop_nulls()
    return uses.with_columns(pl.col("tag").str.to_lowercase()).unique(maintain_order=True)
