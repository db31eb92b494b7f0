"""A community in memory: resolved, dated tables, and the one way to see them as of an earlier time."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from reciproca.engine.arrays import Positions, Sparse, incidence
from reciproca.engine.network import ContactNetwork
from reciproca.engine.totals import totals_before

# A column with one of these names holds row numbers of the table named here.
POINTS_TO = {
    "person": "people",
    "sender": "people",
    "recipient": "people",
    "first": "people",
    "second": "people",
    "paper": "papers",
    "cited": "papers",
    "institution": "institutions",
    "question": "questions",
    "answer": "answers",
}

# What a live Q&A site adds to, and its models read.
POST_TABLES = ("questions", "answers", "reactions")

# Without a date, these describe today. An employer often follows a collaboration, so it would leak.
_TODAY_UNLESS_DATED = ("affiliations", "grants")

# Their time is the start of their year, but they may be from its very end.
_DATED_BY_YEAR = ("papers", "grants")

# These say something about people, but not that they had appeared yet.
_NOT_ACTIVITY = ("aliases", "conflicts", "pairings", "user_totals", "invitations")


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Tables with an `id` are sorted by it, so row numbers break ties the same way on every run.

    Questions and answers are sorted by time first, and live ones follow in the order they came.

    `time` is in seconds, and null where the source gave none.
    """

    people: pl.DataFrame
    """id, name, orcid, interests, member, capacity, site, opted_out, has_profile, profile_time"""
    aliases: pl.DataFrame
    """alias, person: every reference that a source used"""
    institutions: pl.DataFrame
    """id, name"""
    papers: pl.DataFrame
    """id, title, abstract, year, doi, venue, quartile, time"""
    authorships: pl.DataFrame
    """paper, position, person, name, affiliation (both as written)"""
    affiliations: pl.DataFrame
    """person, institution, paper (null where a profile states it), time"""
    citations: pl.DataFrame
    """paper, cited"""
    grants: pl.DataFrame
    """id, person, title, level, time"""
    contacts: pl.DataFrame
    """sender, recipient, time, occurrence: one row per message"""
    declines: pl.DataFrame
    """sender (who declined), recipient, time, occurrence"""
    conflicts: pl.DataFrame
    """first, second, reason"""
    pairings: pl.DataFrame
    """round, first, second, time: who was introduced to whom"""
    questions: pl.DataFrame
    """id ("SITE:ID"), site, person (the asker, or null), title, body (may be HTML), tags, time, score, closed,
    closed_time"""
    answers: pl.DataFrame
    """id ("SITE:ID"), site, question (null for an orphan), person (or null), body, time, score, accepted,
    accepted_time"""
    reactions: pl.DataFrame
    """person, question, kind (view, comment or favourite), time. A comment on an answer counts for its question."""
    votes: pl.DataFrame
    """question or answer (the other is null), value (1 or -1), time"""
    badges: pl.DataFrame
    """person, name, grade (1 gold, 2 silver, 3 bronze), time"""
    user_totals: pl.DataFrame
    """person, reputation, views, up_votes, down_votes: as of the dump. Of the past, only reputation is known."""
    invitations: pl.DataFrame
    """question, person, time"""

    @property
    def size(self) -> int:
        return self.people.height

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def wrote(self) -> Sparse:
        """People × papers."""
        return incidence(self.authorships["person"], self.authorships["paper"], (self.size, self.papers.height))

    @cached_property
    def network(self) -> ContactNetwork:
        return ContactNetwork(self.contacts, self.wrote, self.papers["time"])

    @cached_property
    def works_at(self) -> Sparse:
        """People × institutions: where each person was last known to work."""
        when = pl.col("time").fill_null(pl.when(pl.col("paper").is_null()).then(np.inf).otherwise(-np.inf))
        latest = self.affiliations.filter(when == when.max().over("person"))
        return incidence(latest["person"], latest["institution"], (self.size, self.institutions.height))

    @property
    def has_appeared(self) -> pl.Series:
        """By person: has a profile, or has done or received anything."""
        return _mentioned(self.tables, "people") | self.people["has_profile"]

    def locate(self, other: "Snapshot") -> Positions:
        """For each person of `other`, their row here, or -1."""
        return rows_in(self.people, other.people)

    def before(self, time: float) -> Self:
        """What was known before `time`. People who had not appeared yet are not in it at all."""
        tables = self.tables
        for name, rows in tables.items():
            if "time" in rows.columns:
                earlier = (pl.col("time") < (start_of_year(time) if name in _DATED_BY_YEAR else time)).fill_null(
                    name not in _TODAY_UNLESS_DATED
                )
                tables = _keep(tables, name, tables[name].select(earlier).to_series())
        tables |= totals_before(tables, self.tables, time)
        profiled = pl.col("has_profile") & (pl.col("profile_time") < time).fill_null(True)
        tables["people"] = tables["people"].with_columns(
            has_profile=profiled, interests=pl.when(profiled).then("interests")
        )
        tables = _keep(tables, "people", replace(self, **tables).has_appeared)
        return replace(self, **_keep(tables, "institutions", _mentioned(tables, "institutions")))

    def on_site(self, site: str) -> Self:
        """Without the posts of other Q&A sites. Nobody's row number changes."""
        tables = self.tables
        for name in ("questions", "answers"):
            tables = _keep(tables, name, tables[name]["site"] == site)
        return replace(self, **tables)

    def extended(self, events: Mapping[str, pl.DataFrame]) -> Self:
        """With more rows in some tables of events. Nobody's row number changes."""
        return replace(self, **{name: pl.concat([self.tables[name], rows]) for name, rows in events.items()})


def rows_in(whole: pl.DataFrame, part: pl.DataFrame) -> Positions:
    """For each row of `part`, the row of `whole` with its id, or -1."""
    rows = part.select("id").join(whole.select("id").with_row_index("row"), on="id", how="left", maintain_order="left")
    return rows["row"].cast(pl.Int32).fill_null(-1).to_numpy()


def start_of_year(time: float) -> float:
    year = np.datetime64(math.floor(time), "s").astype("datetime64[Y]")
    return float(year.astype("datetime64[s]").astype(np.int64))


def _pointers(rows: pl.DataFrame, target: str) -> list[str]:
    return [column for column in rows.columns if POINTS_TO.get(column) == target]


def _mentioned(tables: Mapping[str, pl.DataFrame], target: str) -> pl.Series:
    mentioned = np.zeros(tables[target].height, dtype=bool)
    for name, rows in tables.items():
        if name not in _NOT_ACTIVITY:
            for column in _pointers(rows, target):
                mentioned[rows[column].drop_nulls().to_numpy()] = True
    return pl.Series(mentioned)


def _keep(tables: Mapping[str, pl.DataFrame], target: str, kept: pl.Series) -> dict[str, pl.DataFrame]:
    """Keep some rows of one table, drop whatever points to the others, and renumber the pointers."""
    result = {**tables, target: tables[target].filter(kept)}
    if kept.all():
        return result
    renumbered = pl.lit(kept.cum_sum().cast(pl.Int32) - 1)
    for name in tables:
        if columns := _pointers(result[name], target):
            intact = pl.all_horizontal(pl.lit(kept).gather(pl.col(c)).fill_null(True) for c in columns)
            result = _keep(result, name, result[name].select(intact).to_series())
            result[name] = result[name].with_columns(renumbered.gather(pl.col(c)).alias(c) for c in columns)
    return result
