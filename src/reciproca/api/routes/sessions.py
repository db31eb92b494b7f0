"""Signing in and out, and members' links.

A link ends in `/#token=TOKEN`. Browsers do not send that part, so it reaches no log: the page posts it here.
"""

from typing import Literal

from flask import Response, after_this_request, request
from pydantic import Field

from reciproca.api.access import COOKIE, Role, anyone, caller, is_operator, sign_in
from reciproca.api.routes.researchers import Person
from reciproca.api.routing import ById, Given, Name, Routes, Shown
from reciproca.api.service import community, service
from reciproca.community.links import sign_in_link

SESSION_SECONDS = 30 * 86_400
MOST_LINKS_AT_ONCE = 10_000

routes = Routes("Access")


class Credentials(Given):
    token: Name


class Session(Shown):
    role: Literal["member", "operator"]
    person: Person | None
    """Null for the operator."""
    csrf_token: str
    """With the cookie, send this in X-CSRF-Token on every request but GET."""
    sites: list[str]
    """The Q&A sites. Where there are several, routing needs `site`."""
    allow_cypher: bool


class Invitees(Given):
    people: list[Name] = Field(min_length=1, max_length=MOST_LINKS_AT_ONCE)
    """Their ids."""


class Link(Shown):
    id: str
    """The person's."""
    name: str
    issued: float


class NewLink(Link):
    email: str | None
    token: str
    url: str


class Links(Shown):
    links: list[Link]


class NewLinks(Shown):
    links: list[NewLink]


@routes.on("POST", "/session", Role.STRANGER, reads=True)
def open_session(body: Credentials) -> Session:
    """Sign in: exchange a token for a session cookie."""
    sign_in(body.token)

    @after_this_request
    def remember(response: Response) -> Response:
        secure = service().is_https
        response.set_cookie(COOKIE, body.token, SESSION_SECONDS, secure=secure, httponly=True, samesite="Strict")
        return response

    return _session()


@routes.on("GET", "/session", Role.MEMBER)
def read_session() -> Session:
    """Who am I?"""
    return _session()


@routes.on("DELETE", "/session", Role.MEMBER, reads=True)
def close_session() -> None:
    """Sign out of this browser. The link goes on working until it is revoked."""

    @after_this_request
    def forget(response: Response) -> Response:
        response.delete_cookie(COOKIE)
        return response


@routes.on("GET", "/links", Role.OPERATOR)
def list_links() -> Links:
    """Who has a link."""
    return Links.model_validate({"links": community().links().to_dicts()})


@routes.on("POST", "/links", Role.OPERATOR)
def issue_links(body: Invitees) -> NewLinks:
    """Issue personal links. Each replaces that person's earlier one, and is shown only now."""
    issued, site = community().issue_links(*map(anyone, body.people)), service().url or request.host_url
    return NewLinks(links=[NewLink(**row, url=sign_in_link(site, row["token"])) for row in issued.to_dicts()])


@routes.on("DELETE", "/links/<path:id>", Role.OPERATOR)
def revoke_link(path: ById) -> None:
    """Revoke a person's link, and so end their sessions."""
    community().revoke_links(anyone(path.id))


def _session() -> Session:
    person = caller().person
    return Session(
        role="operator" if is_operator() else "member",
        person=None if person is None else Person(**community().card(person)),
        csrf_token=caller().csrf_token,
        sites=community().site_names(),
        allow_cypher=is_operator() and service().allow_cypher,
    )
