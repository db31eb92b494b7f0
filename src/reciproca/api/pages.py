"""The web page and the API's documentation. They hold no data, so anyone may load them."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, current_app, send_from_directory

from reciproca.api.access import Role

HERE = Path(__file__).parent

pages = Blueprint("pages", __name__)


def _public(rule: str) -> Callable[[Any], Any]:
    def declare(view: Any) -> Any:
        view.audience = Role.STRANGER
        return pages.get(rule)(view)

    return declare


@_public("/")
@_public("/static/<path:name>")
def page(name: str = "index.html") -> Response:
    return send_from_directory(HERE / "static", name)


@_public("/api/openapi.json")
def openapi() -> Any:
    return current_app.api_doc  # type: ignore[attr-defined]


@_public("/api/docs")
@_public("/api/docs/<name>")
def docs(name: str = "index.html") -> Response:
    return send_from_directory(HERE / "docs", name)


@_public("/api/docs/swagger/<path:name>")
def swagger_ui(name: str) -> Response:
    """The files of Swagger UI, without its package's page, whose inline script the policy would refuse."""
    return send_from_directory(str(files("flask_openapi3_swagger") / "templates" / "swagger"), name)
