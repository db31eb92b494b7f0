"""Who is asking, and what they may ask. A route that declares no audience is the operator's."""

import hmac
from dataclasses import dataclass
from enum import IntEnum
from urllib.parse import urlsplit

from flask import current_app, g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Forbidden, Unauthorized

from reciproca.api.service import community, service
from reciproca.errors import NotFoundError

COOKIE = "reciproca"
CSRF_HEADER = "X-CSRF-Token"
READING_METHODS = ("GET", "HEAD", "OPTIONS")


class Role(IntEnum):
    """Each may do whatever the ones before it may."""

    STRANGER = 0
    MEMBER = 1
    OPERATOR = 2


@dataclass(frozen=True)
class Caller:
    role: Role
    token: str = ""
    person: str | None = None

    @property
    def csrf_token(self) -> str:
        """Follows from the token, so that every server agrees on it, and does not reveal it."""
        return hmac.new(self.token.encode(), b"csrf", "sha256").hexdigest()


STRANGER = Caller(Role.STRANGER)


def caller() -> Caller:
    return g.get("caller", STRANGER)


def is_operator() -> bool:
    return caller().role is Role.OPERATOR


def admit() -> None:
    """Runs before every request, and before its body is read."""
    _check_host()
    if request.endpoint is None:
        return
    needed = getattr(current_app.view_functions[request.endpoint], "audience", Role.OPERATOR)
    if needed is Role.STRANGER:
        return
    sign_in(presented_token())
    if caller().role < needed:
        raise Forbidden("Only the operator may do this.")
    could_be_forged = request.authorization is None and request.method not in READING_METHODS
    if could_be_forged and not _same(request.headers.get(CSRF_HEADER, ""), caller().csrf_token):
        raise Forbidden(f"With a session cookie, send the csrf_token of /api/session in {CSRF_HEADER}.")


def presented_token() -> str:
    if (header := request.authorization) is not None:
        return (header.type == "bearer" and header.token) or ""
    return request.cookies.get(COOKIE, "")


def sign_in(token: str) -> None:
    """Make the holder of `token` the caller, and count the request against their rate."""
    here = service()
    if _same(token, here.token):
        g.caller = Caller(Role.OPERATOR, token)
        here.limiter.spend("", here.rates.operator)
    elif token and (person := here.community.link_holder(token)):
        g.caller = Caller(Role.MEMBER, token, person)
        here.limiter.spend(person, here.rates.member)
    else:
        here.limiter.spend(request.remote_addr or "", here.rates.stranger)
        cause = "That link or token is not valid any more, if it ever was." if token else "This needs a token."
        fix = "Open your personal link, or send the header `Authorization: Bearer TOKEN`."
        raise Unauthorized(f"{cause} {fix}", www_authenticate=WWWAuthenticate("bearer"))


def count_write() -> None:
    """Members write to other people, so they do it at a person's pace."""
    if (person := caller().person) is not None:
        service().limiter.spend(person, service().rates.member_writes)


def anyone(who: str) -> str:
    """The id of the person meant. A member cannot find out whose an e-mail address is."""
    return community().person_id(who, for_member=not is_operator())


def oneself(who: str) -> str:
    """The same, for what only that person and the operator may see or do."""
    if is_operator():
        return anyone(who)
    if who == caller().person:
        return who
    try:
        if (person := anyone(who)) == caller().person:
            return person
    except NotFoundError:
        pass
    raise Forbidden("Members may see and change only their own lists, contacts and settings.")


def _check_host() -> None:
    """Another site's name, pointed at this address, must not make the service one of that site's pages."""
    try:
        name = urlsplit(f"//{request.host}").hostname
    except ValueError:
        name = None
    if name not in service().hosts:
        raise BadRequest("The service does not answer to this host name. Start it with --url set to its address.")


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())
