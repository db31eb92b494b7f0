"""A user's query on Neo4j. A read session is only routing, so the server's own plan is checked first."""

from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

from neo4j import READ_ACCESS, Transaction
from neo4j.exceptions import Neo4jError
from neo4j.graph import Node, Path, Relationship

from reciproca.errors import InputError
from reciproca.graph_schema.cypher.answer import CypherResult, Request
from reciproca.graph_schema.cypher.guard import FILE_ACCESS, PROCEDURES, WRITING, refusal
from reciproca.graph_schema.graph import MARK
from reciproca.graph_schema.neo4j.link import Link

_REFUSED_OPERATORS = {"LoadCSV": FILE_ACCESS, "ProcedureCall": PROCEDURES}


def run(link: Link, request: Request) -> CypherResult:
    wanted = request.max_rows + 1
    options = {"default_access_mode": READ_ACCESS, "fetch_size": min(wanted, 10_000)}
    with link.transaction(seconds=request.seconds, **options) as transaction:
        try:
            _check_plan(transaction, request)
            result = transaction.run(request.text, dict(request.parameters))
            columns, rows = list(result.keys()), [list(map(_plain, record)) for record in islice(result, wanted)]
        except Neo4jError as error:
            code = error.code or ""
            if "TransactionTimedOut" in code:
                raise request.too_slow() from error
            if ".Statement." in code or "Memory" in code:
                raise InputError(f"The query failed: {(error.message or '').replace('EXPLAIN ', '', 1)}") from error
            raise
    return request.answer(columns, rows)


def _check_plan(transaction: Transaction, request: Request) -> None:
    summary = transaction.run(f"EXPLAIN {request.text}", dict(request.parameters)).consume()
    if summary.query_type != "r":
        raise refusal(WRITING, "the server's plan for it writes")
    for operator in _operators(summary.plan or {}):
        if operator in _REFUSED_OPERATORS:
            raise refusal(_REFUSED_OPERATORS[operator], operator)


def _operators(plan: Mapping[str, Any]) -> Iterator[str]:
    waiting = [plan]
    while waiting:
        step = waiting.pop()
        waiting += step.get("children", [])
        yield step.get("operatorType", "").partition("@")[0]


def _plain(value: Any) -> Any:
    if isinstance(value, Node):
        return {"_label": ":".join(sorted(value.labels))} | {
            k: _plain(v) for k, v in sorted(value.items()) if k != MARK
        }
    if isinstance(value, Relationship):
        return {"_type": value.type} | _plain(dict(sorted(value.items())))
    if isinstance(value, Path):
        return _plain([value.start_node, *chain(*zip(value.relationships, value.nodes[1:], strict=True))])
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, bytes):
        return f"({len(value)} bytes)"
    return value if isinstance(value, str | int | float | None) else str(value)
