"""A Q&A site's totals as they stood at an earlier time. A dump gives them only as of its own day."""

from collections.abc import Mapping

import numpy as np
import polars as pl

# Stack Exchange's points, without its daily cap and bounties.
REPUTATION_FOR_UP_VOTE, REPUTATION_FOR_DOWN_VOTE, REPUTATION_FOR_ACCEPTANCE = 10, -2, 15

Tables = Mapping[str, pl.DataFrame]


def totals_before(past: Tables, present: Tables, time: float) -> dict[str, pl.DataFrame]:
    """Scores, acceptances, closures and reputations from the dated events in `past`. Null where a site has none."""
    voting_sites = pl.concat(
        present[f"{post}s"]["site"].gather(present["votes"][post].drop_nulls().unique())
        for post in ("question", "answer")
    ).unique()
    has_votes = pl.col("site").is_in(voting_sites.implode())

    def recounted(post: str) -> pl.DataFrame:
        posts, votes = past[f"{post}s"], past["votes"].drop_nulls(post)
        values, targets = votes["value"].to_numpy(), votes[post].to_numpy()
        points = np.where(values > 0, REPUTATION_FOR_UP_VOTE, REPUTATION_FOR_DOWN_VOTE)
        score, earned = (pl.Series(np.bincount(targets, w, posts.height).astype(np.int64)) for w in (values, points))
        return posts.with_columns(score=pl.when(has_votes).then(score), earned=pl.when(has_votes).then(earned))

    def as_of(flag: str) -> list[pl.Expr]:
        held = pl.col(flag) & (pl.col(f"{flag}_time") < time).fill_null(pl.col("time").is_null())
        return [held.alias(flag), pl.when(held).then(f"{flag}_time").alias(f"{flag}_time")]

    questions = recounted("question").with_columns(as_of("closed"))
    answers = recounted("answer").with_columns(as_of("accepted"))
    earnings = [
        questions.select("person", "earned"),
        answers.select("person", pl.col("earned") + REPUTATION_FOR_ACCEPTANCE * pl.col("accepted").cast(pl.Int64)),
    ]
    reputations = (
        pl.concat(earnings).drop_nulls().group_by("person").agg(reputation=(1 + pl.col("earned").sum()).clip(1))
    )
    return {
        "questions": questions.drop("earned"),
        "answers": answers.drop("earned"),
        "user_totals": pl.concat([past["user_totals"].clear(), reputations.sort("person")], how="diagonal"),
    }
