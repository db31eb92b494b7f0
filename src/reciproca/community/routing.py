"""One job of routing, from its questions to its rows and recorded invitations."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from time import time as wall_clock
from typing import TYPE_CHECKING, Any, TypedDict

import polars as pl

from reciproca.community.batches import Reader, cluster_at
from reciproca.community.database import SettingValues
from reciproca.community.expert_rows import expert_batches, link_pattern
from reciproca.community.peers import checked_length
from reciproca.community.posting import Posting
from reciproca.community.sites import Site
from reciproca.errors import InputError

if TYPE_CHECKING:
    from reciproca.engine.experts.contract import ExpertModel


class RoutingOptions(TypedDict, total=False):
    """What every way of routing takes."""

    model: str | None
    settings: SettingValues
    budget: int | None
    """Questions a week for someone without a capacity of their own: 5 by default. None lifts all limits."""
    record: bool
    """Store the invitations, and any question that is not stored yet."""
    members_only: bool
    link: str | None
    """The address of an answer, with {answer} and {question} for their ids."""
    notify: Callable[[str], None]
    """Is told which questions got fewer experts than were asked for."""
    scheduler: str | None
    """The address of a Dask scheduler, whose workers then do the scoring."""


@dataclass(frozen=True)
class Routing:
    model: str | None = None
    settings: SettingValues = None
    budget: int | None = 5
    record: bool = False
    members_only: bool = False
    link: str | None = None
    notify: Callable[[str], None] = lambda message: None
    scheduler: str | None = None


class RoutingJobs(Posting):
    def _route(self, place: Site, rows: pl.DataFrame, k: int, options: Routing) -> pl.DataFrame:
        held: list[pl.DataFrame] = []
        self._route_into(held.extend, place, rows, k, options)
        return pl.concat(held)

    def _route_into(self, read: Reader, place: Site, rows: pl.DataFrame, k: int, options: Routing) -> int:
        with self._recording(options.record):
            place = Site.of(self._view(), place.name) if options.record else place
            located = rows.with_columns(person=place.people(rows["person"]))
            located = located.with_columns(question=_same_stored(place, located, strict=options.record))
            return self._route_located(read, place, located, k, options, rows.filter(located["question"].is_null()))

    def _route_located(
        self,
        read: Reader,
        place: Site,
        questions: pl.DataFrame,
        k: int,
        options: Routing,
        unstored: pl.DataFrame | None = None,
    ) -> int:
        """Nothing is recorded unless `read` has taken the rows. Returns their number."""
        from reciproca.engine.crew import Crew
        from reciproca.engine.experts.budgets import budgets_left, spread
        from reciproca.engine.experts.ranking import asking_rules, ranked_by

        checked_length(k)
        if options.budget is not None and not 0 <= options.budget < 2**31:
            raise InputError("The budget is a number of questions a week, from 0 up.")
        questions = questions.with_columns(pl.col("tags").fill_null([]))
        snapshot, now, pattern = place.view.snapshot, wall_clock(), link_pattern(place, options.link)
        with cluster_at(options.scheduler) as cluster:
            model = self._expert_model(place, options.model, options.settings)
            rules = asking_rules(snapshot, questions, fresh=True, members_only=options.members_only)
            crew = Crew(model, rules, self._progress)
            crew = cluster.relieving(crew, *place.snapshots()) if cluster else crew
            if options.budget is None:
                ranking = ranked_by(crew, questions, k)
            else:
                ranking = spread(crew, questions, k, budgets_left(snapshot, now, options.budget))
            read(expert_batches(place, crew, questions, ranking, pattern))
        if (short := questions["id"].filter(ranking.people[:, -1] < 0)).len():
            options.notify(_why_short(short, k, limited=options.budget is not None))
        request, slot = (ranking.people >= 0).nonzero()
        if options.record:
            new = {} if unstored is None else {"questions": unstored.with_columns(pl.col("time").fill_null(now))}
            invited = snapshot.people["id"].gather(ranking.people[request, slot])
            invitations = pl.DataFrame({"question": questions["id"].gather(request), "person": invited})
            self._record_posts(place, **new, invitations=invitations.with_columns(time=now))
        return len(request)

    def _expert_model(self, place: Site, name: str | None, settings: SettingValues) -> "ExpertModel[Any]":
        model = place.model(name, settings, self._progress)
        if not len(model.candidates):
            raise InputError(f"The model {model.name} has nobody to choose from. Import answers or papers first.")
        return model

    def _recording(self, record: bool) -> AbstractContextManager[None]:
        """Jobs that record take turns, or two could spend the last of someone's budget."""
        return self._store().own_turn() if record else nullcontext()


def _why_short(ids: pl.Series, k: int, *, limited: bool) -> str:
    which = f"{ids.len():,} question{'s' * (ids.len() > 1)} ({', '.join(ids.head(5))}{', …' * (ids.len() > 5)})"
    causes = "has answered or written on the subject" + " and has budget left (see --budget)" * limited
    return f"Fewer than {k} experts for {which}: nobody else who may be asked {causes}."


def _same_stored(place: Site, questions: pl.DataFrame, *, strict: bool) -> pl.Series:
    """Each question's stored row, or null. A file's own numbering may clash with the site's, so an id is not enough."""
    stored = place.stored("questions", questions["id"])
    if stored.is_empty():
        return pl.repeat(None, questions.height, dtype=pl.Int32, eager=True)
    pairs = questions.join(stored, on="id", how="left", maintain_order="left", suffix="_stored")
    same = pl.any_horizontal(pl.col(c) == pl.col(f"{c}_stored") for c in ("title", "body", "person", "time"))
    if strict and (clashes := pairs.filter(pl.col("row").is_not_null() & ~same.fill_null(False))).height:
        raise InputError(
            f"The id {clashes['id'][0]} belongs to another stored question, {clashes['title_stored'][0]!r}. "
            "To record this one, give it an id of its own."
        )
    return pairs.select(pl.when(same).then("row")).to_series()
