"""An open database: its store, its current snapshot, and the models fitted on it."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self, TypeVar

import polars as pl

from reciproca.community.cache import Cache
from reciproca.engine.model import Model
from reciproca.engine.snapshot import Snapshot
from reciproca.errors import StoreError
from reciproca.graph_schema.address import is_server, open_store
from reciproca.graph_schema.facts import TABLES, Facts
from reciproca.graph_schema.store import Change, Head, Store
from reciproca.progress import Progress, silent

if TYPE_CHECKING:
    from reciproca.loaders.identity.tombstones import Tombstones

DEFAULT_ADDRESS = "reciproca-db"
LIVE_SOURCE = "live"

SettingValues = Mapping[str, object] | None
Fitted = TypeVar("Fitted", bound=Model[Any])
Derived = TypeVar("Derived")


@dataclass(frozen=True)
class View:
    """The database at one revision. Work on a view is not disturbed by later writes."""

    head: Head
    snapshot: Snapshot
    settled: Snapshot
    """Without the live events since the last import. Models are fitted on this."""
    cache: Cache
    _derived: dict[str, Any] = field(default_factory=dict)
    _locks: dict[str, threading.Lock] = field(default_factory=dict)
    _current: dict[str, Any] = field(default_factory=dict, init=False)  # so `replace` gives a later view an empty one

    def derived(self, name: str, make: Callable[[], Derived]) -> Derived:
        """Something made from `settled`: once, however many threads ask, and kept until the next import."""
        return self._once(self._derived, name, make)

    def current(self, name: str, make: Callable[[], Derived]) -> Derived:
        """Something made from `snapshot`: once, however many threads ask, and kept until the next live event."""
        return self._once(self._current, f"current {name}", make)

    def _once(self, made: dict[str, Any], name: str, make: Callable[[], Derived]) -> Derived:
        if name not in made:
            with self._locks.setdefault(name, threading.Lock()):
                if name not in made:
                    made[name] = make()
        return made[name]

    def fitted(self, model: type[Fitted], settings: Any, progress: Progress) -> Fitted:
        """The model, from memory, from the cache, or fitted now."""
        name = f"{model.name}-{hashlib.sha256(repr(model.fit_settings(settings)).encode()).hexdigest()[:16]}"

        def learned() -> dict[str, Any]:
            state = self.cache.load(name)
            if state is None:
                state = model.learn(self.settled, settings, progress)
                if state:
                    self.cache.save(name, state)
            return state

        return self.derived(
            f"{model.name}-{settings}", lambda: model(self.settled, settings, self.derived(name, learned))
        )


class Database:
    def __init__(self, db: str | os.PathLike[str] | None = None, *, progress: Progress = silent) -> None:
        """`db` is a folder or a Neo4j address; by default `RECIPROCA_DB`, or else `./reciproca-db`."""
        self._address = os.fspath(db or os.environ.get("RECIPROCA_DB") or DEFAULT_ADDRESS)
        self._progress = progress
        self._lock = threading.RLock()
        # SQLite makes rival writers sleep and retry, which is slower than a queue. Neo4j has its own.
        self._writers = nullcontext() if is_server(self._address) else threading.Lock()
        self._opened: Store | None = None
        self._latest: View | None = None
        self._published: View | None = None
        self._tombstones: tuple[Head, Tombstones] | None = None

    def close(self) -> None:
        with self._lock:
            if self._opened is not None:
                self._opened.close()
            self._opened = self._latest = self._published = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _store(self, *, create: bool = False) -> Store:
        with self._lock:
            if self._opened is None:
                self._opened = open_store(self._address, create=create)
            return self._opened

    def _settle(self) -> None:
        """Call after every batch that is not a live event, so that the next command starts at once."""
        self._view()
        self._publish()

    def _record_live(self, events: Facts | Callable[[], Facts], source: str = LIVE_SOURCE) -> None:
        """Store events between known people. They count at once, and no model is refitted.

        A function is called while other writers wait, in every process, so what it checks still holds when its
        events are stored.
        """

        def changes() -> Iterator[Change]:
            for name, given in (events() if callable(events) else events).items():
                if not (rows := self._screened(name, given)).is_empty():
                    yield Change(TABLES[name], TABLES[name].encode(rows.with_columns(source=pl.lit(source))))

        with self._writers:
            self._store().commit(changes(), live=True)
        with suppress(StoreError):  # the events are safe, and the next publication will show them
            self._publish()

    def _screened(self, table: str, rows: pl.DataFrame) -> pl.DataFrame:
        """Without what concerns a forgotten person, even one who was forgotten while this write waited."""
        from reciproca.loaders.identity.decisions import stored_decisions
        from reciproca.loaders.identity.tombstones import Tombstones

        head, known = self._store().head(), self._tombstones
        if known is None or not known[0].settled_with(head):
            self._tombstones = known = head, Tombstones(stored_decisions(self._store()))
        return known[1].screened(table, rows)

    def _publish(self) -> None:
        """Bring the graph that a server's other clients see up to date with the record."""
        if is_server(self._address):
            from reciproca.community.publishing import publish

            self._published = publish(self._store(), self._view, self._published, self._progress)

    def _view(self) -> View:
        """The database as it is now, whoever wrote to it last."""
        store = self._store()
        with self._lock:
            while True:
                head = store.head()
                if self._latest is None or not self._latest.head.settled_with(head):
                    self._latest = settled_view(store, head)
                if self._latest is not None and self._latest.head.revision < head.revision:
                    from reciproca.community.bridging import caught_up

                    self._latest = caught_up(store, self._latest, head)
                if self._latest is not None:
                    return self._latest


def settled_view(store: Store, head: Head) -> View | None:
    """The view at the last import, or None if another import has just overtaken it."""
    cache = Cache(store.cache_folder, head)
    if tables := cache.load("snapshot"):
        snapshot = Snapshot(**tables)
    elif not store.head().settled_with(head):
        return None
    else:
        from reciproca.loaders.resolve import resolve

        now, facts = store.read()
        if now.settled != head.settled:
            return None
        snapshot = resolve({name: rows.filter(rows["revision"] <= head.settled) for name, rows in facts.items()})
        cache.save("snapshot", snapshot.tables)
    return View(replace(head, revision=head.settled), snapshot, snapshot, cache)
