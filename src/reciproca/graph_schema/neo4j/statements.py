"""The Cypher that writes the public graph, derived from its declaration.

Each statement takes whole columns as parameters, which the driver sends far faster than a map for each row.
"""

import polars as pl

from reciproca.graph_schema.graph import END, MARK, NODES, START, WAS, Kind, Node, Relationship, value_properties
from reciproca.graph_schema.neo4j.link import Statement

# Uniqueness is asked of the mark, not of `id`, so that it does not bind other people's nodes.
CONSTRAINTS = {f"reciproca_{n.name}": ("CONSTRAINT", f"FOR (n:{n.name}) REQUIRE n.{MARK} IS UNIQUE") for n in NODES}
INDEXES = {
    f"reciproca_{node.name}_{name}": ("INDEX", f"FOR (n:{node.name}) ON (n.{name})")
    for node in NODES
    for name in (*node.key, *node.indexed)
}


def add(kind: Kind, rows: pl.DataFrame) -> Statement:
    if isinstance(kind, Node):
        return for_each(rows, f"MERGE {node(kind, 'it', kind.key[0])} ON CREATE SET it += {_properties(kind)}")
    return for_each(rows, f"{_ends(kind)} CREATE (a)-[:{kind.name} {_properties(kind)}]->(b)")


def create(kind: Node, rows: pl.DataFrame) -> Statement:
    """Twice as quick as `add`, but fails if one of the nodes exists. The result is the list of their numbers."""
    properties = _properties(kind, f"{MARK}: ${kind.key[0]}[i]")
    return for_each(rows, f"CREATE (it:{kind.name} {properties}) WITH i, it ORDER BY i RETURN collect(id(it))")


def find(kind: Node, keys: pl.Series) -> Statement:
    """The result is one row: the places of the keys that were found, and the numbers of their nodes."""
    return for_each(keys.to_frame("key"), f"MATCH {node(kind, 'it', 'key')} RETURN collect(i), collect(id(it))")


def add_between(kind: Relationship, rows: pl.DataFrame) -> Statement:
    """Given the numbers of their ends in place of keys, relationships need no index. Element ids are a fifth slower."""
    ends = f"MATCH (a) WHERE id(a) = ${START}[i] MATCH (b) WHERE id(b) = ${END}[i]"
    return for_each(rows, f"{ends} CREATE (a)-[:{kind.name} {_properties(kind)}]->(b)")


def update(kind: Kind, rows: pl.DataFrame) -> Statement:
    """A property that no longer has its `WAS` value was edited by hand, and keeps the edit."""
    assignments = ", ".join(
        f"it.{name} = CASE WHEN {_same(f'it.{name}', f'${WAS}{name}[i]')} THEN ${name}[i] ELSE it.{name} END"
        for name in value_properties(kind)
    )
    return for_each(rows, f"{_match(kind)} SET {assignments}")


def remove(kind: Kind, rows: pl.DataFrame) -> Statement:
    return for_each(rows.select(kind.key), f"{_match(kind)} DETACH DELETE it")


def delete_some(match: str, most: int, **parameters: object) -> Statement:
    """Of those that `match` finds as `it`. The result is their count."""
    return f"{match} WITH it LIMIT {most} DELETE it RETURN count(*)", parameters


def every(kind: Kind) -> str:
    """Matches, as `it`, all that are ours. A relationship's ends are `a` and `b`."""
    if isinstance(kind, Node):
        return f"MATCH (it:{kind.name}) WHERE it.{MARK} IS NOT NULL"
    pattern = f"(a:{kind.start.name})-[it:{kind.name}]->(b:{kind.end.name})"
    return f"MATCH {pattern} WHERE a.{MARK} IS NOT NULL AND b.{MARK} IS NOT NULL"


def node(kind: Node, variable: str, column: str) -> str:
    return f"({variable}:{kind.name} {{{MARK}: ${column}[i]}})"


def for_each(rows: pl.DataFrame, clauses: str, **more: object) -> Statement:
    columns = {name: rows[name].to_list() for name in rows.columns if f"${name}[" in clauses}
    return f"UNWIND range(0, $count - 1) AS i {clauses}", {**columns, **more, "count": rows.height}


def _properties(kind: Kind, *more: str) -> str:
    return "{" + ", ".join([*more, *(f"{name}: ${name}[i]" for name in kind.properties)]) + "}"


def _ends(kind: Relationship) -> str:
    return f"MATCH {node(kind.start, 'a', START)} MATCH {node(kind.end, 'b', END)}"


def _match(kind: Kind) -> str:
    if isinstance(kind, Node):
        return f"MATCH {node(kind, 'it', kind.key[0])}"
    alike = " AND ".join(_same(f"it.{name}", f"${name}[i]") for name in kind.identifying) or "true"
    # The subquery makes the planner find both ends first, and not walk all relationships of one.
    return f"{_ends(kind)} CALL (a, b, i) {{ MATCH (a)-[it:{kind.name}]->(b) WHERE {alike} RETURN it }}"


def _same(one: str, other: str) -> str:
    return f"coalesce({one} = {other}, {one} IS NULL AND {other} IS NULL)"
