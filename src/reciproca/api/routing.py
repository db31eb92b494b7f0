"""Declare a route once: its audience, and the models that check it and describe it in the OpenAPI document."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from typing import Annotated, Any, get_type_hints

from flask import Response, request
from flask_openapi3.blueprint import APIBlueprint
from flask_openapi3.models.tag import Tag
from pydantic import BaseModel, ConfigDict, Field
from werkzeug.exceptions import ServiceUnavailable

from reciproca.api import problems
from reciproca.api.access import READING_METHODS, Role
from reciproca.api.limits import LARGEST_BODY
from reciproca.api.service import service

Handler = Callable[..., Any]
Name = Annotated[str, Field(min_length=1, max_length=500)]

_PROBLEM = {
    "description": "The request was refused, or failed.",
    "content": {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
}


class Given(BaseModel):
    """Part of a request. A misspelt name is an error, not a silent default."""

    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, str_max_length=LARGEST_BODY, use_attribute_docstrings=True
    )

    @classmethod
    @cache
    def model_json_schema(cls, *arguments: Any, **options: Any) -> dict[str, Any]:  # type: ignore[override]
        """flask-openapi3 asks for this on every request, and making it would cost more than the answer."""
        return super().model_json_schema(*arguments, **options)


class Shown(BaseModel):
    """Part of a response. Whatever it does not declare is left out."""

    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)


class ById(Given):
    id: Name


class Routes(APIBlueprint):
    def __init__(self, topic: str) -> None:
        super().__init__(topic.lower(), __name__, url_prefix="/api", abp_tags=[Tag(name=topic)])

    def on(
        self,
        method: str,
        rule: str,
        audience: Role,
        status: int = 200,
        files: tuple[str, ...] = (),
        reads: bool = False,
    ) -> Callable[[Handler], Handler]:
        """A handler returns a `Shown`, nothing, or a response of one of the media types in `files`.

        `reads` says that it writes nothing, whatever its method.
        """

        def declare(handler: Handler) -> Handler:
            @wraps(handler)
            def view(**given: Any) -> Response:
                names_model = "model" in request.args or "model" in getattr(given.get("body"), "model_fields_set", ())
                with _room_to_wait(may_wait=bool(names_model) or not (reads or request.method in READING_METHODS)):
                    result = handler(**given)
                if isinstance(result, BaseModel):
                    return Response(result.model_dump_json(), status, mimetype="application/json")
                return Response(status=204) if result is None else result

            returned = get_type_hints(handler)["return"]
            success: dict[int | str, Any] = {204: None} if returned is type(None) else {status: returned}
            if files:
                success = {status: {"content": {kind: {} for kind in files}}}
            view.audience = audience  # type: ignore[attr-defined]
            return getattr(self, method.lower())(
                rule,
                operation_id=handler.__name__,
                responses={**success, 422: dict(_PROBLEM), "default": dict(_PROBLEM)},
                security=None if audience is Role.STRANGER else [{"bearer": []}, {"cookie": []}],
                openapi_extensions={"x-audience": audience.name.lower()},
            )(view)

        return declare


@contextmanager
def _room_to_wait(*, may_wait: bool) -> Iterator[None]:
    """A write may wait for an import, and a named model for its first fit. They must leave threads for readers."""
    if not may_wait:
        yield
    elif service().waiting.acquire(timeout=1):
        try:
            yield
        finally:
            service().waiting.release()
    else:
        raise ServiceUnavailable("Too many requests are waiting for an import or a fit. Try again.", retry_after=5)
