"""Join the references that sources use into people."""

from dataclasses import dataclass

import polars as pl

from reciproca.graph_schema.facts import PERSON_COLUMNS, TABLES, Facts
from reciproca.loaders.identity.names import given_name_first, name_key


@dataclass(frozen=True)
class Identities:
    people: pl.DataFrame
    """id, name, and the columns of their profile, sorted by id"""
    aliases: pl.DataFrame
    """alias, person (a row of `people`): every reference in the facts"""
    authorships: pl.DataFrame
    """paper, position, person (a row of `people`), name, affiliation"""


def identify_people(facts: Facts, author_slots: pl.DataFrame) -> Identities:
    """A reference means the profile with that id; else the only one with that name, ORCID or address."""
    author_slots = author_slots.with_columns(pl.coalesce("person", "name", "orcid")).drop_nulls("person")
    profiles = TABLES["people"].current(facts["people"])
    mentions = [rows[c] for rows in facts.values() for c in PERSON_COLUMNS if c in rows.columns]
    references = pl.concat([m.unique() for m in [*mentions, author_slots["person"]]]).drop_nulls().unique()

    is_named = (pl.col("person") == pl.col("name")) & pl.col("site").is_null()
    own_id = pl.when(is_named).then(name_key(pl.col("name"))).otherwise("person")
    profiles = profiles.with_columns(id=own_id)
    claims = (
        pl.concat(
            profiles.filter(pl.col("site").is_null()).select("id", key=name_key(pl.col(column)))
            for column in ("person", "name", "orcid", "email")
        )
        .drop_nulls()
        .unique()
        .filter(pl.len().over("key") == 1)
    )
    aliases = (
        pl.DataFrame({"alias": references})
        .with_columns(key=name_key(pl.col("alias")))
        .join(profiles.select(alias="person", stated="id"), on="alias", how="left")
        .join(claims, on="key", how="left")
        .select("alias", id=pl.coalesce("stated", "id", "key"))
        .sort("alias")
    )
    details = profiles.group_by("id").agg(pl.all().last(ignore_nulls=True), has_profile=True)
    people = (
        aliases.group_by("id")
        .agg(spelling=pl.col("alias").first())
        .join(details.drop("person"), on="id", how="left")
        .join(author_slots.group_by(spelling="person").agg(written=pl.col("name").min()), on="spelling", how="left")
        .with_columns(
            name=pl.coalesce(
                "name",
                pl.col("id").str.strip_prefix(pl.col("site") + ":"),
                given_name_first(pl.coalesce("written", "spelling")),
            ),
            has_profile=pl.col("has_profile").fill_null(False),
        )
        .drop("spelling", "written")
        .sort("id")
    )
    rows = people.select("id", person=pl.int_range(pl.len(), dtype=pl.Int32))
    aliases = aliases.join(rows, on="id", maintain_order="left").drop("id")
    person = pl.col("person").replace_strict(aliases["alias"], aliases["person"], return_dtype=pl.Int32)
    authorships = author_slots.select("paper", "position", person, "name", "affiliation")
    return Identities(people, aliases, authorships.unique(["paper", "person"], keep="first", maintain_order=True))
