"""Work that reads the database and then writes what follows from it must not overlap with more of its kind."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, cast

from reciproca.errors import StoreError
from reciproca.graph_schema.address import is_server
from reciproca.graph_schema.embedded import WRITER_PATIENCE_SECONDS
from reciproca.graph_schema.store import Store

if TYPE_CHECKING:
    from reciproca.graph_schema.neo4j.store import Neo4jStore


def own_turn(address: str, store: Store) -> AbstractContextManager[None]:
    """Keeps out other threads and processes that ask for a turn. A turn dies with its process."""
    return cast("Neo4jStore", store).link.locked() if is_server(address) else _locked(Path(address).expanduser())


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """An empty SQLite file is a lock that works on every system."""
    with ExitStack() as stack:
        try:
            lock = stack.enter_context(closing(sqlite3.connect(folder / "turns.lock", WRITER_PATIENCE_SECONDS)))
            lock.execute("BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            raise StoreError(f"The database at {folder} is read-only, or busy with another job: {error}.") from error
        yield
