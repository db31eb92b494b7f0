"""One's own requests, replies and settings."""

from typing import Literal

from flask import g
from pydantic import Field

from reciproca.api.access import Role, anyone, count_write, oneself
from reciproca.api.routing import ById, Given, Name, Routes, Shown
from reciproca.api.service import community
from reciproca.community.membership import LARGEST_CAPACITY, LONGEST_INTERESTS

routes = Routes("Contacts")


class Step(Given):
    peer: Name
    action: Literal["send", "accept", "decline"] = "send"
    """`decline` answers a request, or dismisses a suggestion. The other person is not told."""


class Standing(Shown):
    peer_id: str
    peer: str
    status: Literal["received", "sent", "connected", "declined"]
    """`declined` is one's own decline. A request that the other person declined stays `sent`."""
    time: float | None


class Inbox(Shown):
    """The latest 500 of each."""

    received: list[Standing]
    sent: list[Standing]
    connected: list[Standing]
    declined: list[Standing]


class Settings(Shown):
    interests: str | None
    capacity: int | None
    """Questions a week. Null means the default, 5."""
    opted_out: bool


class Edit(Given):
    """What is left out, or null, stays as it is."""

    interests: str | None = Field(None, max_length=LONGEST_INTERESTS)
    """An empty text clears them."""
    capacity: int | None = Field(None, ge=0, le=LARGEST_CAPACITY)
    opted_out: bool | None = None


@routes.on("GET", "/researchers/<path:id>/inbox", Role.MEMBER)
def inbox(path: ById) -> Inbox:
    """One's own contacts, newest first."""
    rows = community().inbox(oneself(path.id))
    return Inbox.model_validate({status: rows.filter(status=status).to_dicts() for status in Inbox.model_fields})


@routes.on("POST", "/researchers/<path:id>/contacts", Role.MEMBER)
def contact(path: ById, body: Step) -> Standing:
    """Send, accept or decline a request. Repeating it changes nothing."""
    person = oneself(path.id)
    count_write()
    act = {"send": community().send_request, "accept": community().accept_request, "decline": community().decline}
    return Standing(**act[body.action](person, anyone(body.peer)))


@routes.on("GET", "/researchers/<path:id>/settings", Role.MEMBER)
def read_settings(path: ById) -> Settings:
    """One's own interests, capacity and opt-out."""
    return _settings(oneself(path.id))


@routes.on("PATCH", "/researchers/<path:id>/settings", Role.MEMBER)
def edit_settings(path: ById, body: Edit) -> Settings:
    """Edit them. The change shows in the next list."""
    person = oneself(path.id)
    count_write()
    community().set_preferences(person, **body.model_dump())
    return _settings(person)


def _settings(person: str) -> Settings:
    g.is_own_text = True  # or saving the form again would wipe an address that they wrote themselves
    return Settings(**community().preferences(person))
