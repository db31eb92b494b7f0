"""Who a typed name may be. Nothing is joined or stored."""

from enum import IntEnum

import polars as pl

from reciproca.engine.snapshot import Snapshot
from reciproca.loaders.identity.names import name_key, with_name_parts

SHORTEST_SHORT_FORM = 3
SHORTEST_MISSPELT_NAME = 9


class Likeness(IntEnum):
    SAME = 0
    """But for case, accents, titles, punctuation, or the surname coming first."""
    COMPATIBLE = 1
    """One has initials, or lacks a middle name or a namesake's number; or the two parts are swapped."""
    POSSIBLE = 2
    """A short form, a surname alone or half of one, or a slip of typing. Enough to bar someone, not to name them."""


def known_names(snapshot: Snapshot) -> pl.DataFrame:
    """person, name: as shown, and as on each of their papers."""
    shown = snapshot.people.select(person=pl.int_range(pl.len(), dtype=pl.Int32), name="name")
    return pl.concat([shown, snapshot.authorships.select("person", "name")]).drop_nulls().unique()


def namesakes(typed: pl.Series, known: pl.DataFrame) -> pl.DataFrame:
    """row (of `typed`), person, likeness: everyone in `known` (person, name) whom each name may mean."""
    rows = typed.to_frame("name").with_row_index("row").drop_nulls()
    alike = alike_names(rows["name"], known["name"])
    found = rows.join(alike, on="name").join(known, left_on="name_known", right_on="name")
    return found.group_by("row", "person").agg(pl.col("likeness").min()).sort("row", "person")


def alike_names(typed: pl.Series, known: pl.Series) -> pl.DataFrame:
    """name (one of `typed`), name_known, likeness"""
    mine = _parts(typed)
    theirs = mine if known is typed or mine.is_empty() else _parts(known)
    theirs = theirs.rename(lambda column: f"{column}_known")

    def agree(part: str) -> pl.Expr:
        return (pl.col(part) == pl.col(f"{part}_known")).fill_null(True)

    def sharing(
        likeness: Likeness, key: str, *tests: pl.Expr, known_key: str | None = None, by_given: bool = False
    ) -> pl.DataFrame:
        sides = _by(mine, key), _by(theirs, f"{known_key or key}_known")
        pairs = _with_like_given_names(*sides) if by_given else sides[0].join(sides[1], on="by")
        return pairs.filter(True, *tests).select("name", "name_known", likeness=likeness).collect(engine="streaming")

    given, other = pl.col("given"), pl.col("given_known")
    is_short_form = given.str.starts_with(other) | other.str.starts_with(given)
    is_short_form &= pl.min_horizontal(given.str.len_chars(), other.str.len_chars()) >= SHORTEST_SHORT_FORM
    no_clash = agree("tag") & agree("middle_initial")
    found = pl.concat(
        [
            sharing(Likeness.SAME, "key"),
            sharing(Likeness.COMPATIBLE, "letters"),
            sharing(Likeness.COMPATIBLE, "block", no_clash, agree("given"), agree("middle"), by_given=True),
            sharing(Likeness.COMPATIBLE, "pair", no_clash, agree("middle")),
            sharing(Likeness.POSSIBLE, "block", no_clash, is_short_form, by_given=True),
            sharing(Likeness.POSSIBLE, "block", known_key="surname"),
            sharing(Likeness.POSSIBLE, "halves", agree("given"), agree("tag"), known_key="block", by_given=True),
            sharing(Likeness.POSSIBLE, "block", agree("given"), agree("tag"), known_key="halves", by_given=True),
        ]
    )
    mine = mine.join(found.filter(likeness=Likeness.SAME), on="name", how="anti")
    if not mine.is_empty():
        found = pl.concat([found, sharing(Likeness.POSSIBLE, "slips", agree("tag"))])
    return found.group_by("name", "name_known").min()


def _with_like_given_names(mine: pl.LazyFrame, theirs: pl.LazyFrame) -> pl.LazyFrame:
    """Joined on `by`, where the given names begin alike or one is unknown. A common surname has too many others."""
    given, other = pl.col("given"), pl.col("given_known")
    stems = given.str.head(SHORTEST_SHORT_FORM), other.str.head(SHORTEST_SHORT_FORM)
    return pl.concat(
        [
            mine.with_columns(stem=stems[0]).join(theirs.with_columns(stem=stems[1]), on=["by", "stem"]).drop("stem"),
            mine.filter(given.is_null()).join(theirs, on="by"),
            mine.filter(given.is_not_null()).join(theirs.filter(other.is_null()), on="by"),
        ]
    )


def _parts(names: pl.Series) -> pl.DataFrame:
    def plain(column: str) -> pl.Expr:  # Mueller is Müller
        return pl.col(column).str.replace_all("([aou])e", "$1")

    words = plain("key").str.split("-")
    return with_name_parts(names.drop_nulls().unique().to_frame("name")).with_columns(
        *map(plain, ("block", "pair", "given")),
        key=pl.coalesce("key", name_key(pl.when(pl.col("key").is_null()).then("name"))),
        letters=pl.when("is_full").then(plain("key").str.replace_all("-", "")),
        surname=plain("block").str.extract(r" (\S+)$"),
        halves=words.list.slice(1, 6).list.filter(pl.element().str.contains(r"^\D{3}")),
    )


def _by(parts: pl.DataFrame, key: str) -> pl.LazyFrame:
    """With `by`, to join on. A name has several halves and several slips."""
    suffix, rows = "_known" if key.endswith("_known") else "", parts.lazy()
    if key.startswith("halves"):
        return rows.explode(key).with_columns(by=pl.col(f"key{suffix}").str.head(1) + " " + pl.col(key))
    if key.startswith("slips"):  # two names within one slip are the same once each has lost a letter at most
        letters, cut = pl.col(f"letters{suffix}"), pl.col("cut")
        rows = rows.filter(letters.str.len_chars().is_between(SHORTEST_MISSPELT_NAME, 60))
        rows = rows.with_columns(cut=pl.int_ranges(letters.str.len_chars() + 1)).explode("cut")
        return rows.select(f"name{suffix}", f"tag{suffix}", by=letters.str.head(cut) + letters.str.slice(cut + 1))
    return rows.with_columns(by=key)
