"""Line up the author lists that several records give for one paper."""

import polars as pl

from reciproca.loaders.identity.names import last_name, with_name_parts

# Ways to recognise an author in another list of the same paper, surest first.
_SAME_AUTHOR = (["orcid"], ["person"], ["key"], ["pair"], ["block"], ["surname"], ["position", "length"])


def author_slots(records: pl.DataFrame, *kept: str) -> pl.DataFrame:
    """A row for each author of each record (`node`) that has a name or an id, with their position."""
    positions = pl.int_ranges(1, pl.col("authors").list.len() + 1, dtype=pl.Int32)
    slots = records.select("node", *kept, "authors", position=positions).explode("authors", "position")
    return slots.unnest("authors").filter(pl.any_horizontal(pl.col("person", "name", "orcid").is_not_null()))


def aligned(slots: pl.DataFrame) -> pl.DataFrame:
    """With the positions of each paper's longest list. Authors that it lacks follow at its end."""
    single, several = slots.remove("is_repeated"), slots.filter("is_repeated")
    if not several.is_empty():
        several = with_name_parts(several).with_columns(
            length=pl.col("position").max().over("node"), surname=last_name()
        )
        several = _seated(several.sort(-pl.col("length"), "node", "position")).select(slots.columns)
    return pl.concat([single, several]).sort("paper", "position", "node").drop("node")


def _seated(slots: pl.DataFrame) -> pl.DataFrame:
    is_longest = pl.col("node") == pl.col("node").first().over("paper")
    longest, waiting = slots.filter(is_longest), slots.remove(is_longest)
    lists = waiting.select("paper", "node").unique()
    free = longest.drop("node").join(lists, on="paper", maintain_order="left")
    seated = [longest]
    for columns in _SAME_AUTHOR:
        on = ["node", *columns]
        nth = pl.int_range(pl.len()).over(on).alias("nth")  # namesakes pair off in order
        seats = free.select(*on, nth, seat="position")
        matched = waiting.with_columns(nth).join(seats, on=[*on, "nth"])
        waiting = waiting.join(matched, on=["node", "position"], how="anti", maintain_order="left")
        seated.append(matched.with_columns(position="seat").select(slots.columns))
        free = free.join(seated[-1], on=["node", "position"], how="anti", maintain_order="left")
    extra = pl.coalesce("key", "person", "name", "orcid").rank("dense").over("paper").cast(pl.Int32)
    ends = longest.group_by("paper").agg(end=pl.col("length").first())
    added = waiting.join(ends, on="paper").with_columns(position=pl.col("end") + extra)
    return pl.concat([*seated, added.select(slots.columns)])
