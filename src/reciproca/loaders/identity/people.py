"""From joined mentions and bare references to people, each with an id, a name and a profile."""

from dataclasses import dataclass

import polars as pl

from reciproca.errors import NotFoundError
from reciproca.graph_schema.facts import PERSON_COLUMNS, TABLES, Facts
from reciproca.loaders.identity.aliases import with_references
from reciproca.loaders.identity.clusters import Clusters, best_of_each, row_numbers
from reciproca.loaders.identity.decisions import Decision, decided
from reciproca.loaders.identity.joining import join_mentions, links_between
from reciproca.loaders.identity.mentions import Rank, find_mentions
from reciproca.loaders.identity.names import given_name_first, is_address, without_addresses

_NODE, _HANDLE, _RANK, _NAME, _PERSON = map(pl.col, ("node", "handle", "rank", "name", "person"))


@dataclass(frozen=True)
class Identities:
    people: pl.DataFrame
    """id, name, and the columns of their profile, sorted by id"""
    aliases: pl.DataFrame
    """alias, person (a row of `people`): every reference in the facts, every id, and every former id"""
    authorships: pl.DataFrame
    """paper, position, person (a row of `people`), name, affiliation"""
    mentions: pl.DataFrame
    """As `find_mentions` gives them, with `owner`: the row of `people` that each was given to"""

    def row_of(self, alias: str) -> int:
        found = self.aliases.filter(alias=alias)["person"]
        if found.is_empty():
            raise NotFoundError(f"Nobody has the id {alias!r} any more.")
        return found[0]


def identify_people(facts: Facts, author_slots: pl.DataFrame, *, every_seat: bool = False) -> Identities:
    """With `every_seat`, even authors who have another handle get a `seat`, by which they can be moved."""
    profiles = TABLES["people"].current(facts["people"])
    mentions, handles = join_mentions(facts, find_mentions(facts, author_slots, profiles, every_seat=every_seat))
    # A link or a setting does not keep someone in the community. A standing opt-out does, in case they come back.
    naming = {name: rows for name, rows in facts.items() if name not in ("links", "preferences")}
    naming["opt_outs"] = TABLES["opt_outs"].current(facts["opt_outs"]).filter("opted_out")
    columns = [rows[c].unique() for rows in naming.values() for c in PERSON_COLUMNS if c in rows.columns]
    references = pl.concat(columns).drop_nulls().unique().to_frame("reference")
    handles = with_references(handles, mentions, references, profiles)

    merges = decided(facts, Decision.MERGE)
    nodes = handles.select(_NODE.max().fill_null(-1)).item() + 1
    merged = Clusters(nodes)
    merged.join(links_between(merges, handles))
    mentions, handles = merged.lifted(mentions), merged.lifted(handles)

    authorships = _authorships(mentions)
    referred = handles.filter(_HANDLE.is_in(references["reference"].implode()))
    present = handles.filter(_NODE.is_in(pl.concat([authorships["node"], referred["node"]]).implode()))
    kept = _HANDLE.is_in(merges["subject"].implode()) & ~_HANDLE.is_in(merges["other"].implode())
    ids = best_of_each(present, _RANK != Rank.USER_ID, ~kept, "rank", "year", "handle").sort("handle")
    rows = pl.repeat(None, nodes, dtype=pl.Int32, eager=True).scatter(
        ids["node"], ids.select(row_numbers()).to_series()
    )
    row = pl.lit(rows).gather(_NODE)
    profiles = profiles.join(handles.select("node", "rank", person="handle"), on="person")
    people = (
        ids.select("node", id="handle")
        .join(_details(profiles, mentions, ids), on="node", how="left", maintain_order="left")
        .join(_names(profiles, mentions, referred, merges["subject"]), on="node", how="left", maintain_order="left")
        .with_columns(pl.col("has_profile").fill_null(False), name=pl.coalesce("name", "id"))
    )
    return Identities(
        people.drop("node"),
        present.select(alias="handle", person=row).sort("alias"),
        authorships.select("paper", "position", row.alias("person"), "name", "affiliation"),
        mentions.with_columns(owner=row),
    )


def _authorships(mentions: pl.DataFrame) -> pl.DataFrame:
    """One author for each position. Where records disagree, the operator or a source's id decides."""
    place, values, disputed = ["paper", "position"], pl.col("node", "name", "affiliation"), pl.col("is_repeated")
    slots = mentions.select(*place, values, disputed, "is_pinned", "rank").drop_nulls("paper")
    by_trust = slots.filter(disputed).sort(~pl.col("is_pinned"), _RANK != Rank.SOURCE_ID, maintain_order=True)
    settled = by_trust.group_by(place).agg(values.first(ignore_nulls=True))
    slots = pl.concat([slots.remove(disputed).select(*place, values), settled]).sort(place)
    slots = slots.with_columns(affiliation=without_addresses(pl.col("affiliation")))
    return slots.unique(["paper", "node"], keep="first", maintain_order=True)


def _details(profiles: pl.DataFrame, mentions: pl.DataFrame, ids: pl.DataFrame) -> pl.DataFrame:
    """Each person's profiles as one, led by the one that has their id."""
    leading = _PERSON.is_in(ids["handle"].implode())
    values = pl.exclude("node", "person", "rank", "name", "time")
    earliest = pl.when(~pl.col("time").has_nulls()).then(pl.col("time").min())
    in_order = profiles.sort(~leading, "rank", "person")
    details = in_order.group_by("node").agg(values.first(ignore_nulls=True), time=earliest, has_profile=True)
    orcids = mentions.drop_nulls("orcid").group_by("node").agg(found=pl.col("orcid").min())
    details = details.join(orcids, on="node", how="full", coalesce=True)
    return details.with_columns(orcid=pl.coalesce("orcid", "found")).drop("found")


def _names(profiles: pl.DataFrame, mentions: pl.DataFrame, referred: pl.DataFrame, kept: pl.Series) -> pl.DataFrame:
    """node, name. The user's own spelling is shown as written, and a source's with the given name first.

    Best is a name in a profile or on a paper, then a site user's, then one that is only referred to, then an id.
    """
    is_own, is_full = pl.col("is_own"), pl.col("is_full")
    spellings = mentions.drop_nulls("name").group_by("node", "name", "is_own", "is_full")
    described = spellings.agg(
        uses=pl.len().cast(pl.Int64),
        is_profile=pl.col("paper").has_nulls(),
        is_kept=pl.any_horizontal(pl.col("handle", "key").is_in(kept.implode())).any(),  # in a merge
    ).with_columns(
        name=pl.when(is_own).then(_NAME).otherwise(given_name_first(_NAME)),
        tier=pl.when(is_full.is_null()).then(3).otherwise(0),
    )
    site_users = profiles.drop_nulls("site").select(
        "node",
        name=pl.coalesce("name", _PERSON.str.strip_prefix(pl.col("site") + ":")),
        tier=pl.when(_NAME.is_null()).then(4).otherwise(1),
    )
    written = referred.filter(_RANK.is_null(), ~is_address(_HANDLE)).select("node", name="handle", tier=2)
    names = pl.concat([described, site_users, written], how="diagonal_relaxed")
    flaws = [~is_own, ~(is_own & pl.col("is_profile")), ~is_full, ~pl.col("is_kept"), _NAME.str.to_uppercase() == _NAME]
    length = _NAME.str.len_bytes().cast(pl.Int64)
    return best_of_each(names, "tier", *flaws, -pl.col("uses"), -length, "name").select("node", "name")
