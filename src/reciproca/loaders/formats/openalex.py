"""OpenAlex works: pages from the API, or lines from the snapshot."""

import re
from collections.abc import Iterator
from typing import Any

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.bibliography.identifiers import source_ids
from reciproca.loaders.bibliography.json_records import is_json, json_records
from reciproca.loaders.bibliography.papers import (
    A_VOLUME,
    Author,
    Paper,
    UnusableError,
    from_inverted_index,
    read_papers,
)
from reciproca.loaders.files import InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.report import FileReport

FIELDS = "id,doi,ids,title,type,publication_year,primary_location,authorships,abstract_inverted_index,referenced_works"

_VOLUMES = ("proceedings", "proceedings-series", "journal", "journal-issue", "journal-volume", "book-series")
_NOBODY = ("openalex:A9999999999", "openalex:A5317838346")  # stand for unknown and for deleted authors


def recognises(file: InputFile) -> bool:
    has_work = re.search(r'"id": ?"https:\\?/\\?/openalex\.org\\?/W\d|"authorships":', file.head)
    return is_json(file) and has_work is not None


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    def works() -> Iterator[tuple[int, Any]]:
        for line, value in json_records(file, report):
            is_page = isinstance(value, dict) and isinstance(value.get("results"), list)
            yield from ((line, work) for work in (value["results"] if is_page else [value]))

    return read_papers(works(), _paper, report)


def _paper(work: dict[str, Any]) -> Paper:
    if work.get("type") == "grant":
        raise UnusableError("a grant, not a paper")
    if work.get("type") in _VOLUMES or work.get("type_crossref") in _VOLUMES:
        raise UnusableError(A_VOLUME)
    location = work.get("primary_location") or {}
    source = location.get("source") or work.get("host_venue") or {}
    return Paper(
        work.get("title") or work.get("display_name"),
        [_author(authorship) for authorship in work.get("authorships") or ()],
        ids=[_prefixed(work.get("id")), *source_ids((work.get("ids") or {}).get("pmid"))],
        doi=work.get("doi"),
        year=work.get("publication_year") or work.get("publication_date"),
        venue=source.get("display_name") or location.get("raw_source_name"),
        abstract=from_inverted_index(work.get("abstract_inverted_index")) or work.get("abstract"),
        references=list(filter(None, map(_prefixed, work.get("referenced_works") or ()))),
    )


def _author(authorship: dict[str, Any]) -> Author:
    profile = authorship.get("author") or {}
    person = _prefixed(profile.get("id"))
    if person in _NOBODY:
        profile, person = {}, None
    name, printed = profile.get("display_name") or "", authorship.get("raw_author_name") or ""
    if not name or (_spelt_words(name) < 2 <= _spelt_words(printed)):
        name = printed
    institutions = [institution.get("display_name") for institution in authorship.get("institutions") or ()]
    addresses = authorship.get("raw_affiliation_strings") or [authorship.get("raw_affiliation_string")]
    return Author(name, person, profile.get("orcid"), list(filter(None, institutions)) or list(filter(None, addresses)))


def _spelt_words(name: str) -> int:
    return len(re.findall(r"\w{3,}|\b[A-Z][a-z]\b", name))


def _prefixed(address: str | None) -> str | None:
    return f"openalex:{address.rpartition('/')[2]}" if address else None


FORMAT = Format("OpenAlex", recognises, read)
