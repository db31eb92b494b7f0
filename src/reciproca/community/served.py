"""A community for a server: readers never wait for a refit, which another process does."""

import logging
import os
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from operator import methodcaller
from typing import TYPE_CHECKING, Any, Unpack

from reciproca.community import Community
from reciproca.community.bridging import caught_up
from reciproca.community.cache import Cache
from reciproca.community.database import SettingValues, View, settled_view
from reciproca.community.directory import Card, locate
from reciproca.community.peers import PeerFilters, checked_length
from reciproca.community.ready_lists import MOST_PEOPLE, ReadyLists
from reciproca.community.sites import Site
from reciproca.community.workers import Report, Worker, unreported
from reciproca.engine.peers.registry import DEFAULT_MODEL
from reciproca.errors import InputError, StoreError
from reciproca.graph_schema.address import is_server
from reciproca.graph_schema.store import Head
from reciproca.progress import Progress, silent

if TYPE_CHECKING:
    from reciproca.engine.experts.contract import ExpertModel
    from reciproca.engine.peers.contract import PeerModel

SECONDS_BETWEEN_LOOKS = 1.0
SECONDS_AFTER_A_FAILURE = 30.0
FEW_PEOPLE = 5000  # their lists are made sooner than another process starts

ModelNames = Collection[tuple[str, str | None]]
"""("peers" or "experts", name)"""
DEFAULT_MODELS: ModelNames = (("peers", None), ("experts", None))


class ServedCommunity(Community):
    """After an import, here or elsewhere, the previous models answer until the new ones are ready.

    Live events count at once, and are folded into a refit every `refit_every` seconds.
    """

    ready_since: float
    """When the models in use became ready."""
    _serving: View
    _lacks_lists: bool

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
        self._in_use: set[tuple[str, str | None]] = set(DEFAULT_MODELS)
        self._catching_up, self._refitting, self._stopping = threading.Lock(), threading.Lock(), threading.Event()
        self._fitter, self._jobs, self._queries = (Worker(self._address) for _ in range(3))
        self._request = threading.local()
        while not self._adopt(self._store().head(), DEFAULT_MODELS, progress, is_first=True):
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
        return self._lacks_lists or self._refitting.locked()

    @contextmanager
    def at_one_moment(self) -> Iterator[None]:
        """For this thread, which must only read: look at the store once, however much is asked."""
        self._request.views = []
        try:
            yield
        finally:
            self._request.views = None

    def check(self) -> None:
        """Raises a StoreError unless the database answers."""
        self._view()

    def peer_list(self, who: str, k: int, model: str | None = None, **filters: Unpack[PeerFilters]) -> list[Card]:
        """The rows of `recommend`. The usual list is most often ready made."""

        def afresh() -> list[Card]:
            return self.recommend(who, k, model, **filters).to_dicts()

        if model not in (None, DEFAULT_MODEL) or any(filters.values()):
            return afresh()
        view = self._view()
        return _ready_lists(view).of(view, locate(view, who), checked_length(k), afresh)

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
        if (seen := getattr(self._request, "views", None)) is None:
            return self._newest_view()
        if not seen:
            seen.append(self._newest_view())
        return seen[0]

    def _newest_view(self) -> View:
        head, view = self._store().head(), self._serving
        if (view.head.store_id, view.head.revision) == (head.store_id, head.revision):
            return view
        with self._catching_up:
            self._serving = self._brought_up_to(self._serving, head)
            return self._serving

    def _brought_up_to(self, view: View, head: Head) -> View:
        while head.store_id == view.head.store_id:
            if view.head.revision >= head.revision:
                return view
            if (later := caught_up(self._store(), view, head)) is not None:
                return later
            head = self._store().head()
        raise StoreError("The database has been replaced, and the new one is being prepared.")

    def _publish(self) -> None:
        """Left to `_tend`, since the view in use may be an old one."""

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
                if self._lacks_lists:
                    self._fetch_lists()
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
                    models, self._in_use = (
                        self._in_use,
                        set(DEFAULT_MODELS),
                    )  # others stay while they are asked for
                    self._adopt(self._fitter.run(partial(_prepare, frozenset(models)), report), frozenset(models))

    def _fetch_lists(self) -> None:
        """Until then, each list is made when it is asked for."""
        with self._refitting:
            self._fitter.run(partial(_prepare, ()))
            _ready_lists(self._serving).load(self._serving)
            self._lacks_lists = False

    def _adopt(self, head: Head, models: ModelNames, progress: Progress = silent, *, is_first: bool = False) -> bool:
        """Serve what has been prepared in the cache, or at first whatever has to be fitted for it.

        False if another import has already displaced it.
        """
        store = self._store()
        if (view := settled_view(store, head)) is None:
            return False
        cache = _ServedCache(store.cache_folder, head)
        view, cache.is_writable = replace(view, cache=cache), is_first
        with _Pinned(view, self._address, progress) as pinned:
            has_lists = pinned.warm(models, FEW_PEOPLE)
        cache.is_writable = False
        view = self._brought_up_to(view, store.head())
        self._issued(view)
        with self._catching_up:
            self._serving, self.ready_since = view, time.time()
            self._lacks_lists = not has_lists and 0 < view.settled.size <= MOST_PEOPLE
        return True


class _ServedCache(Cache):
    """A view in use may be an old one, and must not put a forgotten person back on the disk."""

    is_writable = False

    def save(self, name: str, contents: Mapping[str, Any]) -> None:
        if self.is_writable:
            super().save(name, contents)


class _Pinned(Community):
    """Answers from a view as it was at the last import."""

    def __init__(self, view: View, address: str, progress: Progress) -> None:
        super().__init__(address, progress=progress)
        self._pinned = replace(view, head=replace(view.head, revision=view.head.settled), snapshot=view.settled)

    def _view(self) -> View:
        return self._pinned

    def warm(self, models: ModelNames, most_lists: int) -> bool:
        """Ask one of everything, so that no reader is the first. Says whether everyone's list is ready."""
        view, lists = self._pinned, _ready_lists(self._pinned)
        someone = view.snapshot.people["id"].gather((~view.snapshot.people["opted_out"]).arg_true().head(1))
        questions: list[Callable[[], object]] = [partial(self.search_people, "a"), partial(self.without_addresses, "")]
        questions += [partial(self.neighbourhood, who, with_contacts=True) for who in someone]
        for kind, name in models:
            if kind == "peers":
                questions += [partial(self.recommend, who, model=name) for who in someone]
                questions.append(partial(self.recommend_about, "a text", model=name))
            else:
                sites: list[str | None] = [*self.site_names()] or [None]
                questions += [partial(self.route, "a question", model=name, site=site) for site in sites]
        if view.snapshot.size <= most_lists and not lists.load(view):
            questions.append(partial(lists.make, view, self.recommend_all))
        for ask in questions:
            with suppress(InputError):  # such as a database without answers
                ask()
        return lists.load(view)


def _ready_lists(view: View) -> ReadyLists:
    return view.derived("ready lists", ReadyLists)


def _prepare(models: ModelNames, community: Community) -> Head:
    """Put the snapshot, the models and everyone's lists in the cache."""
    view = community._view()
    _Pinned(view, community._address, community._progress).warm(models, MOST_PEOPLE)
    community.close()  # the server is about to hold these models beside its old ones
    return view.head
