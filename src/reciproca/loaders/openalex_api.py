"""Ask OpenAlex's API one thing at a time, within its rate limits, and try again when it falters."""

import os
import time
from typing import Any

import requests

from reciproca.errors import InputError, NotFoundError, ReciprocaError

DEFAULT_ADDRESS = "https://api.openalex.org"
TIMEOUT = 30
RETRY_WAITS = (1, 2, 4, 8, 16)
LONGEST_WAIT = 60
SECONDS_PER_REQUEST = 0.02  # half of the permitted 100 a second

_SLOW_DOWN = (403, 429)
_KEY_ADVICE = "Set OPENALEX_API_KEY to the free key from https://openalex.org/settings/api."


class UnavailableError(ReciprocaError):
    """OpenAlex does not answer now, but may later."""


class OpenAlex:
    def __init__(self, session: requests.Session, api_key: str | None = None) -> None:
        self._session = session
        self._address = (os.environ.get("OPENALEX_URL") or DEFAULT_ADDRESS).rstrip("/")
        self._key = (api_key or os.environ.get("OPENALEX_API_KEY") or "").strip() or None
        self._next_request = 0.0
        session.headers["User-Agent"] = "reciproca"

    def get(self, path: str, **parameters: str | int) -> dict[str, Any]:
        for wait in (*RETRY_WAITS, None):
            try:
                response = self._request(path, parameters)
                if response.ok:
                    return dict(response.json())
            except (requests.RequestException, TypeError, ValueError) as error:
                # Its message holds the address, and so the key.
                trouble, asked_wait = type(error).__name__, 0.0
            else:
                trouble, asked_wait = f"status {response.status_code}", self._wait_asked_by(response)
            if wait is not None:
                time.sleep(max(wait, asked_wait))
        raise UnavailableError(f"{self._address} gave no usable answer in {len(RETRY_WAITS) + 1} tries ({trouble}).")

    def _request(self, path: str, parameters: dict[str, str | int]) -> requests.Response:
        if (early := self._next_request - time.monotonic()) > 0:
            time.sleep(early)
        self._next_request = time.monotonic() + SECONDS_PER_REQUEST
        query = {**parameters, "api_key": self._key}
        return self._session.get(f"{self._address}/{path}", params=query, timeout=TIMEOUT)

    def _wait_asked_by(self, response: requests.Response) -> float:
        """Raises unless trying again soon could help."""
        status = response.status_code
        if status == 401:
            raise InputError(f"OpenAlex did not accept the API key. {_KEY_ADVICE}")
        if status == 404:
            raise NotFoundError("OpenAlex has no such record.")
        if status < 500 and status not in _SLOW_DOWN:
            reason = " ".join(response.text.replace(self._key or "\0", "…").split())[:300]
            raise InputError(f"OpenAlex refused the request: {reason}")
        wait = _seconds(response.headers.get("Retry-After"))
        if status in _SLOW_DOWN and not wait and response.headers.get("X-RateLimit-Remaining") == "0":
            wait = _seconds(response.headers.get("X-RateLimit-Reset"))
        if wait <= LONGEST_WAIT:
            return wait
        cause = "Today's OpenAlex allowance is spent" if status in _SLOW_DOWN else "OpenAlex is out of service"
        advice = "" if self._key else f" {_KEY_ADVICE}"
        raise UnavailableError(f"{cause} for another {wait // 3600:.0f} h {wait % 3600 // 60:.0f} min.{advice}")


def _seconds(header: str | None) -> float:
    return float(header) if header and header.isdecimal() else 0.0
