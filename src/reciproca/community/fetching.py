"""Fetch papers from a service."""

import os
from collections.abc import Sequence
from pathlib import Path

from reciproca.community.database import Database

MOST_WORKS = 200_000


class Fetching(Database):
    def fetch_openalex(
        self,
        *,
        institution: str | Sequence[str] = (),
        author: str | Sequence[str] = (),
        topic: str | Sequence[str] = (),
        since: int | None = None,
        until: int | None = None,
        out: str | os.PathLike[str] | None = None,
        max_works: int = MOST_WORKS,
        api_key: str | None = None,
    ) -> Path:
        """Download works from OpenAlex, and return the file, which `import_files` reads.

        Institutions go by ROR, id or name, authors by ORCID, and topics by id or name. A work must match one
        of each kind that is given. After an interruption, the same call resumes. The key defaults to
        `OPENALEX_API_KEY`.
        """
        import requests

        from reciproca.loaders.openalex_api import OpenAlex
        from reciproca.loaders.openalex_download import download, works_filter

        with requests.Session() as session:
            api = OpenAlex(session, api_key)
            filters = works_filter(api, _several(institution), _several(author), _several(topic), since, until)
            return download(api, filters, Path(out).expanduser() if out else None, max_works, self._progress)


def _several(values: str | Sequence[str]) -> Sequence[str]:
    return [values] if isinstance(values, str) else values
