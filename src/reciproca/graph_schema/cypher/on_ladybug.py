"""Cypher without a server, on a disposable LadybugDB copy of the public graph.

The file format may change and only one process may write, so a copy is built aside, renamed into place,
and never changed.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import polars as pl

from reciproca.errors import InputError, StoreError
from reciproca.graph_schema.cypher.answer import CypherResult, Request
from reciproca.graph_schema.facts import FLAG, INTEGER, TEXT
from reciproca.graph_schema.graph import KINDS, NUMBER, Graph, Kind, Node

_TYPES: dict[pl.DataType, str] = {TEXT: "STRING", INTEGER: "INT64", NUMBER: "DOUBLE", FLAG: "BOOLEAN"}


class DamagedCopyError(StoreError):
    """The copy cannot be opened. It has been deleted, so that it is built again."""


def build(graph: Graph, path: Path) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True) as scratch:
        statements = [_table(kind) for kind in KINDS.values()]
        for name, kind in KINDS.items():
            if not graph[name].is_empty():
                graph[name].select(list(kind.columns)).write_parquet(Path(scratch, f"{name}.parquet"))
                statements.append(f"COPY `{name}` FROM '{name}.parquet'")
        outcome = _in_child(Path(scratch, "draft"), [*statements, "CHECKPOINT"])
        if "rows" not in outcome:
            raise StoreError(f"The graph could not be prepared for Cypher: {' '.join(outcome.values())}")
        Path(scratch, "draft").replace(path)


def run(path: Path, request: Request) -> CypherResult:
    try:
        outcome = _in_child(path, [request.text], request)
    except subprocess.TimeoutExpired:
        raise request.too_slow() from None
    if "damaged" in outcome:
        path.unlink(missing_ok=True)
        raise DamagedCopyError(f"The graph could not be opened for Cypher: {outcome['damaged']}")
    if "error" in outcome:
        raise InputError(f"The query failed: {outcome['error']}")
    if len(set(outcome["columns"])) < len(outcome["columns"]):
        raise InputError("The query returns two columns of one name. Rename one with AS.")
    return request.answer(outcome["columns"], outcome["rows"])


def _table(kind: Kind) -> str:
    properties = [f"`{name}` {_TYPES[values]}" for name, values in kind.properties.items()]
    if isinstance(kind, Node):
        return f"CREATE NODE TABLE `{kind.name}` ({', '.join(properties)}, PRIMARY KEY (`{kind.key[0]}`))"
    ends = f"FROM `{kind.start.name}` TO `{kind.end.name}`"
    return f"CREATE REL TABLE `{kind.name}` ({', '.join([ends, *properties])})"


def _in_child(path: Path, statements: list[str], request: Request | None = None) -> dict[str, Any]:
    """Without a request, the statements may write and have no time limit."""
    job = {
        "path": str(path.absolute()),
        "statements": statements,
        "parameters": dict(request.parameters) if request else {},
        "rows": request.max_rows + 1 if request else 0,
        "seconds": request and request.seconds,
    }
    child = subprocess.run(
        [sys.executable, "-P", str(Path(__file__).with_name("ladybug_process.py"))],
        input=json.dumps(job).encode(),
        capture_output=True,
        cwd=None if request else path.parent,
        timeout=request.seconds if request else None,
    )
    if child.returncode:
        return {"error": f"the engine stopped with status {child.returncode}. It may have run out of memory."}
    return json.loads(child.stdout)
