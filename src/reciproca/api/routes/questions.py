"""Who can answer this? And what a Q&A site reports, with the operator's token."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal

import polars as pl
from pydantic import Field
from werkzeug.exceptions import Forbidden

from reciproca.api.access import Role, caller
from reciproca.api.limits import LONGEST_LIST
from reciproca.api.routes.researchers import Length
from reciproca.api.routing import ById, Given, Name, Routes, Shown
from reciproca.api.service import community

Key = Name | Annotated[int, Field(ge=-(2**53), le=2**53)]
Time = Annotated[float, Field(ge=0, le=2**33)] | Name | None
Budget = Annotated[int, Field(ge=0, le=10**6)]
Tags = Annotated[list[Name], Field(max_length=100)]

DEFAULT_BUDGET = 5

routes = Routes("Questions")


class OnSite(Given):
    site: Name | None = None
    """Needed only where the database holds several Q&A sites."""


class Routing(OnSite):
    k: Length = 5
    model: Name | None = None
    """For the operator."""
    budget: Budget = DEFAULT_BUDGET
    """Questions a week for someone without a capacity of their own. For the operator."""
    members_only: bool = False


class Asking(Routing):
    title: str
    body: str | None = None
    tags: Tags | None = None
    asker: Key | None = None
    """For the operator. A member always asks as themselves."""


class Expert(Shown):
    question_id: str
    rank: int
    expert_id: str
    expert: str
    score: float
    user_id: str
    """The site's own id for them."""
    reason: str | None
    evidence: list[str]
    """Titles of questions that they answered, or of their papers."""
    links: list[str]
    """One for each title. It may be empty, or a path on the Q&A site."""


class Experts(Shown):
    experts: list[Expert]
    notes: list[str]


class Question(OnSite):
    title: str | None = None
    body: str | None = None
    tags: Tags | None = None
    asker: Key | None = None
    time: Time = None
    """A date, or Unix seconds. By default, now."""
    closed: bool | None = None


class Answer(OnSite):
    question: Key
    answerer: Key | None
    body: str | None = None
    time: Time = None
    score: int | None = Field(None, ge=-(10**9), le=10**9)
    accepted: bool | None = None


class Reaction(OnSite):
    user: Key
    kind: Literal["view", "comment", "favourite"]
    time: Time = None


class Invitations(OnSite):
    experts: list[Key] = Field(min_length=1, max_length=LONGEST_LIST)
    time: Time = None
    budget: Budget | None = DEFAULT_BUDGET
    """As it was for routing. Null stores them whatever is left, for people who have been asked already."""


@routes.on("POST", "/experts", Role.MEMBER, reads=True)
def route(body: Asking) -> Experts:
    """Route a question. Nothing is stored."""
    given = body.model_dump(exclude={"title"})
    if (member := caller().person) is None:
        return _routed(community().route, body.title, given)
    # Varying the budget would reveal how often each person has been invited.
    for name in ("asker", "budget", "model"):
        if given.pop(name) != Asking.model_fields[name].default:
            raise Forbidden(f"Only the operator may set {name}.")
    return _routed(partial(community().route_own, member), body.title, given)


@routes.on("PUT", "/questions/<id>", Role.OPERATOR)
def store_question(path: ById, body: Question) -> None:
    """Store a question, or edit the parts that are given."""
    community().add_question(path.id, **body.model_dump())


@routes.on("GET", "/questions/<id>/experts", Role.OPERATOR)
def route_stored(path: ById, query: Routing) -> Experts:
    """Route a stored question as it reads now, to people who have not answered it or been invited to."""
    return _routed(community().route_stored, path.id, query.model_dump())


@routes.on("POST", "/questions/<id>/invitations", Role.OPERATOR)
def store_invitations(path: ById, body: Invitations) -> None:
    """Record whom you will ask. It spends their weekly budgets, and is refused whole, with 409, if one is spent."""
    community().add_invitations(path.id, **body.model_dump())


@routes.on("POST", "/questions/<id>/reactions", Role.OPERATOR)
def store_reaction(path: ById, body: Reaction) -> None:
    """Record a view, comment or favourite."""
    community().add_reaction(path.id, **body.model_dump())


@routes.on("PUT", "/answers/<id>", Role.OPERATOR)
def store_answer(path: ById, body: Answer) -> None:
    """Store an answer, or edit the parts that are given."""
    community().add_answer(path.id, **body.model_dump())


def _routed(method: Callable[..., pl.DataFrame], question: str, options: dict[str, Any]) -> Experts:
    notes: list[str] = []
    rows = method(question, notify=notes.append, **options)
    return Experts.model_validate({"experts": rows.to_dicts(), "notes": notes})
