"""Whom each bare reference means, such as a name in a table of contacts."""

import polars as pl

from reciproca.loaders.identity.clusters import best_of_each, row_numbers
from reciproca.loaders.identity.mentions import SEAT, Rank, reference_rank
from reciproca.loaders.identity.names import name_key

_NODE, _HANDLE, _RANK, _NAME, _PERSON = map(pl.col, ("node", "handle", "rank", "name", "person"))


def with_references(
    handles: pl.DataFrame, mentions: pl.DataFrame, references: pl.DataFrame, profiles: pl.DataFrame
) -> pl.DataFrame:
    """handle, node, rank, year: every alias. Those without a rank are not fit to be an id.

    A reference means whoever has that handle; else the only one with that name, ORCID or address; else someone new.
    """
    first_free = handles.height
    seats = mentions.filter((_RANK == Rank.SEAT) | pl.col("is_pinned"))
    years = seats.group_by("handle").agg(pl.col("year").min())
    site_users = profiles.drop_nulls("site").select(handle="person").sort("handle")
    known = _added(
        handles.join(years, on="handle", how="left"),
        site_users.with_columns(rank=Rank.SITE_USER, node=row_numbers() + first_free),
        seats.select("node", handle="seat"),
        mentions.select("node", "person", "handle")
        .filter(_PERSON != _HANDLE)
        .select("node", handle="person")
        .sort("node"),
    )
    unknown = references.remove(pl.col("reference").is_in(known["handle"].implode()))
    is_number = pl.col("reference").str.contains("^[0-9]+$")  # which needs none of the work on names
    numbers = unknown.filter(is_number).select(handle="reference", rank=pl.lit(Rank.USER_ID))
    unknown = unknown.remove(is_number)
    # A seat whose record has been dropped still stands for the name.
    unknown = unknown.with_columns(key=name_key(pl.col("reference").str.replace(SEAT, "$1")))
    sole, former = _name_holders(mentions, seats)
    spelled_out = unknown.filter(pl.col("reference").str.contains(" "))
    known = _added(known, sole, former.join(spelled_out, left_on="handle", right_on="key", how="anti"))

    claimed = _added(known, _claims(mentions, unknown["key"])).select("node", key="handle")
    unknown = unknown.join(claimed, on="key", how="left")
    new = unknown.filter(_NODE.is_null()).group_by(handle="key").agg(rank=reference_rank(pl.col("reference")).min())
    new = new.sort("handle").with_columns(node=row_numbers() + first_free + site_users.height)
    unknown = unknown.join(new.select(key="handle", new="node"), on="key", how="left")
    known = _added(known, new, unknown.select(handle="reference", node=pl.coalesce("node", "new")))
    numbers = numbers.with_columns(node=row_numbers() + first_free + site_users.height + new.height)
    return pl.concat([known, numbers], how="diagonal_relaxed")


def _added(known: pl.DataFrame, *more: pl.DataFrame) -> pl.DataFrame:
    """With the handles that are not taken yet."""
    new = pl.concat([known.clear(), *more], how="diagonal_relaxed").unique("handle", keep="first", maintain_order=True)
    taken = known["handle"].filter(known["handle"].is_in(new["handle"].implode()))  # hashes the smaller side
    return pl.concat([known, new.remove(_HANDLE.is_in(taken.implode()))], how="diagonal_relaxed")


def _name_holders(mentions: pl.DataFrame, seats: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Whom the key of a full name stands for, as the handle of those whom their sources gave no id.

    Among namesakes it is the one without any id. If there is none, it is only a former id.
    """
    if seats.is_empty():
        return (mentions.select("handle", "node").clear(),) * 2
    identified = mentions.filter((_RANK != Rank.SEAT) | pl.col("is_pinned"))["node"].implode()
    holders = seats.filter("is_full").group_by("node", handle="key").agg(pl.col("year").min(), papers=pl.len())
    holders = holders.with_columns(is_identified=_NODE.is_in(identified))
    holders = best_of_each(holders, "is_identified", -pl.col("papers").cast(pl.Int64), "node", per="handle")
    has_namesakes = mentions.group_by("key").agg(several=_NODE.min() != _NODE.max()).filter("several")["key"]
    is_former = pl.col("is_identified") & _HANDLE.is_in(has_namesakes.implode())
    current = holders.remove(is_former).select("handle", "node", "year", rank=Rank.EXPORTED_NAME)
    return current, holders.filter(is_former).select("handle", "node")


def _claims(mentions: pl.DataFrame, wanted: pl.Series) -> pl.DataFrame:
    """handle, node: the wanted keys that describe exactly one person."""
    if wanted.is_empty():
        return mentions.select("handle", "node").clear()
    of_profiles = pl.when(pl.col("paper").is_null()).then(pl.col("person", "email"))
    described = mentions.select("node", "name", "key", "orcid", of_profiles).unique()
    keys = [name_key(_NAME), name_key(_PERSON), pl.col("key"), pl.col("orcid"), pl.col("email")]
    claims = pl.concat(described.select("node", handle=key) for key in keys).filter(_HANDLE.is_in(wanted.implode()))
    return claims.unique().filter(pl.len().over("handle") == 1)
