"""Who takes part in a matching: stored people, and newcomers who exist only in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from reciproca.community.assignment import notes_on
from reciproca.engine.arrays import Array, Sparse, incidence
from reciproca.engine.peers.rules import is_newcomer
from reciproca.engine.snapshot import Snapshot
from reciproca.errors import InputError
from reciproca.loaders.identity.names import name_key
from reciproca.loaders.namesakes import Likeness, known_names, namesakes
from reciproca.loaders.rosters import Table, read_people
from reciproca.loaders.workplaces import workplaces

_PERSON, _LIKENESS, _NAME = pl.col("person"), pl.col("likeness"), pl.col("name")
_BY_ID = -1  # better than any likeness of names


@dataclass(frozen=True)
class Participants:
    stored: Snapshot
    rows: pl.DataFrame
    """person (a row of `snapshot`), table (which listed them), name, opted_out, and what the table gave:
    typed (the name), id, orcid, email, institution, capacity, text"""
    possible: pl.DataFrame
    """person, other: a stored person whom they may be, and whose conflicts are therefore theirs"""
    is_listed: bool
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, snapshot: Snapshot, tables: Sequence[Table], encoding: str | None, *, members_only: bool) -> Self:
        """Those in the tables or, without any, everyone who has not opted out."""
        if not tables:
            return cls._everyone(snapshot, members_only)
        if members_only:
            raise InputError("A table already says who takes part. Give either that or members only.")
        rows = pl.concat(read_people(table, encoding).with_columns(table=i) for i, table in enumerate(tables))
        rows = rows.with_row_index("row")
        found = _candidates(snapshot, rows)
        rows, repeats = _each_once(rows.join(_chosen(snapshot, rows, found), on="row", how="left").sort("row"))
        notes = _notes(snapshot, rows, found, repeats)
        # A name that an earlier round stored is no proof that its bearer is not one of its namesakes.
        has_record = pl.lit(pl.Series(~is_newcomer(snapshot))).gather(_PERSON)
        rows = rows.with_columns(
            is_sure=((_LIKENESS == _BY_ID) | ((_LIKENESS == Likeness.SAME) & has_record)) & _PERSON.is_not_null(),
            typed="name",
            name=pl.coalesce(pl.lit(snapshot.people["name"]).gather(_PERSON), "name", "id"),
            person=_PERSON.fill_null(_PERSON.is_null().cum_sum().cast(pl.Int32) + snapshot.size - 1),
        )
        others = found.select("row", "likeness", other="person")
        possible = rows.remove("is_sure").select("row", "person").join(others, on="row")
        opted_out = snapshot.people["opted_out"].arg_true().cast(pl.Int32).implode()
        # Where a name fits several people equally, any one's opt-out may be theirs.
        likeliest = possible.filter(_LIKENESS.min().over("row") == _LIKENESS, _LIKENESS < Likeness.POSSIBLE)
        unwilling = likeliest.filter(pl.col("other").is_in(opted_out), snapshot.size <= _PERSON)["person"].implode()
        rows = rows.with_columns(opted_out=_PERSON.is_in(opted_out) | _PERSON.is_in(unwilling))
        return cls(snapshot, rows, possible.select("person", "other"), True, notes)

    @classmethod
    def _everyone(cls, snapshot: Snapshot, members_only: bool) -> Self:
        rows = snapshot.people.with_columns(person=pl.int_range(pl.len(), dtype=pl.Int32), table=0)
        if members_only and (rows := rows.filter("member")).is_empty():
            raise InputError("Nobody is marked as a member. Import a table of people with a `member` column.")
        nothing, absent = pl.lit(None, pl.String), rows["opted_out"].sum()
        rows = rows.remove("opted_out").with_columns(institution=nothing, text=nothing, typed=nothing, email=nothing)
        rows = rows.with_columns(capacity=pl.lit(None, pl.Int64))  # the stored one counts questions a week
        notes = (f"Not taking part, having opted out: {absent:,}.",) if absent else ()
        return cls(snapshot, rows, rows.select("person", other="person").clear(), False, notes)

    @cached_property
    def snapshot(self) -> Snapshot:
        """With the newcomers after the stored people, and the tables' texts among people's interests."""
        if not self.brings_news:
            return self.stored
        newcomers = self.rows.filter(self.stored.size <= _PERSON).select("name", "opted_out", has_profile=True)
        people = pl.concat([self.stored.people, newcomers], how="diagonal")
        texts = pl.repeat(None, people.height, dtype=pl.String, eager=True).scatter(*self.rows["person", "text"])
        interests = pl.concat_str("interests", texts, separator=" ", ignore_nulls=True).replace("", None)
        return replace(self.stored, people=people.with_columns(interests))

    @property
    def brings_news(self) -> bool:
        return bool((self.rows["person"] >= self.stored.size).any() or self.rows["text"].is_not_null().any())

    @cached_property
    def may_be(self) -> Sparse:
        """People × people: each is themselves, and perhaps a namesake."""
        everyone = np.arange(self.snapshot.size)
        people, others = (np.r_[everyone, side] for side in self.possible)
        return incidence(people, others, (len(everyone),) * 2)

    def limits(self, most: Array | int) -> Array:
        """By row: the table's capacity if that is lower, and 0 if they have opted out."""
        own = self.rows["capacity"].fill_null(2**31).to_numpy()
        return np.minimum(own, most) * ~self.rows["opted_out"].to_numpy()

    def workplaces(self, *texts: pl.Series) -> list[Sparse]:
        """People, and then each series of affiliations, × institutions."""
        known, stated, *others = workplaces(self.snapshot, self.rows["institution"], *texts)
        holders = incidence(self.rows["person"], np.arange(self.rows.height), (self.snapshot.size, self.rows.height))
        return [self.may_be @ known + holders @ stated, *others]


def by_id(snapshot: Snapshot, references: pl.Series) -> pl.DataFrame:
    """row, person: whoever has that id, ORCID or address."""
    orcids = snapshot.people.select(alias="orcid", person=pl.int_range(pl.len(), dtype=pl.Int32))
    rows = references.to_frame("alias").with_row_index("row")
    return rows.join(pl.concat([snapshot.aliases.select("alias", "person"), orcids]), on="alias").drop("alias").unique()


def _candidates(snapshot: Snapshot, rows: pl.DataFrame) -> pl.DataFrame:
    """row, person, likeness"""
    named = namesakes(rows["name"], known_names(snapshot))
    # An `id` may be a mere ticket number, so it counts only where no name speaks against it.
    ids = by_id(snapshot, rows["id"])
    nameless = snapshot.people.select(_NAME.str.contains(r"^\S*[\d@]\S*$")).to_series()
    unopposed = pl.lit(rows["name"].is_null()).gather(pl.col("row")) | (
        pl.lit(nameless).gather(_PERSON) & ~pl.col("row").is_in(named["row"].implode())
    )
    bare = by_id(snapshot, rows["name"]).filter(~pl.lit(rows["name"]).gather(pl.col("row")).str.contains(" "))
    certain = [
        ids.join(named, on=["row", "person"], how="semi"),
        ids.filter(unopposed),
        bare.join(named, on="row", how="anti"),
        by_id(snapshot, rows["orcid"]),
        by_id(snapshot, rows["email"].str.to_lowercase()),
    ]
    found = pl.concat([pl.concat(certain).with_columns(likeness=_BY_ID), named], how="vertical_relaxed")
    return found.group_by("row", "person").agg(_LIKENESS.min())


def _chosen(snapshot: Snapshot, rows: pl.DataFrame, found: pl.DataFrame) -> pl.DataFrame:
    """row, person, likeness: the one who fits best or, of several, the one at the stated institution."""
    orcids = pl.lit(rows["orcid"]).gather(pl.col("row")), pl.lit(snapshot.people["orcid"]).gather(_PERSON)
    best = found.remove(orcids[0] != orcids[1]).filter(_LIKENESS < Likeness.POSSIBLE)
    best = best.filter(_LIKENESS.min().over("row") == _LIKENESS)
    several = best.filter(pl.col("row").is_duplicated())
    if not several.is_empty():
        known, stated = workplaces(snapshot, rows["institution"])
        there = (known[several["person"].to_numpy()] * stated[several["row"].to_numpy()]).sum(axis=1) > 0
        best = pl.concat([best.filter(pl.col("row").is_unique()), several.filter(there)])
    return best.filter(pl.col("row").is_unique())


def _each_once(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """One row for each person, and the names that stood more than once. Ids and addresses tell namesakes apart."""
    mark = pl.coalesce("orcid", pl.col("email").str.to_lowercase(), "id")
    rows = rows.with_columns(who=pl.coalesce("#" + _PERSON.cast(pl.String), name_key(pl.coalesce("name", "id"))))
    are_several = (mark.drop_nulls().n_unique().over("who", "table") > 1) & (_LIKENESS != _BY_ID).fill_null(True)
    rows = rows.with_columns(
        who=pl.when(are_several).then(pl.concat_str("who", mark, separator=" ", ignore_nulls=True)).otherwise("who"),
        person=pl.when(~are_several).then("person"),
    )
    if (both := rows.filter(pl.col("table").n_unique().over("who") > 1)).height:
        name = both.select(pl.coalesce("name", "id"))[0, 0]
        raise InputError(f"{name} is among both the mentors and the mentees. Keep them in one table.")
    repeats = rows.filter(~pl.col("who").is_first_distinct()).select(pl.coalesce("name", "id")).to_series()
    merged = rows.group_by("who", maintain_order=True).agg(
        pl.exclude("capacity", "text").first(ignore_nulls=True),
        pl.col("capacity").min(),
        pl.col("text").unique(maintain_order=True).str.join(" ").replace("", None),
    )
    return merged, repeats


def _notes(snapshot: Snapshot, rows: pl.DataFrame, found: pl.DataFrame, repeats: pl.Series) -> tuple[str, ...]:
    rows = rows.with_columns(name=pl.coalesce("name", "id"))
    new = rows.filter(_PERSON.is_null())
    has_namesakes = pl.col("row").is_in(found["row"].implode())
    taken = rows.filter(_PERSON.is_not_null(), _LIKENESS == Likeness.COMPATIBLE)
    groups = {
        "Listed more than once, and counted once": repeats,
        "Taken to be the stored person with a like name": taken["name"]
        + " = "
        + snapshot.people["name"][taken["person"]],
        "Like one or more stored people, so matched as newcomers who have all their conflicts (an `id` from "
        "`reciproca people` settles it)": new.filter(has_namesakes)["name"],
        "Not in the database and without an abstract or interests, so matched with nothing to go on": new.filter(
            pl.col("text").is_null()
        )["name"],
    }
    return notes_on(groups)
