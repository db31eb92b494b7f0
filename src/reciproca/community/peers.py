"""Peer recommendations."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import numpy as np
import polars as pl

from reciproca.community.batches import Batches, Target, cluster_at, in_batches, reader_for, sorted_by
from reciproca.community.database import Database, SettingValues, View
from reciproca.community.lookup import find_person
from reciproca.errors import InputError

if TYPE_CHECKING:
    from reciproca.engine.eligibility import Rules
    from reciproca.engine.peers.contract import PeerModel
    from reciproca.engine.peers.rules import Filters

LONGEST_LIST = 1000
LONGEST_TEXT = 100_000


class PeerFilters(TypedDict, total=False):
    """Keywords that narrow who may be suggested."""

    other_institutions: bool
    """Nobody who works where the person does."""
    institution: str | None
    """Only people at an institution whose name has these words."""
    active_since: str | int | datetime.date | None
    """Only people with a paper, or who wrote to someone, since this date or year."""
    topic: str | None
    """Only people who have these words in one paper, or in their stated interests."""
    members_only: bool


@dataclass(frozen=True)
class Explanation:
    """How one person stands with another."""

    researcher: str
    peer: str
    verdict: str
    """In words: where they are on the list, or why they are not on it."""
    rank: int | None = None
    score: float | None = None
    suits_you: float | None = None
    suits_them: float | None = None
    reasons: tuple[str, ...] = ()
    signals: Mapping[str, float] | None = None
    """How far each group of signals moved the logarithm of the score."""


class Peers(Database):
    def recommend(
        self,
        who: str | int,
        k: int = 10,
        model: str | None = None,
        settings: SettingValues = None,
        **filters: Unpack[PeerFilters],
    ) -> pl.DataFrame:
        """Peers for one person, named by name, id or ORCID.

        The columns are researcher_id, researcher, rank, peer_id, peer and score. The default model adds
        suits_you, suits_them and reasons.
        """
        view = self._view()
        people = np.array([_asker(view, who)])
        rules = current_rules(view, filters)
        return _named(view, self._peer_model(view, model, settings).suggest(people, checked_length(k), rules))

    def recommend_all(
        self,
        k: int = 10,
        model: str | None = None,
        settings: SettingValues = None,
        *,
        spread: bool = False,
        for_members: bool = False,
        scheduler: str | None = None,
        **filters: Unpack[PeerFilters],
    ) -> pl.DataFrame:
        """Peers for everyone who has not opted out. With `spread`, nobody is on too many lists.

        `scheduler` is the address of a Dask scheduler, whose workers then do the scoring.
        """
        held: list[pl.DataFrame] = []
        self.write_recommendations(
            held.extend, k, model, settings, spread=spread, for_members=for_members, scheduler=scheduler, **filters
        )
        return pl.concat(held)

    def write_recommendations(
        self,
        target: Target,
        k: int = 10,
        model: str | None = None,
        settings: SettingValues = None,
        *,
        overwrite: bool = False,
        spread: bool = False,
        for_members: bool = False,
        scheduler: str | None = None,
        **filters: Unpack[PeerFilters],
    ) -> int:
        """The rows of `recommend_all`, to a Parquet file or to a function that reads batches. Returns their number."""
        from reciproca.engine.crew import Crew
        from reciproca.engine.peers.batches import suggestions
        from reciproca.engine.peers.spread import spread_lists

        view, heights = self._view(), []
        served = ~pl.col("opted_out") & (pl.col("member").fill_null(False) | (not for_members))
        people = view.snapshot.people.select(served).to_series().arg_true().to_numpy()
        k, rules = checked_length(k), current_rules(view, filters)

        def counted(rows: pl.DataFrame) -> pl.DataFrame:
            heights.append(rows.height)
            return _named(view, rows)

        with reader_for(target, overwrite) as read, cluster_at(scheduler) as cluster:
            crew = Crew(self._peer_model(view, model, settings), rules, self._progress)
            crew = cluster.relieving(crew, view.settled, view.snapshot) if cluster else crew
            if spread:
                parts: Batches = sorted_by("person", spread_lists(crew, people, k), rows_each=k)
            else:
                parts = suggestions(crew, people, k, "Ranking")
            read(map(counted, in_batches(parts)))
        return sum(heights)

    def recommend_about(
        self,
        text: str,
        k: int = 10,
        model: str | None = None,
        settings: SettingValues = None,
        **filters: Unpack[PeerFilters],
    ) -> pl.DataFrame:
        """Peers for a newcomer, from their interests or an abstract. The researcher columns are null."""
        if not text.strip() or len(text) > LONGEST_TEXT:
            raise InputError(f"Describe the interests in 1 to {LONGEST_TEXT:,} characters.")
        if filters.get("other_institutions"):
            raise InputError("A text has no institution, so there are no others. Name a person, or drop that filter.")
        view = self._view()
        k, rules = checked_length(k), current_rules(view, filters)
        return _named(view, self._peer_model(view, model, settings).described_for_text(text, k, rules))

    def explain(
        self,
        who: str | int,
        peer: str | int,
        k: int = 10,
        settings: SettingValues = None,
        **filters: Unpack[PeerFilters],
    ) -> Explanation:
        """Why `peer` is, or is not, among the default model's k suggestions for `who`."""
        from reciproca.engine.peers.learned.model import Learned
        from reciproca.engine.peers.rules import why_excluded

        view = self._view()
        person, other = _asker(view, who), find_person(view.snapshot, peer)
        name, peer_name = view.snapshot.people["name"].gather([person, other])
        rules = current_rules(view, filters)
        if excluded := why_excluded(view.snapshot, _filters(filters), person, other):
            return Explanation(name, peer_name, f"Not listed: {excluded}.")
        model = self._peer_model(view, Learned.name, settings)
        assert isinstance(model, Learned)
        rows, signals = model.explain(person, other, checked_length(k), rules)
        row = rows.drop("person", "peer").row(0, named=True)
        if row["rank"] is None:
            verdict = "Not listed: not shortlisted, because others are closer or the pair is not available."
        elif row["rank"] > k:
            verdict = f"Not listed: number {row['rank']} of the candidates, and the list has {k}."
        else:
            verdict = f"Number {row['rank']} on the list."
        return Explanation(name, peer_name, verdict, **{**row, "reasons": tuple(row["reasons"]), "signals": signals})

    def _peer_model(self, view: View, name: str | None, settings: SettingValues) -> "PeerModel[Any]":
        from reciproca.engine.peers.registry import peer_model

        kind = peer_model(name)
        if view.snapshot.size == 0:
            raise InputError("The database has no people. Import contacts, papers with authors, or a table of people.")
        fitted = view.fitted(kind, kind.parse_settings(settings), self._progress)
        if view.snapshot is view.settled:
            return fitted
        return view.current(f"{kind.name}-{fitted.settings}", lambda: fitted.updated(view.snapshot))


def _asker(view: View, who: str | int) -> int:
    person = find_person(view.snapshot, who)
    if view.snapshot.people["opted_out"][person]:
        raise InputError(f"{view.snapshot.people['name'][person]} has opted out, and so gets no suggestions.")
    return person


def checked_length(k: int) -> int:
    if not 1 <= k <= LONGEST_LIST:
        raise InputError(f"k must be from 1 to {LONGEST_LIST:,}, not {k}.")
    return k


def _filters(given: PeerFilters) -> "Filters":
    from reciproca.engine.peers.rules import Filters

    since = given.get("active_since")
    values: dict[str, Any] = {**given, "active_since": None if since is None else _moment(str(since))}
    return Filters(**values)


def _moment(text: str) -> float:
    from reciproca.loaders.tables.times import to_seconds

    try:
        seconds = to_seconds(pl.Series([text]), pl.Series([1]), None)[0].item()
    except InputError:
        seconds = None
    if seconds is None:
        raise InputError(f"{text!r} is not a clear date. Give a year, or a date such as 2024-01-31.")
    return seconds


def current_rules(view: View, given: PeerFilters) -> "Rules":
    from reciproca.engine.peers.rules import Filters, passing, peer_rules

    filters = _filters(given)
    # Only the rules about pairs take time to build, and of those there are just two kinds.
    about_pairs = Filters(other_institutions=filters.other_institutions)
    rules = view.current(str(about_pairs), lambda: peer_rules(view.snapshot, about_pairs, view.settled))
    return rules if filters == about_pairs else rules._replace(allowed=rules.allowed & passing(view.snapshot, filters))


def _named(view: View, rows: pl.DataFrame) -> pl.DataFrame:
    ids, names = view.snapshot.people["id"], view.snapshot.people["name"]
    rows = rows.rechunk()
    asker, peer = rows["person"].replace(view.snapshot.size, None), rows["peer"]
    named = {
        "researcher_id": ids.gather(asker),
        "researcher": names.gather(asker),
        "rank": rows["rank"],
        "peer_id": ids.gather(peer),
        "peer": names.gather(peer),
    }
    return pl.DataFrame(named).hstack(rows.drop("person", "rank", "peer"))
