"""The embedded store: one SQLite file in write-ahead mode, in a folder with its caches."""

import sqlite3
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain
from operator import itemgetter
from pathlib import Path

import polars as pl

from reciproca.errors import StoreError
from reciproca.graph_schema.facts import FLAG, FORMAT_VERSION, INTEGER, SECONDS, TABLES, TEXT, Table
from reciproca.graph_schema.scratch import file_lock
from reciproca.graph_schema.store import Change, Head, Store, no_database, require_known_format

FILE_NAME = "graph.sqlite"
WRITER_PATIENCE_SECONDS = 600
ROWS_PER_CHUNK = 20_000
ROWS_PER_INSERT = 500  # a third quicker than one at a time
IDLE_LOG_BYTES = 2**26

_SQL_TYPES: dict[pl.DataType, str] = {TEXT: "TEXT", INTEGER: "INTEGER", SECONDS: "REAL", FLAG: "INTEGER"}


class EmbeddedStore(Store):
    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self._folder = folder
        self._idle: list[sqlite3.Connection] = []
        self.cache_folder = folder / "reciproca-cache"  # it is emptied at will, so no user must have one
        if not (create or (folder / FILE_NAME).is_file()):
            raise no_database(folder)
        try:
            self._id = self._open(create)
        except BaseException:
            self.close()
            raise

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
        with self._connection() as connection, closing(connection.execute(query, (after, through))) as cursor:
            while rows := cursor.fetchmany(ROWS_PER_CHUNK):
                columns = {name: list(map(itemgetter(place), rows)) for place, name in enumerate(as_read)}
                yield pl.DataFrame(columns, schema=as_read).cast(pl.Schema(table.stored_columns))

    def commit(self, changes: Iterable[Change], *, live: bool = False, copy_of: Head | None = None) -> None:
        with self._connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            require_known_format(_format(connection), str(self._folder))  # it may have been upgraded since
            revision = self.head().revision + 1
            written = erased = 0
            for change in changes:
                if change.added is not None:
                    _insert(connection, change.table, change.addressed(revision, written))
                    written += change.added.height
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
                with suppress(sqlite3.OperationalError):  # the batch is safe, even if the disk is now full
                    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # the log still holds erased rows

    @contextmanager
    def own_turn(self) -> Iterator[None]:
        with ExitStack() as stack:
            try:
                stack.enter_context(file_lock(self._folder / "turns.lock", WRITER_PATIENCE_SECONDS))
            except OSError as error:
                raise StoreError(f"The database is read-only, or busy with another job. {error}.") from error
            yield

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _open(self, create: bool) -> str:
        """Returns the store's id."""
        for version in _formats_on_disk(self._folder / FILE_NAME):
            require_known_format(version, str(self._folder))
        with self._connection() as connection:
            if _format(connection) == 0:
                if not create:
                    raise no_database(self._folder)
                with self.own_turn():  # of two that turn on the log at once, SQLite would fail one without waiting
                    _create_tables(connection)
            require_known_format(_format(connection), str(self._folder))
            return connection.execute("SELECT id FROM store").fetchone()[0]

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
            may_be_full = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR"))
            fix = " Check that its disk has room, then run the same command again." if may_be_full else ""
            raise StoreError(f"The database at {self._folder} cannot be used: {error}.{fix}") from error

    def _connect(self) -> sqlite3.Connection:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds private contacts
        if not (file := self._folder / FILE_NAME).exists():
            file.touch(0o600)  # SQLite gives its log the same mode
        connection = sqlite3.connect(file, WRITER_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            for setting in ("synchronous = FULL", "secure_delete = ON", f"journal_size_limit = {IDLE_LOG_BYTES}"):
                connection.execute(f"PRAGMA {setting}")
        except BaseException:
            connection.close()
            raise
        return connection


def _format(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]


def _formats_on_disk(file: Path) -> Iterator[int]:
    """That of the file, then that of its log. An ordinary connection would create a log, or fold one into the file."""
    for without_log in (1, 0) if Path(f"{file}-wal").exists() else (1,):
        address = f"{file.absolute().as_uri()}?mode=ro&immutable={without_log}"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as connection:
            yield _format(connection)


def _insert(connection: sqlite3.Connection, table: Table, rows: pl.DataFrame) -> None:
    marks = f"({', '.join('?' * rows.width)})"
    for part in rows.iter_slices(ROWS_PER_INSERT):
        insert = f"INSERT INTO {table.name} ({_quoted(rows.columns)}) VALUES {', '.join([marks] * part.height)}"
        connection.execute(insert, list(chain.from_iterable(part.rows())))


def _quoted(columns: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


def _create_tables(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("BEGIN IMMEDIATE")
    if _format(connection) == 0:  # another process may have won
        connection.execute("CREATE TABLE store (id TEXT)")
        connection.execute("INSERT INTO store VALUES (?)", (uuid.uuid4().hex,))
        connection.execute("CREATE TABLE batches (revision INTEGER PRIMARY KEY, live INTEGER, time REAL)")
        connection.execute("CREATE INDEX settled_batches ON batches (live, revision)")
        for table in TABLES.values():
            columns = ", ".join(f'"{name}" {_SQL_TYPES[kind]}' for name, kind in table.stored_columns.items())
            connection.execute(f"CREATE TABLE {table.name} ({columns}, UNIQUE (revision, ordinal))")
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    connection.execute("COMMIT")
