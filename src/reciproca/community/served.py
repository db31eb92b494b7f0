"""A community for a server: readers never wait for a refit, which another process does."""

import logging
import os
import threading
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import methodcaller
from typing import TYPE_CHECKING, Any, Unpack

from reciproca.community import Community
from reciproca.community.bridging import brought_up_to
from reciproca.community.cache import Cache
from reciproca.community.database import View, settled_view
from reciproca.community.directory import Card, locate
from reciproca.community.peers import PeerFilters, SettingValues, checked_length
from reciproca.community.ready_lists import MOST_PEOPLE, ReadyLists
from reciproca.community.sites import Site
from reciproca.community.workers import Report, Worker, unreported
from reciproca.engine.peers.registry import DEFAULT_MODEL
from reciproca.errors import InputError
from reciproca.graph_schema.address import is_server
from reciproca.graph_schema.facts import Facts
from reciproca.graph_schema.store import Head
from reciproca.progress import Progress, silent

if TYPE_CHECKING:
    from reciproca.engine.experts.contract import ExpertModel
    from reciproca.engine.peers.contract import PeerModel

SECONDS_BETWEEN_LOOKS = 1.0
SECONDS_AFTER_A_FAILURE = 30.0

ModelNames = Collection[tuple[str, str | None]]
"""("peers" or "experts", name)"""


class ServedCommunity(Community):
    """After an import, here or elsewhere, the previous models answer until the new ones are ready.

    Live events count at once, and are folded into a refit every `refit_every` seconds.
    """

    ready_since: float
    """When the models in use became ready."""
    _serving: View

    def __init__(
        self,
        db: str | os.PathLike[str] | None = None,
        *,
        create: bool = False,
        refit_every: float = 1800,
        progress: Progress = silent,
    ) -> None:
        super().__init__(db)
        self._store(create=create)
        self._refit_every = refit_every
        self._in_use: set[tuple[str, str | None]] = {("peers", None), ("experts", None)}
        self._catching_up, self._refitting, self._stopping = threading.Lock(), threading.Lock(), threading.Event()
        self._fitter, self._jobs, self._queries = (Worker(self._address) for _ in range(3))
        with Community(self._address, progress=progress) as first:
            while not self._adopt(_prepare(self._in_use, first)):
                pass
        self._tending = threading.Thread(target=self._tend, name="refits", daemon=True)
        self._tending.start()

    def close(self) -> None:
        self._stopping.set()
        for worker in (self._fitter, self._jobs, self._queries):
            worker.close()
        self._tending.join()
        super().close()

    @property
    def is_refitting(self) -> bool:
        return self._refitting.locked()

    def check(self) -> None:
        """Raises a StoreError unless the database answers."""
        self._view()

    def peer_list(self, who: str, k: int, model: str | None = None, **filters: Unpack[PeerFilters]) -> list[Card]:
        """The rows of `recommend`. The usual list is most often ready made."""
        view = self._view()
        ready = _ready_lists(view, self) if model in (None, DEFAULT_MODEL) and not any(filters.values()) else None
        if ready is not None and (rows := ready.of(view, locate(view, who), checked_length(k))) is not None:
            return rows
        return self.recommend(who, k, model, **filters).to_dicts()

    def in_background(self, report: Report, method: str, *arguments: Any, **options: Any) -> Any:
        """Call a method of `Community` in another process, and wait until whatever it changed is being served."""
        result = self._jobs.run(methodcaller(method, *arguments, **options), report)
        self._refresh(report)
        return result

    def aside(self, method: str, *arguments: Any, **options: Any) -> Any:
        """The same for a query, which changes nothing and need not wait for jobs."""
        return self._queries.run(methodcaller(method, *arguments, **options))

    def refit_now(self, report: Report = unreported) -> None:
        self.fold_live_events()
        self._refresh(report)

    def _view(self) -> View:
        head, view = self._store().head(), self._serving
        if (view.head.store_id, view.head.revision) == (head.store_id, head.revision):
            return view
        with self._catching_up:
            self._serving = brought_up_to(self._store(), self._serving, head)
            return self._serving

    def _publish(self) -> None:
        """Left to `_tend`, since the view in use may be an old one."""

    def _record_live(self, events: Facts) -> None:
        if self._view().snapshot.people["name"].has_nulls():  # the old view still has a forgotten person's row
            events = {name: self._screened(name, rows) for name, rows in events.items()}
        if events := {name: rows for name, rows in events.items() if rows.height}:
            super()._record_live(events)

    def _peer_model(self, view: View, name: str | None, settings: SettingValues) -> "PeerModel[Any]":
        model = super()._peer_model(view, name, settings)
        self._in_use.add(("peers", model.name))
        return model

    def _expert_model(self, place: Site, name: str | None, settings: SettingValues) -> "ExpertModel[Any]":
        model = super()._expert_model(place, name, settings)
        self._in_use.add(("experts", model.name))
        return model

    def _tend(self) -> None:
        published = None
        while not self._stopping.wait(SECONDS_BETWEEN_LOOKS):
            try:
                view = self._view() if self._serving.head.store_id == self._store().head().store_id else None
                is_due = time.time() - self.ready_since > self._refit_every and not self.is_refitting
                if is_due and view is not None and view.snapshot is not view.settled:
                    self.fold_live_events()
                self._refresh(unreported)
                if is_server(self._address) and published != (head := self._store().head()):
                    self._fitter.run(Community._publish)
                    published = head
            except Exception:
                if not self._stopping.is_set():
                    logging.getLogger(__name__).exception("The models could not be brought up to date")
                    self._stopping.wait(SECONDS_AFTER_A_FAILURE)

    def _refresh(self, report: Report) -> None:
        """Return once everything that has been imported by now is being served."""
        wanted = self._store().head()

        def is_behind() -> bool:
            return self._serving.head.store_id != wanted.store_id or self._serving.head.settled < wanted.settled

        while is_behind():
            report("Fitting the models", 0, None)
            with self._refitting:
                if is_behind():
                    self._adopt(self._fitter.run(partial(_prepare, set(self._in_use)), report))

    def _adopt(self, head: Head) -> bool:
        """Serve what has been prepared in the cache. False if another import has already displaced it."""
        store = self._store()
        if (view := settled_view(store, head)) is None:
            return False
        view = replace(view, cache=_ReadOnlyCache(store.cache_folder, head))
        _warm(view, set(self._in_use), self)
        view = brought_up_to(store, view, store.head())
        with self._catching_up:
            self._serving, self.ready_since = view, time.time()
        return True


class _ReadOnlyCache(Cache):
    """A view in use may be an old one, and must not put a forgotten person back on the disk."""

    def save(self, name: str, contents: Mapping[str, Any]) -> None:
        pass


class _Pinned(Community):
    def __init__(self, view: View, community: Community) -> None:
        super().__init__(community._address, progress=community._progress)
        self._pinned = view

    def _view(self) -> View:
        return self._pinned


def _ready_lists(view: View, community: Community) -> ReadyLists | None:
    def made() -> ReadyLists:
        settled = replace(view, head=replace(view.head, revision=view.head.settled), snapshot=view.settled)
        return ReadyLists(view, _Pinned(settled, community).recommend_all)

    return view.derived("ready lists", made) if 0 < view.settled.size <= MOST_PEOPLE else None


def _prepare(models: ModelNames, community: Community) -> Head:
    """Put the snapshot and the models in the cache."""
    view = community._view()
    _warm(view, models, community)
    return view.head


def _warm(view: View, models: ModelNames, community: Community) -> None:
    """Ask one of everything, so that no reader is the first."""
    pinned, people = _Pinned(view, community), view.snapshot.people
    questions: list[Callable[[], object]] = [partial(pinned.search_people, "a"), partial(_ready_lists, view, community)]
    for kind, name in models:
        if kind == "peers":
            willing = people.remove("opted_out")["id"].head(1)
            questions += [partial(pinned.recommend, who, model=name) for who in willing]
            questions.append(partial(pinned.recommend_about, "a text", model=name))
        else:
            sites: list[str | None] = [*pinned.site_names()] or [None]
            questions += [partial(pinned.route, "a question", model=name, site=site) for site in sites]
    for ask in questions:
        with suppress(InputError):  # such as a database without answers
            ask()
