"""AMiner's citation data from version 10 on: JSON lines, or one array."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.bibliography.json_records import is_json, json_records
from reciproca.loaders.bibliography.papers import Author, Paper, from_inverted_index, read_papers
from reciproca.loaders.files import InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.report import FileReport

_without_mongo_types = partial(re.compile(r"Number(?:Int|Long)\((-?\d+)\)").sub, r"\1")


def recognises(file: InputFile) -> bool:
    own_key = re.search(r'"(n_citation|indexed_abstract|page_start|org|raw)"\s*:', file.head)
    return is_json(file) and own_key is not None and '"title"' in file.head


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    return read_papers(json_records(file, report, _without_mongo_types), _paper, report)


def _paper(record: dict[str, Any]) -> Paper:
    venue = record.get("venue") or {}
    index = (record.get("indexed_abstract") or {}).get("InvertedIndex")
    return Paper(
        record.get("title"),
        [_author(author) for author in record.get("authors") or ()],
        ids=[_id(record)],
        doi=record.get("doi"),
        year=record.get("year"),
        venue=venue if isinstance(venue, str) else venue.get("raw") or venue.get("name") or venue.get("name_d"),
        abstract=record.get("abstract") or from_inverted_index(index),
        references=[f"aminer:{cited}" for cited in record.get("references") or ()],
    )


def _author(author: str | dict[str, Any]) -> Author:
    if isinstance(author, str):
        return Author(author)
    affiliations = author.get("orgs") or [author.get("org")]
    return Author(author.get("name"), _id(author), author.get("orcid"), list(filter(None, affiliations)))


def _id(record: dict[str, Any]) -> str | None:
    identifier = record.get("id") or record.get("_id")
    return f"aminer:{identifier}" if identifier else None


FORMAT = Format("AMiner papers", recognises, read, priority=-1)
