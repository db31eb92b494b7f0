"""The operator's word on who is who, as rows of the `decisions` table."""

from enum import StrEnum

import polars as pl

from reciproca.graph_schema.facts import TABLES, Facts
from reciproca.graph_schema.store import Store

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


def stored_decisions(store: Store) -> Facts:
    return {"decisions": store.rows(TABLES["decisions"], 0, store.head().revision)}


def decided(facts: Facts, kind: Decision) -> pl.DataFrame:
    """subject, other"""
    return facts["decisions"].filter(pl.col("kind") == kind.value).select("subject", "other").unique().sort(pl.all())


def decision_rows(decisions: pl.DataFrame) -> pl.DataFrame:
    """Rows to store, from kind, subject and other."""
    return decisions.with_columns(source=pl.lit(DECISIONS_SOURCE))
