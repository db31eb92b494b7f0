"""Runs statements on LadybugDB, in a process of its own, since a query can crash it or ignore its time limit.

A job comes as JSON on standard input, and the last statement's rows leave as JSON on standard output.
"""

import faulthandler
import json
import os
import sys
from contextlib import suppress
from decimal import Decimal
from itertools import chain, islice
from typing import Any

BUFFER_BYTES = 2**31
LARGEST_DATABASE_BYTES = 2**36
OTHER_MEMORY_BYTES = 2**32
MOST_THREADS = 8


def main() -> None:
    job = json.load(sys.stdin)
    if job["seconds"]:
        faulthandler.dump_traceback_later(job["seconds"] + 5, exit=True)  # in case nobody is left to stop it
        _limit_memory()
    import ladybug

    try:
        database = ladybug.Database(
            job["path"],
            read_only=job["seconds"] is not None,
            buffer_pool_size=BUFFER_BYTES,
            max_db_size=LARGEST_DATABASE_BYTES,
            max_num_threads=min(os.cpu_count() or 1, MOST_THREADS),
        )
    except (RuntimeError, MemoryError, ValueError, IndexError) as error:
        return json.dump({"damaged": str(error)}, sys.stdout)
    with database, ladybug.Connection(database) as connection:
        try:
            for text in job["statements"]:
                # Prepared, since given plain text the library splices some parameters into it.
                result: Any = connection.execute(
                    ladybug.PreparedStatement(connection, text, job["parameters"]), job["parameters"]
                )
            rows = [_plain(row) for row in islice(result, job["rows"])]
            outcome = {"columns": result.get_column_names(), "rows": rows}
        except (RuntimeError, MemoryError, ValueError, OverflowError) as error:
            outcome = {"error": str(error)}
    return json.dump(outcome, sys.stdout)


def _limit_memory() -> None:
    """Lists and strings are built outside the buffer pool, where nothing else bounds them."""
    with suppress(ImportError, ValueError, OSError):  # not every system has such a limit
        import resource

        most = LARGEST_DATABASE_BYTES + OTHER_MEMORY_BYTES
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    if not isinstance(value, dict):
        return value if isinstance(value, str | int | float | None) else str(value)
    if "_NODES" in value and "_RELS" in value:
        nodes, links = value["_NODES"], value["_RELS"]
        whole_path = len(nodes) > len(links)  # else it is a relationship of variable length
        return _plain([nodes[0], *chain(*zip(links, nodes[1:], strict=True))] if whole_path else links)
    if "_LABEL" in value:
        properties = {key: item for key, item in sorted(value.items()) if item is not None and key[0] != "_"}
        return {"_type" if "_SRC" in value else "_label": value["_LABEL"]} | properties
    return {str(key): _plain(item) for key, item in value.items()}


if __name__ == "__main__":
    main()
