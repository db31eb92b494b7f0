"""Every error as problem+json (RFC 9457)."""

from http import HTTPStatus

from flask import Flask, Response, request
from pydantic import BaseModel, ValidationError
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from reciproca.community.posting import OverBudgetError
from reciproca.errors import InputError, NotFoundError, ReciprocaError

MEDIA_TYPE = "application/problem+json"
MOST_FAULTS_NAMED = 5


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    """The cause and the fix, in words that can be shown to a user."""


def problem(status: int, detail: str) -> Response:
    text = detail.encode(errors="replace").decode()
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=text)
    return Response(body.model_dump_json(), status, mimetype=MEDIA_TYPE)


def invalid_request(error: ValidationError) -> Response:
    faults = (f"{'.'.join(map(str, fault['loc'])) or 'The body'}: {fault['msg']}" for fault in error.errors())
    return problem(422, ". ".join(list(faults)[:MOST_FAULTS_NAMED]) + ".")


def report_errors(app: Flask) -> None:
    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Response:
        response = problem(error.code or 500, error.description or "")
        response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
        return response

    @app.errorhandler(RequestEntityTooLarge)
    def too_large(error: RequestEntityTooLarge) -> Response:
        most = f"{(request.max_content_length or 0) >> 20} MiB and {request.max_form_parts} files"
        return problem(413, f"This request may have up to {most}.")

    @app.errorhandler(InputError)
    def unusable(error: InputError) -> Response:
        status = 404 if isinstance(error, NotFoundError) else 409 if isinstance(error, OverBudgetError) else 422
        return problem(status, str(error))

    @app.errorhandler(ReciprocaError)
    def unavailable(error: ReciprocaError) -> Response:
        app.logger.error("%s", error)  # it names paths and addresses, which are not for callers
        return problem(503, "The database cannot be used at the moment. The server's log says why.")
