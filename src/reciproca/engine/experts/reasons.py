"""Why the router chose someone, in words: the groups of signals that raised their score, strongest first."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from reciproca.engine.arrays import Scores

# A group is worth naming if it made the person a tenth more likely.
NOTABLE_LIFT = 0.1


def reasons(lifts: Mapping[str, Scores], record: pl.DataFrame, works: pl.DataFrame) -> pl.Series:
    """`record` has each person's answers, lately and accepted. What they viewed is private, so it is never said."""
    phrases = {
        "topic": pl.when(works["answers"].list.len() > 0).then(pl.lit("answered similar questions")),
        "papers": pl.when(works["papers"].list.len() > 0).then(pl.lit("wrote on this subject")),
        "activity": pl.when(pl.col("lately") > 0).then(_counted("lately") + " in the site's last 30 days"),
        "quality": pl.when(pl.col("accepted") > 0).then(
            pl.format("{} of {} accepted", "accepted", _counted("answers"))
        ),
        "asker": pl.lit("has answered this asker before"),
        "hour": pl.lit("often answers at this hour"),
    }
    strengths = np.stack([lifts[group] for group in phrases], axis=1)
    texts = record.with_columns(**{f"_{group}": phrase for group, phrase in phrases.items()})
    notable = [pl.when(pl.Series(lifts[group] > NOTABLE_LIFT)).then(f"_{group}") for group in phrases]
    order = pl.Series(np.argsort(-strengths, axis=1, kind="stable")).arr.to_list()
    said = pl.concat_list(notable).list.gather(order).list.join("; ").replace("", None)
    fallback = pl.when(pl.col("answers") > 0).then(_counted("answers") + " in all")
    return texts.select(pl.coalesce(said, fallback, pl.lit("is a researcher who has not answered yet"))).to_series()


def _counted(column: str) -> pl.Expr:
    return pl.format("{} answer{}", column, pl.when(pl.col(column) == 1).then(pl.lit("")).otherwise(pl.lit("s")))
