"""Find what was changed by hand: the difference between the graph in Neo4j and the ledger."""

import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from itertools import islice
from typing import Any

import polars as pl

from reciproca.errors import InputError
from reciproca.graph_schema.facts import FLAG, INTEGER, TEXT
from reciproca.graph_schema.graph import (
    END,
    KINDS,
    MARK,
    START,
    Difference,
    Kind,
    Node,
    difference,
    value_properties,
)
from reciproca.graph_schema.neo4j import ledger, statements
from reciproca.graph_schema.neo4j.blocks import in_parts
from reciproca.graph_schema.neo4j.link import Link, Statement
from reciproca.graph_schema.neo4j.mirror import ROWS_PER_TRANSACTION

_ELEMENT = "_element"
_RANGES = {"year": (1, 9999), "capacity": (0, 2**31 - 1), "quartile": (1, 4)}
_LAST_SECOND = 10**11  # beyond it, a time is in milliseconds, as Cypher's timestamp() gives it


def adopt_newcomers(link: Link) -> None:
    """Mark as ours each Researcher or Paper that someone has joined to one of our people."""
    for node, ties, title in (
        ("Researcher", "CONTACTED|DECLINED|CONFLICTS_WITH", "name"),
        ("Paper", "AUTHORED", "title"),
    ):
        query = f"""
            MATCH (new:{node}) WHERE new.{MARK} IS NULL
            AND EXISTS {{ (new)-[:{ties}]-(known:Researcher) WHERE known.{MARK} IS NOT NULL }}
            WITH new, toStringOrNull(coalesce(new.id, new.{title})) AS id
            WHERE NOT EXISTS {{ (:{node} {{{MARK}: id}}) }}
            WITH id, collect(new)[0] AS new SET new.{MARK} = id
        """
        link.write((query, {}))


def find_edits(link: Link, *, strict: bool) -> dict[str, Difference]:
    """If `strict`, a value of the wrong type is an error. Otherwise it counts as some other value."""
    logs = ledger.entries(link)
    edits = {}
    for name, kind in KINDS.items():
        published, found = ledger.balance(kind, ledger.log(kind, logs.get(name, []))), _read(link, kind, strict)
        first = pl.struct(kind.key).is_first_distinct()
        change = difference(kind, published, found.filter(first))
        edits[name] = Difference(change.added.vstack(found.remove(first)), change.changed, change.removed)
    return edits


def take_over(link: Link, edits: Mapping[str, Difference], revision: int) -> None:
    """Make edits our own, so that the next publication keeps or undoes them as the record says."""
    for name, edit in edits.items():
        kind = KINDS[name]
        for rows in in_parts(edit.removed, ROWS_PER_TRANSACTION):
            link.write(ledger.entry(kind, rows, revision, present=False))
        for rows in in_parts(edit.changed, ROWS_PER_TRANSACTION):
            link.write(_as_read(kind, rows), ledger.entry(kind, rows, revision))
        for rows in in_parts(edit.added, ROWS_PER_TRANSACTION):
            if isinstance(kind, Node):
                link.write(_as_read(kind, rows), ledger.entry(kind, rows, revision))
            else:
                link.write(statements.for_each(rows, f"{_by_element(kind)} DELETE it"))


def _as_read(kind: Kind, rows: pl.DataFrame) -> Statement:
    """Give properties the types that the ledger has, so that later updates recognise them."""
    assignments = [f"it.{name} = ${name}[i]" for name in kind.properties]
    if isinstance(kind, Node):
        assignments.append(f"it.{MARK} = ${kind.key[0]}[i]")
    return statements.for_each(rows, f"{_by_element(kind)} SET {', '.join(assignments)}")


def _by_element(kind: Kind) -> str:
    return f"MATCH {'(it)' if isinstance(kind, Node) else '()-[it]->()'} WHERE elementId(it) = ${_ELEMENT}[i]"


def _read(link: Link, kind: Kind, strict: bool) -> pl.DataFrame:
    if isinstance(kind, Node):
        sources = {kind.key[0]: f"it.{MARK}"} | {name: f"it.{name}" for name in value_properties(kind)}
    else:
        sources = {START: f"a.{MARK}", END: f"b.{MARK}"} | {name: f"it.{name}" for name in kind.properties}
    sources[_ELEMENT] = "elementId(it)"
    records = link.read(f"{statements.every(kind)} RETURN {', '.join(sources.values())}")
    parts = [pl.DataFrame(schema={name: kind.columns.get(name, TEXT) for name in sources})]
    while columns := list(zip(*islice(records, ROWS_PER_TRANSACTION), strict=True)):
        parts.append(pl.DataFrame(_column(kind, *column, strict) for column in zip(sources, columns, strict=True)))
    return pl.concat(parts)


def _column(kind: Kind, name: str, values: tuple[Any, ...], strict: bool) -> pl.Series:
    wanted = kind.columns.get(name, TEXT)
    if set(map(type, values)) - {wanted.to_python(), type(None)}:
        where = f"{kind.name}.{name}"
        values = tuple(None if value is None else _converted(value, wanted, where, strict) for value in values)
    column = pl.Series(name, values, wanted)
    if strict and name in _RANGES:
        low, high = _RANGES[name]
        for value in column.filter(~column.is_between(low, high)):
            raise _mistyped(f"{kind.name}.{name}", value, f"from {low} to {high}")
    return column


def _converted(value: Any, wanted: pl.DataType, where: str, strict: bool) -> object:
    """A value as a person may have typed it, in the type of its property."""
    if type(value) is wanted.to_python():
        return value
    if wanted == TEXT:
        return "; ".join(map(str, value)) if isinstance(value, list) else str(value)
    with suppress(TypeError, ValueError, OverflowError):
        if wanted == INTEGER and float(value).is_integer():
            return int(value)
        if wanted.is_float() and math.isfinite(seconds := _seconds(value)):
            return seconds
    if not strict:
        return {FLAG: None, INTEGER: -_LAST_SECOND}.get(wanted, -math.inf)
    expected = {FLAG: "true or false", INTEGER: "a whole number"}.get(wanted, "a date, or seconds since 1970")
    raise _mistyped(where, value, expected)


def _mistyped(where: str, value: object, expected: str) -> InputError:
    return InputError(f"In Neo4j, {where} is {value!r}, and should be {expected}. Correct it, then sync again.")


def _seconds(value: Any) -> float:
    if isinstance(value, int):
        return value / 1000 if value > _LAST_SECOND else float(value)
    moment = value.to_native() if hasattr(value, "to_native") else value
    moment = datetime.fromisoformat(moment.isoformat() if isinstance(moment, date) else moment)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
