"""Cypher without a server, on a disposable LadybugDB copy of the public graph.

The file format may change and only one process may write, so a copy is built aside, renamed into place,
and never changed. Ladybug does not notice most damage, so a copy's name ends in its checksum.
"""

import json
import subprocess
import sys
import zlib
from functools import lru_cache, partial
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


def build(graph: Graph, scratch: Path, stem: str) -> Path:
    """Returns the copy, in the empty folder `scratch`."""
    statements = [_table(kind) for kind in KINDS.values()]
    for name, kind in KINDS.items():
        if not (rows := graph[name]).is_empty():
            rows.select(list(kind.columns)).write_parquet(scratch / f"{name}.parquet")
            statements.append(f"COPY `{name}` FROM '{name}.parquet'")
    outcome = _in_child(draft := scratch / "draft", [*statements, "CHECKPOINT"])
    if "rows" not in outcome:
        # What comes before the cause speaks of commits and restarts, which mean nothing for a draft.
        raise StoreError(" ".join(outcome.values()).partition("\n")[0].rpartition("Error: ")[2].strip())
    return draft.rename(scratch / f"{stem}-{_checksum(draft)}.lbug")


def is_intact(path: Path) -> bool:
    try:
        status = path.stat()
        return path.name.endswith(f"-{_checksum(path, status.st_ino, status.st_ctime_ns)}.lbug")
    except OSError:
        return False


@lru_cache(maxsize=4)
def _checksum(path: Path, *version: int) -> str:
    """A server reads the file again only when its `version` changes."""
    total = 0
    with path.open("rb") as file:
        for block in iter(partial(file.read, 2**20), b""):
            total = zlib.crc32(block, total)
    return f"{total:08x}"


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
