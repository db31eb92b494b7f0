"""The operator's word on who is who, as rows of the `decisions` table."""

from enum import StrEnum

import polars as pl

from reciproca.graph_schema.facts import Facts

DECISIONS_SOURCE = "decisions"


class Decision(StrEnum):
    MERGE = "merge"
    """`other` is the person `subject`. This overrules everything else."""
    SPLIT = "split"
    """`subject` and `other` are never joined automatically."""
    WROTE = "wrote"
    """The authorship `subject` belongs to `other`."""
    FORGET = "forget"
    """`subject` is the hash, salted with `other`, of something that identified a forgotten person."""


def decided(facts: Facts, kind: Decision) -> pl.DataFrame:
    """subject, other"""
    return facts["decisions"].filter(pl.col("kind") == kind.value).select("subject", "other").unique().sort(pl.all())


def decision_rows(kind: Decision, pairs: pl.DataFrame) -> pl.DataFrame:
    """Rows to store, from `pairs` of subject and other."""
    return pairs.select("subject", "other", kind=pl.lit(kind.value), source=pl.lit(DECISIONS_SOURCE)).unique()
