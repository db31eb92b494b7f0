"""One Q&A site of a database: its users, its stored questions, and the models fitted on its history."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import polars as pl

from reciproca.community.cache import Cache
from reciproca.community.database import SettingValues, View
from reciproca.community.lookup import exact_matches, find_person
from reciproca.engine.snapshot import POST_TABLES, Snapshot
from reciproca.errors import InputError, NotFoundError
from reciproca.graph_schema.facts import DEFAULT_SITE
from reciproca.loaders.posts import user_reference
from reciproca.progress import Progress

if TYPE_CHECKING:
    from reciproca.engine.experts.contract import ExpertModel


@dataclass(frozen=True)
class Site:
    view: View
    name: str
    is_alone: bool

    @classmethod
    def of(cls, view: View, name: str | None) -> "Site":
        """With one site or none, `name` is optional."""
        names = site_names(view)
        if name is None and len(names) > 1:
            raise InputError(f"The database holds several Q&A sites: {', '.join(names)}. Name one with --site.")
        if name is not None and names and name not in names:
            raise NotFoundError(f"No Q&A site is called {name!r}. The sites: {', '.join(names)}.")
        return cls(view, name or next(iter(names), DEFAULT_SITE), len(names) <= 1)

    def own(self, snapshot: Snapshot) -> Snapshot:
        return snapshot if self.is_alone else snapshot.on_site(self.name)

    def snapshots(self) -> tuple[Snapshot, Snapshot]:
        """The site at the last import, and now. Without live events, they are one object."""
        settled = self.own(self.view.settled)
        return settled, settled if self.view.snapshot is self.view.settled else self.own(self.view.snapshot)

    def model(self, name: str | None, settings: SettingValues, progress: Progress) -> "ExpertModel[Any]":
        """Fitted at the last import, with the live events since then laid over it."""
        from reciproca.community.embeddings import kept_embeddings
        from reciproca.engine.experts import expert_model

        kind, view = expert_model(name), self.view
        chosen = kind.parse_settings(settings)
        with kept_embeddings(view.cache):
            fitted = (view if self.is_alone else view.derived(f"site {self.name}", self._own_view)).fitted(
                kind, chosen, progress
            )
        if view.snapshot is view.settled:
            return fitted
        live = view.derived(
            f"live {self.name} {kind.name} {chosen}", lambda: _Live(view.head.settled, view.settled, fitted)
        )
        with live.lock:
            if live.revision < view.head.revision:
                if any(view.snapshot.tables[table] is not live.seen.tables[table] for table in POST_TABLES):
                    live.model = live.model.caught_up(self.own(view.snapshot))
                live.revision, live.seen = view.head.revision, view.snapshot
            return live.model

    def references(self, users: pl.Series) -> pl.Series:
        """How facts name these users of the site."""
        return users.to_frame("user").select(user_reference(pl.col("user"), self.name)).to_series()

    def people(self, references: pl.Series) -> pl.Series:
        """Their rows in the snapshot, or null for anyone who is not known."""
        if references.null_count() == references.len():
            return references.cast(pl.Int32)
        snapshot = self.view.snapshot
        users = self.view.derived(f"users {self.name}", self._users)
        places = users["alias"].search_sorted(references.fill_null("")).clip(upper_bound=users.height - 1)
        rows = pl.select(pl.when(users["alias"].gather(places) == references).then(users["person"].gather(places)))
        found = rows.to_series()
        # Where the site has no users of its own, a number is an id from another table.
        others = references.filter(found.is_null()).drop_nulls().unique()
        others = others.filter(~others.str.starts_with(f"{self.name}:")) if users.height > 1 else others
        matches = {text: exact_matches(snapshot, text.removeprefix(f"{self.name}:")) for text in others}
        named = {text: rows[0] for text, rows in matches.items() if len(rows) == 1}
        return (
            found.fill_null(references.replace_strict(named, default=None, return_dtype=pl.Int32)) if named else found
        )

    def person(self, who: str | int) -> int:
        """The row of a user of the site, or else of whoever has this name, id or ORCID."""
        row = self.people(self.references(pl.Series([str(who).strip()]))).item()
        return find_person(self.view.snapshot, who) if row is None else row

    def user_ids(self) -> pl.Series:
        """By person: the site's own id for them, or else ours."""

        def own_ids() -> pl.Series:
            users = self._users().drop_nulls().unique("person", keep="first")
            return self.view.settled.people["id"].clone().scatter(users["person"], self.bare(users["alias"]))

        return self.view.derived(f"user ids {self.name}", own_ids)

    def bare(self, ids: pl.Series) -> pl.Series:
        return ids.str.strip_prefix(f"{self.name}:")

    def stored(self, table: str, ids: pl.Series) -> pl.DataFrame:
        """The stored questions or answers that have these ids of the site's, with their `row`."""
        posts = self.view.snapshot.tables[table]
        wanted = pl.col("id").is_in(pl.lit(f"{self.name}:" + ids).implode())
        found = posts.lazy().with_row_index("row").filter(wanted)
        bare = pl.col("id").str.strip_prefix(f"{self.name}:")
        return found.with_columns(bare, pl.col("row").cast(pl.Int32)).collect(engine="in-memory")

    def _users(self) -> pl.DataFrame:
        """alias, person: sorted, and never empty."""
        users = self.view.settled.aliases.filter(pl.col("alias").str.starts_with(f"{self.name}:"))
        return pl.concat([pl.DataFrame({"alias": [""]}), users.sort("alias")], how="diagonal")

    def _own_view(self) -> View:
        own = self.own(self.view.settled)
        return replace(
            self.view, snapshot=own, settled=own, cache=_SiteCache(self.view.cache, self.name), _derived={}, _locks={}
        )


@dataclass
class _Live:
    revision: int
    seen: Snapshot
    model: "ExpertModel[Any]"
    lock: threading.Lock = field(default_factory=threading.Lock)


class _SiteCache(Cache):
    """A view's cache, with one site's models under names of their own."""

    def __init__(self, cache: Cache, site: str) -> None:
        self._cache, self._suffix = cache, site.encode().hex()

    def load(self, name: str) -> dict[str, Any] | None:
        return self._cache.load(f"{name}-{self._suffix}")

    def save(self, name: str, contents: Mapping[str, Any]) -> None:
        self._cache.save(f"{name}-{self._suffix}", contents)


def site_names(view: View) -> list[str]:
    settled = view.derived("sites", lambda: _sites_in(view.settled))
    return sorted(settled if view.snapshot is view.settled else settled | _sites_in(view.snapshot, view.settled))


def _sites_in(snapshot: Snapshot, after: Snapshot | None = None) -> set[str]:
    posts = (snapshot.tables[name][len(after.tables[name]) if after else 0 :] for name in ("questions", "answers"))
    return {site for rows in posts for site in rows["site"].unique()}
