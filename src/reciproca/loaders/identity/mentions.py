"""Every place where a source describes a person: an author slot, or a profile.

Each mention has a *handle*, a text that follows from the mention alone: the user's id, a source's id, the
user's spelling of the name, or else the name and a hash of the record. Mentions with one handle are one
person. A person's id is their best handle and the others are aliases, so no import makes an old id unknown.
"""

from enum import IntEnum

import polars as pl

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.bibliography.identifiers import digests
from reciproca.loaders.identity.clusters import varies
from reciproca.loaders.identity.decisions import Decision, decided
from reciproca.loaders.identity.names import FROM_A_SOURCE, ORCID, is_address, is_id, name_key, with_name_parts


class Rank(IntEnum):
    """Kinds of handle, from the one that makes the best id."""

    USER_ID = 0
    OWN_NAME = 1
    SOURCE_ID = 2
    EXPORTED_NAME = 3
    SEAT = 4
    SITE_USER = 5
    ADDRESS = 6


SEAT = r"^([\w-]+)\.[0-9a-f]{10}(?:\.\d+)?$"

_PERSON, _HANDLE = pl.col("person"), pl.col("handle")


def find_mentions(
    facts: Facts, author_slots: pl.DataFrame, profiles: pl.DataFrame, *, every_seat: bool
) -> pl.DataFrame:
    """The slots and profiles, with the parts of each name, and:

    handle, rank; seat (the handle of this one slot); is_own (written in the user's own tables);
    is_pinned (placed by the operator); email; scopus_id.
    """
    profiles = profiles.filter(pl.col("site").is_null())
    stated = profiles.select("person", "name", "orcid", "email", "scopus_id", affiliation="institution")
    rows = with_name_parts(pl.concat([author_slots, stated], how="diagonal"))
    pins = decided(facts, Decision.WROTE)
    seated = rows if every_seat or not pins.is_empty() else rows.filter(_PERSON.is_null())
    rows = _with_seats(rows, seated["record"])
    rows = rows.join(_handles(rows, profiles), on="person", how="left", maintain_order="left")
    rows = rows.with_columns(
        pl.col("email").str.to_lowercase(),
        handle=pl.coalesce("handle", "orcid", "seat"),
        rank=pl.coalesce("rank", pl.when(pl.col("orcid").is_null()).then(Rank.SEAT).otherwise(Rank.SOURCE_ID)),
        is_own=pl.col("is_own").fill_null(False),
    )
    # A source that gives one id to two ORCIDs has mixed two people up.
    mixed = rows.select("handle", "orcid").drop_nulls().filter(varies("orcid", "handle"))["handle"]
    is_mixed = pl.col("orcid").is_not_null() & _HANDLE.is_in(mixed.implode())
    return _pinned(rows.with_columns(handle=pl.when(is_mixed).then("orcid").otherwise(_HANDLE)), pins)


def reference_rank(reference: pl.Expr) -> pl.Expr:
    return (
        pl.when(reference.str.contains(FROM_A_SOURCE))
        .then(Rank.SOURCE_ID)
        .when(is_address(reference))
        .then(Rank.ADDRESS)
        .when(is_id(reference))
        .then(Rank.USER_ID)
        .otherwise(Rank.OWN_NAME)
    )


def _handles(rows: pl.DataFrame, profiles: pl.DataFrame) -> pl.DataFrame:
    """person, handle, rank, is_own: for each reference that a slot or a profile uses.

    An ORCID, or an id that was made here from a name, is not one that the user gave to tell people apart.
    """
    from_source = _PERSON.str.contains(FROM_A_SOURCE)
    is_orcid = _PERSON.str.contains(f"^{ORCID}$")
    user_ids = profiles.filter(_PERSON.ne_missing(pl.col("name")), ~from_source).select("person")
    is_made_here = _PERSON.is_in(rows["key"].implode())
    others = rows.select("person").drop_nulls().remove(_PERSON.is_in(user_ids["person"].implode())).unique()
    handles = [
        user_ids.with_columns(
            handle=_PERSON, rank=pl.when(is_orcid | is_made_here).then(Rank.OWN_NAME).otherwise(Rank.USER_ID)
        ),
        others.with_columns(
            handle=name_key(_PERSON), rank=pl.when(is_orcid).then(Rank.OWN_NAME).otherwise(reference_rank(_PERSON))
        ),
    ]
    return pl.concat(handles).with_columns(is_own=~from_source)


def _with_seats(rows: pl.DataFrame, records: pl.Series) -> pl.DataFrame:
    """Add `seat`, for the authors of these records."""
    records = records.drop_nulls().unique()
    if records.is_empty():
        return rows.with_columns(seat=pl.lit(None, pl.String))
    digest = pl.col("record").replace_strict(records, digests(records, size=5), default=None)
    stem = pl.col("key").fill_null("author") + "." + digest
    nth = pl.col("position").rank("dense").over("seat")  # one paper can have two authors of one name
    rows = rows.with_columns(seat=stem)
    twice = rows.filter(pl.col("seat").is_not_null(), pl.col("seat").is_duplicated()).with_columns(nth=nth)
    later = twice.filter(pl.col("nth") > 1).select("seat", "position", "nth").unique()
    rows = rows.join(later, on=["seat", "position"], how="left", maintain_order="left")
    return rows.with_columns(seat=pl.coalesce(pl.format("{}.{}", "seat", "nth"), "seat")).drop("nth")


def _pinned(rows: pl.DataFrame, pins: pl.DataFrame) -> pl.DataFrame:
    """A slot that the operator gave to someone else loses the ids that its source gave it."""
    pins = pins.unique("subject", keep="first").select(seat="subject", pin="other")
    rows = rows.join(pins, on="seat", how="left", maintain_order="left")
    is_pinned = pl.col("pin").is_not_null()
    return rows.with_columns(
        pl.when(~is_pinned).then(pl.col("orcid", "email")),
        handle=pl.coalesce("pin", _HANDLE),
        rank=pl.when(is_pinned).then(Rank.EXPORTED_NAME).otherwise("rank"),
        is_pinned=is_pinned,
    ).drop("pin")
