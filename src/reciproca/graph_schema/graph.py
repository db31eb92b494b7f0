"""The public graph: what Cypher, Neo4j Browser and Gephi see. It is derived from the record.

A graph is one frame for each kind of node and of relationship. Neo4j's indexes and statements, the
embedded Cypher copy and the exported files all follow from the declarations here.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import polars as pl

from reciproca.graph_schema.facts import FLAG, INTEGER, SECONDS, TEXT

NUMBER = pl.Float64()

# The columns in which a relationship holds the keys of its ends.
START, END = "_start", "_end"

# In Neo4j, this property holds the key of each node of ours. Nodes without it are other people's.
MARK = "reciproca_id"

# Before a column's name, this marks its earlier value.
WAS = "was_"

Graph = Mapping[str, pl.DataFrame]


@dataclass(frozen=True)
class Node:
    """The first property is the key. It and the `indexed` properties are quick to look up."""

    name: str
    properties: Mapping[str, pl.DataType]
    indexed: tuple[str, ...] = ()

    @property
    def key(self) -> list[str]:
        return list(self.properties)[:1]

    @property
    def columns(self) -> dict[str, pl.DataType]:
        return dict(self.properties)


@dataclass(frozen=True)
class Relationship:
    """Two of one kind between the same nodes differ in a property that is `identifying`."""

    start: Node
    name: str
    end: Node
    properties: Mapping[str, pl.DataType] = field(default_factory=dict)
    identifying: tuple[str, ...] = ()

    @property
    def key(self) -> list[str]:
        return [START, END, *self.identifying]

    @property
    def columns(self) -> dict[str, pl.DataType]:
        return {START: TEXT, END: TEXT, **self.properties}


Kind = Node | Relationship

RESEARCHER = Node(
    "Researcher",
    {"id": TEXT, "name": TEXT, "orcid": TEXT, "interests": TEXT}
    | {"member": FLAG, "capacity": INTEGER, "opted_out": FLAG},
    indexed=("name",),
)
INSTITUTION = Node("Institution", {"id": TEXT, "name": TEXT})
PAPER = Node("Paper", {"id": TEXT, "title": TEXT, "abstract": TEXT, "year": INTEGER, "doi": TEXT})
VENUE = Node("Venue", {"name": TEXT, "quartile": INTEGER})
GRANT = Node("Grant", {"id": TEXT, "title": TEXT, "level": TEXT, "year": INTEGER})
QUESTION = Node(
    "Question", {"id": TEXT, "site": TEXT, "title": TEXT, "time": SECONDS, "score": INTEGER, "closed": FLAG}
)
ANSWER = Node("Answer", {"id": TEXT, "site": TEXT, "time": SECONDS, "score": INTEGER, "accepted": FLAG})
TAG = Node("Tag", {"name": TEXT})

NODES = [RESEARCHER, INSTITUTION, PAPER, VENUE, GRANT, QUESTION, ANSWER, TAG]

_MESSAGE = {"time": SECONDS, "occurrence": INTEGER}

RELATIONSHIPS = [
    Relationship(RESEARCHER, "AFFILIATED_WITH", INSTITUTION, {"current": FLAG}),
    Relationship(RESEARCHER, "AUTHORED", PAPER, {"position": INTEGER, "name": TEXT, "affiliation": TEXT}),
    Relationship(PAPER, "CITES", PAPER),
    Relationship(PAPER, "PUBLISHED_IN", VENUE),
    Relationship(RESEARCHER, "HOLDS", GRANT),
    Relationship(RESEARCHER, "CONTACTED", RESEARCHER, _MESSAGE | {"initial": FLAG}, tuple(_MESSAGE)),
    Relationship(RESEARCHER, "DECLINED", RESEARCHER, _MESSAGE, tuple(_MESSAGE)),
    Relationship(RESEARCHER, "CONFLICTS_WITH", RESEARCHER, {"reason": TEXT}),
    Relationship(RESEARCHER, "PAIRED_WITH", RESEARCHER, {"round": TEXT, "time": SECONDS}, ("round",)),
    Relationship(RESEARCHER, "ASKED", QUESTION),
    Relationship(QUESTION, "TAGGED", TAG),
    Relationship(RESEARCHER, "WROTE", ANSWER),
    Relationship(ANSWER, "ANSWERS", QUESTION),
    Relationship(RESEARCHER, "REACTED", QUESTION, {"kind": TEXT, "time": SECONDS}, ("kind", "time")),
    Relationship(RESEARCHER, "INVITED_TO", QUESTION, {"time": SECONDS}),
]

KINDS: dict[str, Kind] = {node.name: node for node in NODES} | {link.name: link for link in RELATIONSHIPS}

# A result, not a fact: it is written on request only, and never read back.
RECOMMENDED = Relationship(RESEARCHER, "RECOMMENDED", RESEARCHER, {"rank": INTEGER, "score": NUMBER})


def value_properties(kind: Kind) -> list[str]:
    return [name for name in kind.properties if name not in kind.key]


@dataclass(frozen=True)
class Difference:
    added: pl.DataFrame
    changed: pl.DataFrame
    """The new values, and the old ones in columns that start with `WAS`."""
    removed: pl.DataFrame

    def counts(self) -> Counter[str]:
        return +Counter(added=self.added.height, changed=self.changed.height, removed=self.removed.height)


def difference(kind: Kind, old: pl.DataFrame, new: pl.DataFrame) -> Difference:
    def without(rows: pl.DataFrame, others: pl.DataFrame, columns: Iterable[str]) -> pl.DataFrame:
        if rows.is_empty() or others.is_empty():  # as in a first import, which is large
            return rows
        return rows.join(others, on=list(columns), how="anti", nulls_equal=True, maintain_order="left")

    old, new = without(old, new, kind.columns), without(new, old, kind.columns)
    earlier = old.rename(lambda name: name if name in kind.key else WAS + name)
    changed = new.join(earlier, on=kind.key, nulls_equal=True, maintain_order="left")
    return Difference(without(new, old, kind.key), changed, without(old, new, kind.key))
