"""Public profiles, and each person's own peers."""

from dataclasses import asdict, replace
from typing import Annotated, Any, Literal

from pydantic import Field
from werkzeug.exceptions import Forbidden

from reciproca.api.access import Role, anyone, caller, is_operator, oneself
from reciproca.api.limits import LONGEST_LIST
from reciproca.api.routing import ById, Given, Name, Routes, Shown
from reciproca.api.service import community

Length = Annotated[int, Field(ge=1, le=LONGEST_LIST)]
PeerModel = Literal["learned", "crbpr", "cfrpr", "ropr", "cfbpr", "msbpr", "adamic-adar", "popularity"]

# Their scores are plain counts of other people's contacts.
OPERATOR_MODELS = ("adamic-adar", "popularity")

routes = Routes("Researchers")


class Search(Given):
    q: str = Field("", max_length=200)
    """The start of any words of a name, or an id or ORCID. Without it, those with the most papers and answers."""
    limit: Length = 10


class Person(Shown):
    id: str
    name: str
    institutions: list[str]
    paper_count: int
    answer_count: int
    topics: list[str]


class People(Shown):
    researchers: list[Person]


class Paper(Shown):
    id: str
    title: str | None
    year: int | None
    venue: str | None
    doi: str | None


class Profile(Person):
    orcid: str | None
    interests: str | None
    papers: list[Paper]
    """The latest 500, newest first."""


class Choice(Given):
    k: Length = 10
    other_institutions: bool = False
    """Nobody who works where the person does."""
    institution: Name | None = None
    """Only people at an institution whose name has these words."""
    active_since: Annotated[str, Field(pattern=r"^\d{4}(-\d\d-\d\d)?$")] | None = None
    """A year, or a date as 2024-01-31. A time of day would tell when someone last wrote."""
    topic: Name | None = None
    """Only people who have these words in one paper, or in their interests."""
    members_only: bool = False

    def filters(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Choice.model_fields if name != "k"}


class ListChoice(Choice):
    model: PeerModel = "learned"
    """adamic-adar and popularity are for the operator."""

    def permitted_model(self) -> str:
        if self.model in OPERATOR_MODELS and not is_operator():
            raise Forbidden(f"Only the operator may use {self.model}, since its scores count private contacts.")
        return self.model


class TextChoice(ListChoice):
    text: str = Field(min_length=1, max_length=100_000)
    """Interests, or an abstract."""


class PairChoice(Choice):
    peer: Name


class Peer(Shown):
    researcher_id: str | None
    researcher: str | None
    rank: int
    peer_id: str
    peer: str
    score: float
    suits_you: float | None = None
    """From 0 to 1. This, suits_them and the reasons come from the default model only."""
    suits_them: float | None = None
    reasons: list[str] = Field(default_factory=list)


class Peers(Shown):
    peers: list[Peer]


class Explanation(Shown):
    researcher: str
    peer: str
    verdict: str
    rank: int | None
    score: float | None
    suits_you: float | None
    suits_them: float | None
    reasons: list[str]
    signals: dict[str, float] | None
    """How far each group of signals moved the logarithm of the score. For the operator only: some count contacts."""


class Tie(Shown):
    source: str
    target: str
    kind: Literal["coauthor", "contact"]
    papers: int


class Network(Shown):
    nodes: list[Person]
    edges: list[Tie]


class Reach(Given):
    limit: Length = 30


class Destination(Given):
    to: Name


@routes.on("GET", "/researchers", Role.MEMBER)
def search(query: Search) -> People:
    """Search as you type."""
    found = community().search_people(query.q, query.limit, for_member=not is_operator())
    return People.model_validate({"researchers": found})


@routes.on("GET", "/researchers/<path:id>", Role.MEMBER)
def profile(path: ById) -> Profile:
    """A public profile."""
    return Profile(**community().profile(anyone(path.id)))


@routes.on("GET", "/researchers/<path:id>/peers", Role.MEMBER)
def peers(path: ById, query: ListChoice) -> Peers:
    """One's own peers."""
    rows = community().peer_list(oneself(path.id), query.k, query.permitted_model(), **query.filters())
    return Peers.model_validate({"peers": rows})


@routes.on("POST", "/peers", Role.MEMBER, reads=True)
def peers_for_text(body: TextChoice) -> Peers:
    """Peers for a pasted text. Nothing is stored."""
    rows = community().recommend_about(body.text, body.k, body.permitted_model(), **body.filters())
    return Peers.model_validate({"peers": rows.to_dicts()})


@routes.on("GET", "/researchers/<path:id>/explanation", Role.MEMBER)
def explain(path: ById, query: PairChoice) -> Explanation:
    """Why someone is, or is not, on one's own list."""
    found = community().explain(oneself(path.id), anyone(query.peer), query.k, **query.filters())
    return Explanation(**asdict(found if is_operator() else replace(found, signals=None)))


@routes.on("GET", "/researchers/<path:id>/neighbourhood", Role.MEMBER)
def neighbourhood(path: ById, query: Reach) -> Network:
    """The person, first, and their closest co-authors. One's own also has those one is in touch with both ways."""
    person = anyone(path.id)
    is_own = is_operator() or person == caller().person
    return Network.model_validate(community().neighbourhood(person, query.limit, with_contacts=is_own))


@routes.on("GET", "/researchers/<path:id>/path", Role.MEMBER)
def introduction_path(path: ById, query: Destination) -> Network:
    """The shortest chain of co-authors from oneself to someone, in order, or nothing. It may start with a contact."""
    return Network.model_validate(community().introduction_path(oneself(path.id), anyone(query.to)))
