"""Route questions to experts, and look up what a person knows."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import polars as pl

from reciproca.community.batches import Target, reader_for
from reciproca.community.database import SettingValues
from reciproca.community.expert_rows import expert_rows, link_pattern, tag_records
from reciproca.community.posting import LONGEST_TEXT, Id, typed_question
from reciproca.community.routing import Routing, RoutingJobs, RoutingOptions
from reciproca.community.sites import Site
from reciproca.errors import InputError, NotFoundError
from reciproca.loaders.files import ReadOptions
from reciproca.loaders.posts import with_content_ids

if TYPE_CHECKING:
    from reciproca.loaders.asked import Time

__all__ = ["Experts", "Routing", "RoutingOptions", "one_question"]


class Experts(RoutingJobs):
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
        place = Site.of(self._view(), site)
        return self._route(place, _read(place, questions, encoding, day_first), k, Routing(**options))

    def write_routes(
        self,
        target: Target,
        questions: str | os.PathLike[str] | Any,
        k: int = 5,
        *,
        overwrite: bool = False,
        site: str | None = None,
        encoding: str | None = None,
        day_first: bool | None = None,
        **options: Unpack[RoutingOptions],
    ) -> int:
        """The rows of `route_questions`, to a Parquet file or to a function that reads batches. Returns their number.

        Invitations are recorded once the last row is written, and before the file appears.
        """
        place = Site.of(self._view(), site)
        with reader_for(target, overwrite) as read:
            return self._route_into(read, place, _read(place, questions, encoding, day_first), k, Routing(**options))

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
            held: list[pl.DataFrame] = []
            self._route_located(held.extend, place, rows.rename({"row": "question"}), k, Routing(**options))
            return pl.concat(held)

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
        why = fitted.evidence(question, ranking.people)
        rows = expert_rows(place, fitted, question, ranking, [why], link_pattern(place, link))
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


def _read(place: Site, questions: Any, encoding: str | None, day_first: bool | None) -> pl.DataFrame:
    from reciproca.community.importing import path_or_frame
    from reciproca.loaders.asked import read_questions

    options = ReadOptions(place.name, encoding, day_first)
    rows = read_questions(path_or_frame(questions), options)
    if (long := rows.filter(pl.any_horizontal(pl.col("title", "body").str.len_chars() > LONGEST_TEXT))).height:
        raise InputError(f"Question {long['id'][0]} is over {LONGEST_TEXT:,} characters long.")
    return rows


def one_question(
    place: Site, text: str, body: str | None, tags: Sequence[str] | str | None, asker: Id | None, time: "Time"
) -> pl.DataFrame:
    if not (text.strip() or (body or "").strip()):
        raise InputError("The question is empty.")
    return with_content_ids(typed_question(place, text, body, tags, asker, time), "title", "body", "person", "time")
