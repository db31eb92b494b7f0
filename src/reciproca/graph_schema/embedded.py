"""The embedded store: one SQLite file in write-ahead mode, in a folder with its caches."""

import sqlite3
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from reciproca.errors import StoreError
from reciproca.graph_schema.facts import FLAG, FORMAT_VERSION, INTEGER, SECONDS, TABLES, TEXT, Table
from reciproca.graph_schema.store import Change, Head, Store, no_database, require_known_format

FILE_NAME = "graph.sqlite"
WRITER_PATIENCE_SECONDS = 600
ROWS_PER_CHUNK = 100_000

_SQL_TYPES: dict[pl.DataType, str] = {TEXT: "TEXT", INTEGER: "INTEGER", SECONDS: "REAL", FLAG: "INTEGER"}


class EmbeddedStore(Store):
    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self._folder = folder
        self._idle: list[sqlite3.Connection] = []
        self.cache_folder = folder / "reciproca-cache"  # it is emptied at will, so no user must have one
        if not (create or (folder / FILE_NAME).is_file()):
            raise no_database(folder)
        with self._connection() as connection:
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            require_known_format(version, str(folder))
            if version == 0:
                if not create:
                    raise no_database(folder)
                _create_tables(connection)
            self._id: str = connection.execute("SELECT id FROM store").fetchone()[0]

    def head(self) -> Head:
        with self._connection() as connection:
            revision, settled = connection.execute(
                "SELECT (SELECT max(revision) FROM batches), (SELECT max(revision) FROM batches WHERE live = 0)"
            ).fetchone()
        return Head(self._id, revision or 0, settled or 0)

    def scan(self, table: Table, after: int, through: int) -> Iterator[pl.DataFrame]:
        query = (
            f"SELECT {_quoted(table.stored_columns)} FROM {table.name}"
            " WHERE revision > ? AND revision <= ? ORDER BY revision, ordinal"
        )
        as_read = {name: INTEGER if kind == FLAG else kind for name, kind in table.stored_columns.items()}
        with self._connection() as connection:
            cursor = connection.execute(query, (after, through))
            while rows := cursor.fetchmany(ROWS_PER_CHUNK):
                yield pl.DataFrame(rows, schema=as_read, orient="row").cast(pl.Schema(table.stored_columns))

    def commit(self, changes: Iterable[Change], *, live: bool = False, copy_of: Head | None = None) -> None:
        with self._connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            revision = self.head().revision + 1
            written = erased = 0
            for change in changes:
                if change.added is not None:
                    rows = change.addressed(revision, written)
                    marks = ", ".join("?" * rows.width)
                    insert = f"INSERT INTO {change.table.name} ({_quoted(rows.columns)}) VALUES ({marks})"
                    connection.executemany(insert, rows.iter_rows())
                    written += rows.height
                if change.removed is not None:
                    delete = f"DELETE FROM {change.table.name} WHERE revision = ? AND ordinal = ?"
                    connection.executemany(delete, change.removed.iter_rows())
                    erased += change.removed.height
            if written or erased:
                batches = {copy_of.revision: True, copy_of.settled: False} if copy_of else {revision: live}
                connection.executemany(
                    "INSERT INTO batches VALUES (?, ?, ?)", [(*batch, time.time()) for batch in batches.items()]
                )
                connection.execute("COMMIT")
            if erased:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # the log still holds erased rows

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """A connection that no other thread is using. Whatever it has not committed is undone."""
        try:
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._connect()
            try:
                yield connection
            finally:
                connection.rollback()
                self._idle.append(connection)
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"The database at {self._folder} cannot be used: {error}.") from error

    def _connect(self) -> sqlite3.Connection:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds private contacts
        connection = sqlite3.connect(
            self._folder / FILE_NAME, WRITER_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
        return connection


def _quoted(columns: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


def _create_tables(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("BEGIN IMMEDIATE")
    if connection.execute("PRAGMA user_version").fetchone()[0] == 0:  # another process may have won
        connection.execute("CREATE TABLE store (id TEXT)")
        connection.execute("INSERT INTO store VALUES (?)", (uuid.uuid4().hex,))
        connection.execute("CREATE TABLE batches (revision INTEGER PRIMARY KEY, live INTEGER, time REAL)")
        connection.execute("CREATE INDEX settled_batches ON batches (live, revision)")
        for table in TABLES.values():
            columns = ", ".join(f'"{name}" {_SQL_TYPES[kind]}' for name, kind in table.stored_columns.items())
            connection.execute(f"CREATE TABLE {table.name} ({columns}, UNIQUE (revision, ordinal))")
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    connection.execute("COMMIT")
