"""Who a typed name may be, and which institutions a typed affiliation names. Nothing is joined or stored."""

from enum import IntEnum

import polars as pl

from reciproca.engine.arrays import Sparse, incidence
from reciproca.engine.snapshot import Snapshot
from reciproca.loaders.identity.institutions import identify_institutions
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
    mine, theirs = (_parts(side.select(pl.col("name").unique())) for side in (rows, known))
    theirs = theirs.rename(lambda column: f"{column}_known")

    def agree(part: str) -> pl.Expr:
        return (pl.col(part) == pl.col(f"{part}_known")).fill_null(True)

    def sharing(likeness: Likeness, key: str, *tests: pl.Expr, known_key: str | None = None) -> pl.LazyFrame:
        sides = _by(mine, key), _by(theirs, f"{known_key or key}_known")
        return sides[0].join(sides[1], on="by").filter(True, *tests).select("name", "name_known", likeness=likeness)

    given, other = pl.col("given"), pl.col("given_known")
    is_short_form = given.str.starts_with(other) | other.str.starts_with(given)
    is_short_form &= pl.min_horizontal(given.str.len_chars(), other.str.len_chars()) >= SHORTEST_SHORT_FORM
    no_clash = agree("tag") & agree("middle_initial")
    found = pl.concat(
        [
            sharing(Likeness.SAME, "key"),
            sharing(Likeness.COMPATIBLE, "letters"),
            sharing(Likeness.COMPATIBLE, "block", no_clash, agree("given"), agree("middle")),
            sharing(Likeness.COMPATIBLE, "pair", no_clash, agree("middle")),
            sharing(Likeness.POSSIBLE, "block", no_clash, is_short_form),
            sharing(Likeness.POSSIBLE, "block", known_key="surname"),
            sharing(Likeness.POSSIBLE, "halves", agree("given"), agree("tag"), known_key="block"),
            sharing(Likeness.POSSIBLE, "block", agree("given"), agree("tag"), known_key="halves"),
        ]
    ).collect()
    mine = mine.join(found.filter(likeness=Likeness.SAME), on="name", how="anti")
    found = pl.concat([found, sharing(Likeness.POSSIBLE, "slips", agree("tag")).collect()])
    found = rows.join(found, on="name").join(known, left_on="name_known", right_on="name")
    return found.group_by("row", "person").agg(pl.col("likeness").min()).sort("row", "person")


def workplaces(snapshot: Snapshot, *texts: pl.Series) -> list[Sparse]:
    """The stored people, and then each series of affiliations, × the stored institutions and those that are new."""
    stored = snapshot.institutions.with_row_index("column")
    written = pl.concat(series.cast(pl.String).alias("affiliation") for series in texts).drop_nulls()
    found, named = identify_institutions(pl.concat([written, stored["name"] if len(written) else written]))
    found = found.with_row_index("institution").cast({"institution": named["institution"].dtype})
    columns = pl.concat(
        [
            found.select("institution", column=pl.col("institution").cast(pl.UInt32) + stored.height),
            found.join(stored, on="id").select("institution", "column"),
            named.join(stored, left_on="affiliation", right_on="name").select("institution", "column"),
        ]
    )
    places, width = named.join(columns, on="institution"), stored.height + found.height
    known = snapshot.works_at.tocoo()
    matrices = [incidence(known.row, known.col, (snapshot.size, width))]
    for series in texts:
        cells = series.cast(pl.String).to_frame("affiliation").with_row_index("row").join(places, on="affiliation")
        matrices.append(incidence(cells["row"], cells["column"], (len(series), width)))
    return matrices


def _parts(names: pl.DataFrame) -> pl.DataFrame:
    def plain(column: str) -> pl.Expr:  # Mueller is Müller
        return pl.col(column).str.replace_all("([aou])e", "$1")

    words = plain("key").str.split("-")
    return with_name_parts(names).with_columns(
        *map(plain, ("block", "pair", "given")),
        key=pl.coalesce("key", name_key(pl.col("name"))),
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
