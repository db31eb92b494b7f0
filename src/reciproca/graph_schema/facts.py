"""The record: what each source said, as it was written.

Facts name people by *reference*: the id, name or address that the source used. Who is who is derived
from them later, so it can be redone. Times are seconds since 1970 in UTC, or null.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

FORMAT_VERSION = 1

TEXT, INTEGER, SECONDS, FLAG = pl.String(), pl.Int64(), pl.Float64(), pl.Boolean()
TEXTS = pl.List(TEXT)
AUTHOR = pl.Struct({"person": TEXT, "name": TEXT, "orcid": TEXT, "affiliation": TEXT, "email": TEXT})

# A column with one of these names, in any table, holds a reference to a person.
PERSON_COLUMNS = ("person", "sender", "recipient", "first", "second")

# Every stored fact also carries the label of its source, its batch, and its place in that batch.
PROVENANCE: Mapping[str, pl.DataType] = {"source": TEXT, "revision": INTEGER, "ordinal": INTEGER}
ADDRESS = ["revision", "ordinal"]

Facts = dict[str, pl.DataFrame]


@dataclass(frozen=True)
class Table:
    """One kind of fact. A later row with the same `key` updates an earlier one."""

    name: str
    key_columns: Mapping[str, pl.DataType]
    value_columns: Mapping[str, pl.DataType]

    @property
    def key(self) -> list[str]:
        return list(self.key_columns)

    @property
    def columns(self) -> dict[str, pl.DataType]:
        return {**self.key_columns, **self.value_columns}

    @property
    def stored_columns(self) -> dict[str, pl.DataType]:
        """The columns that a store holds: lists become JSON text, and provenance is added."""
        return {name: TEXT if kind.is_nested() else kind for name, kind in self.columns.items()} | dict(PROVENANCE)

    def encode(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Rows with a `source`, in stored form. Columns that `rows` lacks are null."""

        def stored(name: str, kind: pl.DataType) -> pl.Expr:
            column = (pl.col(name) if name in rows.columns else pl.repeat(None, pl.len())).cast(kind)
            return (pl.struct(column.alias(name)).struct.json_encode() if kind.is_nested() else column).alias(name)

        return rows.select(*(stored(name, kind) for name, kind in self.columns.items()), "source")

    def decode(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(
            pl.col(name).str.json_decode(pl.Struct({name: kind})).struct.field(name)
            for name, kind in self.columns.items()
            if kind.is_nested()
        )

    def current(self, rows: pl.DataFrame) -> pl.DataFrame:
        """One row per key, from rows in stored order: in each column, the latest value given."""
        values = [pl.col(name).last(ignore_nulls=True) for name in self.value_columns]
        return rows.group_by(self.key, maintain_order=True).agg(values)


_MESSAGE = {"sender": TEXT, "recipient": TEXT, "time": SECONDS, "occurrence": INTEGER}
_ON_SITE = {"site": TEXT, "id": TEXT}  # each Q&A site numbers its own posts, votes and badges

# The Q&A site of an import that names none.
DEFAULT_SITE = "site"

TABLES = {
    table.name: table
    for table in (
        Table(
            "people",
            {"person": TEXT},
            {
                "name": TEXT,
                "orcid": TEXT,
                "scopus_id": TEXT,
                "email": TEXT,
                "institution": TEXT,
                "department": TEXT,
                "interests": TEXT,
                "member": FLAG,
                "capacity": INTEGER,
                "site": TEXT,  # set for the users of a Q&A site, whose reference is "SITE:ID"
                "time": SECONDS,  # when this became true
            },
        ),
        Table(
            "papers",
            {"id": TEXT},
            {
                "title": TEXT,
                "abstract": TEXT,
                "year": INTEGER,
                "venue": TEXT,
                "doi": TEXT,
                "other_ids": TEXTS,
                "authors": pl.List(AUTHOR),
                "references": TEXTS,
            },
        ),
        Table("venues", {"name": TEXT}, {"quartile": INTEGER}),
        Table("grants", {"person": TEXT, "id": TEXT}, {"title": TEXT, "level": TEXT, "year": INTEGER}),
        Table("contacts", _MESSAGE, {}),
        Table("declines", _MESSAGE, {}),
        Table("conflicts", {"first": TEXT, "second": TEXT}, {"reason": TEXT}),
        Table("pairings", {"round": TEXT, "first": TEXT, "second": TEXT}, {"time": SECONDS}),
        Table(
            "questions",
            _ON_SITE,
            {
                "person": TEXT,
                "title": TEXT,
                "body": TEXT,
                "tags": TEXTS,
                "time": SECONDS,
                "score": INTEGER,
                "accepted_answer": TEXT,  # empty, not null, to say that there is none
                "closed": FLAG,
                "closed_time": SECONDS,
            },
        ),
        Table(
            "answers",
            _ON_SITE,
            {"question": TEXT, "person": TEXT, "body": TEXT, "time": SECONDS, "score": INTEGER, "accepted": FLAG},
        ),
        # A view, comment or favourite. `post` is a question or, failing that, an answer.
        Table("reactions", {"site": TEXT, "post": TEXT, "person": TEXT, "kind": TEXT, "time": SECONDS}, {}),
        Table("votes", _ON_SITE, {"post": TEXT, "kind": TEXT, "time": SECONDS}),  # up, down or accept
        Table("badges", _ON_SITE, {"person": TEXT, "name": TEXT, "grade": INTEGER, "time": SECONDS}),
        # As they stood on the day of a dump.
        Table(
            "user_totals",
            {"person": TEXT},
            {"reputation": INTEGER, "views": INTEGER, "up_votes": INTEGER, "down_votes": INTEGER},
        ),
        Table("invitations", {"site": TEXT, "question": TEXT, "person": TEXT}, {"time": SECONDS}),
        Table("opt_outs", {"person": TEXT}, {"opted_out": FLAG}),
        # A member's own word, which outranks their profile. Empty interests clear them.
        Table("preferences", {"person": TEXT}, {"interests": TEXT, "capacity": INTEGER}),
        # The hash of the token in a member's link. An empty one revokes it.
        Table("links", {"person": TEXT}, {"digest": TEXT, "time": SECONDS}),
        # A batch with one of these is not live, so models are fitted again, on the live events before it too.
        Table("refits", {"time": SECONDS}, {}),
        # The operator's word on who is who. `subject` and `other` are references, or hashes of them.
        Table("decisions", {"kind": TEXT, "subject": TEXT, "other": TEXT}, {}),
    )
}

MESSAGE_TABLES = ("contacts", "declines")


def no_facts() -> Facts:
    return {name: pl.DataFrame(schema={**table.columns, **PROVENANCE}) for name, table in TABLES.items()}
