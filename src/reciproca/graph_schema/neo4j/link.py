"""The connection to a server: transactions, the writers' lock, and failures put in plain words."""

import logging
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from reciproca.errors import InputError, StoreError

Statement = tuple[str, Mapping[str, Any]]

CONNECT_SECONDS = 15
_SCHEMES = [scheme + security for scheme in ("neo4j", "bolt") for security in ("", "+s", "+ssc")]

# The driver logs each failure before it raises it, which would print a second message.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Link:
    def __init__(self, address: str, login: tuple[str, str] | None = None) -> None:
        uri, self._database = _parsed(address)
        self.address = address
        self._login = login or (os.environ.get("NEO4J_USERNAME") or "neo4j", os.environ.get("NEO4J_PASSWORD", ""))
        self._reached = False
        self._mine = threading.local()
        self._driver = neo4j.GraphDatabase.driver(
            uri,
            auth=self._login,
            connection_timeout=CONNECT_SECONDS,
            liveness_check_timeout=1,  # so that a restart of the server goes unnoticed
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )

    def close(self) -> None:
        self._driver.close()

    @contextmanager
    def transaction(self, *, seconds: float | None = None, **options: Any) -> Iterator[neo4j.Transaction]:
        """Whatever is not committed is undone. `options` are those of the driver's sessions."""
        with self._session(**options) as session:
            yield session.begin_transaction(timeout=seconds)

    def read(self, query: str, **parameters: Any) -> Iterator[neo4j.Record]:
        with self._session() as session:
            yield from session.run(query, parameters)

    def write(self, *statements: Statement) -> list[list[Any]]:
        """Run the statements as one transaction. Returns the first column of each one's result."""
        with self.transaction() as transaction:
            results = [transaction.run(query, dict(parameters)).value() for query, parameters in statements]
            if lock := getattr(self._mine, "lock", None):
                lock.run("RETURN 1").consume()  # fails if the lock has been lost
            transaction.commit()
        return results

    def write_until_done(self, *statements: Statement) -> None:
        """Repeat a transaction of bounded size until none of its statements returns a count above 0."""
        while any(map(any, self.write(*statements))):
            pass

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writers waiting. The lock is an open transaction, so it dies with its process."""
        if getattr(self._mine, "lock", None):
            yield
            return
        with self.transaction() as lock:
            lock.run("MERGE (lock:ReciprocaLock {name: 'writers'}) SET lock.held = true").consume()
            self._mine.lock = lock
            try:
                yield
            finally:
                self._mine.lock = None

    def ensure_indexes(self, definitions: Mapping[str, tuple[str, str]]) -> None:
        """Create those that are missing. Each name maps to INDEX or CONSTRAINT, and to its FOR clause."""
        present = {name for (name,) in self.read("SHOW INDEXES YIELD name")}
        missing = [
            (f"CREATE {kind} {name} IF NOT EXISTS {clause}", dict[str, Any]())
            for name, (kind, clause) in definitions.items()
            if name not in present
        ]
        for attempts_left in reversed(range(5 if missing else 0)):
            try:
                self.write(*missing)
                return
            except StoreError as error:  # two first imports can collide here
                if not (attempts_left and isinstance(error.__cause__, Neo4jError)):
                    raise

    @contextmanager
    def _session(self, **options: Any) -> Iterator[neo4j.Session]:
        bookmarks = self._driver.execute_query_bookmark_manager
        session = self._driver.session(database=self._database, bookmark_manager=bookmarks, **options)
        try:
            yield session
            self._reached = True
        except (DriverError, Neo4jError) as error:
            raise StoreError(f"Neo4j at {self.address} {self._what_happened(error)}") from error
        finally:
            with suppress(DriverError, Neo4jError, OSError):  # it must not hide the first failure
                session.close()

    def _what_happened(self, error: DriverError | Neo4jError) -> str:
        if isinstance(error, AuthError):
            cause = f"refused the password of user {self._login[0]!r}" if self._login[1] else "needs a password"
            return f"{cause}. Set NEO4J_USERNAME and NEO4J_PASSWORD."
        if isinstance(error, Neo4jError):
            return f"reported an error: {error.message}"
        if self._reached:
            return "stopped answering. Nothing is left half-done: once it is back, run the same command again."
        return "cannot be reached. Check that it is running, and that the address names its Bolt port (usually 7687)."


def _parsed(address: str) -> tuple[str, str | None]:
    """The server's URI and the name of the database. An address that is refused is never repeated."""
    if "@" in address:
        raise InputError("Take the login out of the address, and set NEO4J_USERNAME and NEO4J_PASSWORD instead.")
    with suppress(ValueError):
        parts = urlsplit(address)
        if parts.scheme in _SCHEMES and parts.hostname and parts.port != 0 and not (parts.query or parts.fragment):
            return f"{parts.scheme}://{parts.netloc}", parts.path.strip("/") or None
    raise InputError("A server's address looks like neo4j://HOST:7687 or bolt://HOST:7687, then optionally /DATABASE.")
