"""What a live Q&A site reports: questions, answers, reactions and invitations. Saying it twice changes nothing."""

from collections.abc import Iterable, Iterator, Sequence
from time import time as wall_clock
from typing import TYPE_CHECKING

import polars as pl

from reciproca.community.database import LIVE_SOURCE, Database
from reciproca.community.sites import Site
from reciproca.errors import InputError, NotFoundError
from reciproca.graph_schema.facts import TABLES
from reciproca.graph_schema.store import Change
from reciproca.loaders.posts import REACTION_KINDS, on_site, tag_list

if TYPE_CHECKING:
    from reciproca.loaders.asked import Time

Id = str | int

# Ten times what Stack Exchange allows in a post.
LONGEST_TEXT = 300_000

# A reaction without a time of its own is dated to this step, so that a retried report is not a second one.
RETRY_SECONDS = 60


class OverBudgetError(InputError):
    """Someone has been invited as often as they may be this week."""


class Posting(Database):
    def add_question(
        self,
        id: Id,
        title: str | None = None,
        *,
        body: str | None = None,
        tags: Sequence[str] | str | None = None,
        asker: Id | None = None,
        time: "Time" = None,
        closed: bool | None = None,
        site: str | None = None,
    ) -> None:
        """Store a question, or edit the parts that are given. A new one is dated now, unless `time` says when."""
        place = Site.of(self._view(), site)
        row = typed_question(place, title, body, tags, asker, time).with_columns(
            id=_ids(id), closed=pl.lit(closed, pl.Boolean)
        )
        stored = place.stored("questions", row["id"])
        if stored.is_empty() and row["title"].item() is None and row["body"].item() is None:
            raise InputError(f"Question {id} is not stored yet, so it needs a title.")
        self._store_post(place, "questions", row, stored)

    def add_answer(
        self,
        id: Id,
        question: Id,
        answerer: Id | None,
        *,
        body: str | None = None,
        time: "Time" = None,
        score: int | None = None,
        accepted: bool | None = None,
        site: str | None = None,
    ) -> None:
        """Store an answer, or edit the parts that are given.

        The first answer of someone whom the database has never seen costs as much as a small import.
        """
        from reciproca.loaders.asked import seconds

        place = Site.of(self._view(), site)
        asked = _question_row(place, question)
        row = pl.select(
            id=_ids(id),
            question=_ids(question),
            person=place.references(_users([answerer])),
            body=pl.lit(_checked(body), pl.String),
            time=pl.lit(seconds(time), pl.Float64),
            score=pl.lit(score, pl.Int64),
            accepted=pl.lit(accepted, pl.Boolean),
        )
        self._store_post(place, "answers", row, place.stored("answers", row["id"]), question=asked)

    def add_reaction(self, question: Id, user: Id, kind: str, *, time: "Time" = None, site: str | None = None) -> None:
        """Store a view, comment or favourite."""
        from reciproca.loaders.asked import seconds

        place = Site.of(self._view(), site)
        if (meaning := REACTION_KINDS.get(kind.strip().lower())) is None:
            raise InputError(f"{kind!r} is not a kind of reaction. The kinds: view, comment, favourite.")
        row, person, moment = _question_row(place, question), place.references(_ids(user)), seconds(time)
        if moment is None:
            moment = wall_clock() // RETRY_SECONDS * RETRY_SECONDS
        known = place.view.snapshot.reactions.filter(question=row).filter(kind=meaning, time=moment)
        if place.people(person).item() not in known["person"].to_list():
            event = pl.select(post=_ids(question), person=person, kind=pl.lit(meaning), time=pl.lit(moment, pl.Float64))
            self._record_posts(place, reactions=event)

    def add_invitations(
        self,
        question: Id,
        experts: Iterable[Id],
        *,
        time: "Time" = None,
        budget: int | None = None,
        site: str | None = None,
    ) -> None:
        """Store that these people were asked. It counts toward their budgets, and they are not asked it again.

        With `budget`, as routing takes it, nothing is stored if any of them has none left.
        """
        from reciproca.loaders.asked import seconds

        given, named = seconds(time), [experts] if isinstance(experts, Id) else experts
        with self._store().own_turn():  # or two could spend the last of someone's budget
            place, moment = Site.of(self._view(), site), wall_clock() if given is None else given
            snapshot = place.view.snapshot
            invited = snapshot.invitations.filter(question=_question_row(place, question))["person"]
            people = sorted({place.person(who) for who in named} - set(invited))
            if budget is not None:
                _check_budgets(place, people, moment, budget)
            ids = snapshot.people["id"].gather(people).to_frame("person")
            self._record_posts(place, invitations=ids.with_columns(question=pl.lit(_ids(question).item()), time=moment))

    def _store_post(self, place: Site, table: str, row: pl.DataFrame, stored: pl.DataFrame, **located: int) -> None:
        person = place.people(row["person"])
        is_stranger = person.item() is None and row["person"].item() is not None
        if stored.is_empty():
            row = row.with_columns(pl.col("time").fill_null(wall_clock()))
        else:
            given = row.with_columns(person).row(0, named=True) | located
            if not is_stranger and all(
                value in (None, stored.row(0, named=True)[name]) for name, value in given.items()
            ):
                return
        self._record_posts(place, **{table: row})
        if is_stranger and table == "answers":
            self._admit(place, row["person"])

    def _record_posts(self, place: Site, **events: pl.DataFrame) -> None:
        """Known people are named by their id."""
        for name, rows in events.items():
            ids = place.view.snapshot.people["id"].gather(place.people(rows["person"]))
            events[name] = rows.with_columns(person=pl.coalesce(ids, "person"))
        if events := {name: rows for name, rows in events.items() if rows.height}:
            self._record_live(on_site(events, place.name))

    def _admit(self, place: Site, references: pl.Series) -> None:
        """A new person changes every row number, so they take a batch of their own."""
        site = pl.when(pl.col("person").str.starts_with(f"{place.name}:")).then(pl.lit(place.name))
        profile = references.to_frame("person").with_columns(site=site, time=wall_clock(), source=pl.lit(LIVE_SOURCE))
        profile = self._screened("people", profile.with_columns(name=pl.lit(None, pl.String)))
        store, people = self._store(), TABLES["people"]

        def unless_admitted() -> Iterator[Change]:
            """A server's view lacks them until its refit is done, and a retry must not start another."""
            since = store.rows(people, place.view.head.settled, store.head().revision)
            yield Change(people, people.encode(profile.join(since, on="person", how="anti")))

        store.commit(unless_admitted())
        self._settle()


def typed_question(
    place: Site, title: str | None, body: str | None, tags: Sequence[str] | str | None, asker: Id | None, time: "Time"
) -> pl.DataFrame:
    """One row, as `read_questions` gives them, but with no id."""
    from reciproca.loaders.asked import seconds

    listed = tags if tags is None or isinstance(tags, str) else ";".join(tags)
    return pl.select(
        id=pl.lit(None, pl.String),
        title=pl.lit(_checked(title and title.strip()) or None, pl.String),
        body=pl.lit(_checked(body), pl.String),
        tags=pl.lit(None, pl.List(pl.String)) if listed is None else tag_list(pl.lit(_checked(listed))),
        person=pl.lit(None, pl.String) if asker is None else place.references(_users([asker])),
        time=pl.lit(seconds(time), pl.Float64),
    )


def _check_budgets(place: Site, people: list[int], moment: float, budget: int) -> None:
    from reciproca.engine.experts.budgets import WEEK, budgets_left

    now, snapshot = wall_clock(), place.view.snapshot
    left = budgets_left(snapshot, now, budget)
    if moment > now - WEEK and (spent := [person for person in people if left[person] <= 0]):
        ids = ", ".join(snapshot.people["id"].gather(spent))
        raise OverBudgetError(f"No budget is left this week for {ids}, so nothing was stored. Route it again.")


def _checked(text: str | None) -> str | None:
    if text is not None and len(text) > LONGEST_TEXT:
        raise InputError(f"A text may have up to {LONGEST_TEXT:,} characters, and this one has {len(text):,}.")
    return text and text.encode(errors="replace").decode()


def _users(users: Iterable[Id | None]) -> pl.Series:
    return pl.Series([None if user is None else _checked(str(user).strip()) or None for user in users], dtype=pl.String)


def _ids(id: Id) -> pl.Series:
    if (ids := _users([id])).has_nulls():
        raise InputError("An id cannot be empty.")
    return ids


def _question_row(place: Site, question: Id) -> int:
    stored = place.stored("questions", _ids(question))
    if stored.is_empty():
        raise NotFoundError(f"No question has the id {question}. Store it first.")
    return stored["row"][0]
