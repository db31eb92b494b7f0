"""The app factory."""

import json
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

from flask import Flask, Response, g, request
from flask_openapi3.models.info import Info
from flask_openapi3.openapi import OpenAPI
from werkzeug.exceptions import BadRequest, UnsupportedMediaType

from reciproca import __version__
from reciproca.api import access, pages, problems
from reciproca.api.limits import LARGEST_BODY, LARGEST_UPLOAD, MOST_FILES, SHORTEST_TOKEN, Rates
from reciproca.api.routes import contacts, data, exploring, jobs, matching, questions, researchers, sessions
from reciproca.api.service import Service, community, service
from reciproca.community.served import ServedCommunity
from reciproca.errors import InputError

SAFE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}

DESCRIPTION = """Finds the collaborators who would say yes, and the experts who would answer.

Send `Authorization: Bearer TOKEN`, with the operator's token or the one in a member's link.
An operation's `x-audience` says who may call it. Errors are `application/problem+json`."""


def create_app(
    community: ServedCommunity,
    token: str,
    *,
    url: str | None = None,
    allow_cypher: bool = False,
    rates: Rates | None = None,
) -> Flask:
    """A WSGI app for one process with many threads. `token` is the operator's.

    `url` is the address that people reach it at. Without it, the app answers to loopback names only.
    """
    check_settings(token, url)
    app = OpenAPI(
        __name__,
        info=Info(title="Reciproca", version=__version__, description=DESCRIPTION),
        security_schemes={
            "bearer": {"type": "http", "scheme": "bearer"},
            "cookie": {"type": "apiKey", "in": "cookie", "name": access.COOKIE},
        },
        validation_error_model=problems.Problem,
        validation_error_callback=problems.invalid_request,
        doc_ui=False,
        static_folder=None,
    )
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_BODY, MAX_FORM_PARTS=MOST_FILES)
    app.url_map.merge_slashes = False  # an id may have slashes
    app.extensions["reciproca"] = Service(community, token, url, allow_cypher, rates or Rates())
    app.before_request(_before)
    app.after_request(_after)
    app.teardown_request(_at_the_end)
    problems.report_errors(app)
    app.register_blueprint(pages.pages)
    for module in (sessions, researchers, contacts, questions, data, exploring, matching, jobs):
        app.register_api(module.routes)
    return app


def check_settings(token: str, url: str | None) -> None:
    if len(token) < SHORTEST_TOKEN or not (token.isascii() and token.isprintable()) or " " in token:
        raise InputError(
            f"RECIPROCA_TOKEN needs {SHORTEST_TOKEN} or more ASCII characters, without spaces. "
            "Make one with `openssl rand -hex 32`, or unset it to have one made at each start."
        )
    if url is not None:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname or address.path.strip("/"):
            raise InputError(f"{url!r} is not a site's address. Write it like https://peers.example.org.")


def _before() -> None:
    g.started = time.perf_counter()
    if request.method in access.READING_METHODS:
        g.setdefault("held", ExitStack()).enter_context(community().at_one_moment())
    access.admit()
    if request.endpoint == "data.upload":
        request.max_content_length = LARGEST_UPLOAD
    elif request.endpoint and request.content_length:
        _check_json()


def _at_the_end(error: BaseException | None) -> None:
    g.pop("held", ExitStack()).close()


def _check_json() -> None:
    if not request.is_json:
        raise UnsupportedMediaType("Send the body as JSON, with the header `Content-Type: application/json`.")
    try:
        is_object = isinstance(request.get_json(silent=True), dict)
    except RecursionError:
        is_object = False
    if not is_object:
        raise BadRequest("The body is not a JSON object.")


def _after(response: Response) -> Response:
    for name, value in SAFE_HEADERS.items():
        response.headers.setdefault(name, value)
    # In one place for every route, since an address can be someone's id or name, or stand in any text.
    is_for_member = access.caller().role is access.Role.MEMBER and response.is_json
    if is_for_member and b"@" in response.data and not g.get("is_own_text"):
        response.data = json.dumps(community().without_addresses(response.json))
    route = (request.endpoint or "unknown").rpartition(".")[2]
    service().metrics.observe(route, response.status_code, time.perf_counter() - g.started)
    return response
