"""Route questions to experts, and look up what a person knows."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from time import time as wall_clock
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import numpy as np
import polars as pl

from reciproca.community.expert_rows import expert_rows, link_pattern, tag_records
from reciproca.community.posting import LONGEST_TEXT, Id, Posting, typed_question
from reciproca.community.sites import SettingValues, Site
from reciproca.community.turns import own_turn
from reciproca.errors import InputError, NotFoundError
from reciproca.loaders.files import ReadOptions
from reciproca.loaders.posts import with_content_ids

if TYPE_CHECKING:
    from reciproca.engine.experts.contract import ExpertModel
    from reciproca.loaders.asked import Time

LONGEST_LIST = 1000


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


@dataclass(frozen=True)
class Routing:
    model: str | None = None
    settings: SettingValues = None
    budget: int | None = 5
    record: bool = False
    members_only: bool = False
    link: str | None = None
    notify: Callable[[str], None] = lambda message: None


class Experts(Posting):
    """Routing gives one row for each question and expert:

    question_id, rank, expert_id, expert, score, user_id (the site's own), question, reason, evidence, links

    `site` is needed only where the database holds several.
    """

    def route(
        self,
        text: str,
        k: int = 5,
        *,
        body: str | None = None,
        tags: Sequence[str] | str | None = None,
        asker: Id | None = None,
        time: "Time" = None,
        site: str | None = None,
        **options: Unpack[RoutingOptions],
    ) -> pl.DataFrame:
        """The people to ask one question, or to review one abstract."""
        place = Site.of(self._view(), site)
        return self._route(place, one_question(place, text, body, tags, asker, time), k, Routing(**options))

    def route_questions(
        self,
        questions: str | os.PathLike[str] | Any,
        k: int = 5,
        *,
        site: str | None = None,
        encoding: str | None = None,
        day_first: bool | None = None,
        **options: Unpack[RoutingOptions],
    ) -> pl.DataFrame:
        """Route a file or data frame with `title` and, optionally, id, body, tags, asker and time."""
        from reciproca.community.importing import known_encoding, path_or_frame
        from reciproca.loaders.asked import read_questions

        place = Site.of(self._view(), site)
        item: Path | pl.DataFrame = path_or_frame(questions)
        rows = read_questions(item, ReadOptions(place.name, encoding and known_encoding(encoding), day_first))
        if (long := rows.filter(pl.any_horizontal(pl.col("title", "body").str.len_chars() > LONGEST_TEXT))).height:
            raise InputError(f"Question {long['id'][0]} is over {LONGEST_TEXT:,} characters long.")
        return self._route(place, rows, k, Routing(**options))

    def route_stored(
        self,
        *ids: Id,
        k: int = 5,
        since: "Time" = None,
        site: str | None = None,
        **options: Unpack[RoutingOptions],
    ) -> pl.DataFrame:
        """Route stored questions by id. Without ids: all that are open, unanswered and not routed yet."""
        from reciproca.loaders.asked import seconds

        with self._recording(options.get("record", False)):
            place = Site.of(self._view(), site)
            snapshot, wanted = place.view.snapshot, pl.Series([str(id).strip() for id in ids], dtype=pl.String)
            if not ids:
                taken = pl.concat([snapshot.answers["question"], snapshot.invitations["question"]]).drop_nulls()
                waiting = ~pl.col("closed") & ~pl.int_range(pl.len(), dtype=pl.Int32).is_in(taken.implode())
                wanted = place.bare(snapshot.questions.filter(waiting, site=place.name)["id"])
            rows = place.stored("questions", wanted)
            for id in wanted.filter(~wanted.is_in(rows["id"].implode())):
                raise NotFoundError(f"No question has the id {id}.")
            if (start := seconds(since)) is not None:
                rows = rows.filter(pl.col("time") >= start)
            return self._route_located(place, rows.rename({"row": "question"}), k, Routing(**options))

    def expertise_by_tag(
        self, who: Id | None = None, *, tag: str | None = None, site: str | None = None
    ) -> pl.DataFrame:
        """expert_id, expert, user_id, tag, answers, accepted, votes, rank, of: for one person, one tag, or both."""
        place = Site.of(self._view(), site)
        if who is None and tag is None:
            raise InputError("Name a person or a tag.")
        return tag_records(place, None if who is None else place.person(who), tag and tag.strip().lower())

    def expertise_on(
        self,
        who: Id,
        text: str,
        *,
        tags: Sequence[str] | str | None = None,
        model: str | None = None,
        settings: SettingValues = None,
        site: str | None = None,
        link: str | None = None,
    ) -> pl.DataFrame:
        """One row as `route` gives them, with `of`: where this person stands among everyone, on this question."""
        from reciproca.engine.eligibility import Ranking

        place = Site.of(self._view(), site)
        person, question = place.person(who), one_question(place, text, None, tags, None, None)
        question = question.cast({"person": pl.Int32}).with_columns(pl.col("tags").fill_null([]))
        fitted = self._expert_model(place, model, settings)
        scores = fitted.score(question)[0]
        own = scores[fitted.candidates == person]
        if not np.isfinite(own).any():
            raise NotFoundError(f"{place.view.snapshot.people['name'][person]} has no answers, and no papers on this.")
        ranking = Ranking(np.array([[person]], np.int32), own[None])
        rows = expert_rows(place, fitted, question, ranking, link_pattern(place, link))
        return rows.with_columns(rank=pl.lit(int((scores > own).sum()) + 1, pl.Int64), of=len(scores))

    def evaluate_experts(
        self, models: Sequence[str] = (), *, splits: int = 4, settings: SettingValues = None, site: str | None = None
    ) -> pl.DataFrame:
        """model, among, metric, value, low, high, questions. `settings` are for the first model.

        Each of the last `splits` tenths of the questions is routed from the history before it. With papers alone,
        the abstracts of the last two years are routed, to find their authors.
        """
        from reciproca.community.embeddings import kept_embeddings
        from reciproca.engine.evaluation.experts import evaluate_experts
        from reciproca.engine.experts import COMPARED_MODELS, expert_model

        place = Site.of(self._view(), site)
        kinds = dict.fromkeys(map(expert_model, [models] if isinstance(models, str) else models or COMPARED_MODELS))
        chosen = [(kind, kind.parse_settings(None if i else settings)) for i, kind in enumerate(kinds)]
        with kept_embeddings(place.view.cache):
            return evaluate_experts(place.own(place.view.snapshot), chosen, splits, self._progress)

    def _route(self, place: Site, rows: pl.DataFrame, k: int, options: Routing) -> pl.DataFrame:
        with self._recording(options.record):
            place = Site.of(self._view(), place.name) if options.record else place
            located = rows.with_columns(person=place.people(rows["person"]))
            located = located.with_columns(question=_same_stored(place, located, strict=options.record))
            return self._route_located(place, located, k, options, rows.filter(located["question"].is_null()))

    def _route_located(
        self, place: Site, questions: pl.DataFrame, k: int, options: Routing, unstored: pl.DataFrame | None = None
    ) -> pl.DataFrame:
        from reciproca.engine.experts.budgets import budgets_left, spread
        from reciproca.engine.experts.ranking import asking_rules, rank

        if not 1 <= k <= LONGEST_LIST:
            raise InputError(f"k must be from 1 to {LONGEST_LIST:,}.")
        if options.budget is not None and not 0 <= options.budget < 2**31:
            raise InputError("The budget is a number of questions a week, from 0 up.")
        questions = questions.with_columns(pl.col("tags").fill_null([]))
        snapshot, now, pattern = place.view.snapshot, wall_clock(), link_pattern(place, options.link)
        model = self._expert_model(place, options.model, options.settings)
        rules = asking_rules(snapshot, questions, fresh=True, members_only=options.members_only)
        if options.budget is None:
            ranking = rank(model, questions, rules, k, progress=self._progress)
        else:
            ranking = spread(model, questions, rules, k, budgets_left(snapshot, now, options.budget), self._progress)
        rows = expert_rows(place, model, questions, ranking, pattern)
        if (short := questions["id"].filter(ranking.people[:, -1] < 0)).len():
            options.notify(_why_short(short, k, limited=options.budget is not None))
        if options.record:
            new = {} if unstored is None else {"questions": unstored.with_columns(pl.col("time").fill_null(now))}
            self._record_posts(
                place, **new, invitations=rows.select(question="question_id", person="expert_id", time=now)
            )
        return rows

    def _expert_model(self, place: Site, name: str | None, settings: SettingValues) -> "ExpertModel[Any]":
        model = place.model(name, settings, self._progress)
        if not len(model.candidates):
            raise InputError(f"The model {model.name} has nobody to choose from. Import answers or papers first.")
        return model

    def _recording(self, record: bool) -> AbstractContextManager[None]:
        """Jobs that record take turns, or two could spend the last of someone's budget."""
        return own_turn(self._address, self._store()) if record else nullcontext()


def one_question(
    place: Site, text: str, body: str | None, tags: Sequence[str] | str | None, asker: Id | None, time: "Time"
) -> pl.DataFrame:
    if not (text.strip() or (body or "").strip()):
        raise InputError("The question is empty.")
    return with_content_ids(typed_question(place, text, body, tags, asker, time), "title", "body", "person", "time")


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
