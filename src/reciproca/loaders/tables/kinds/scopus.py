"""Scopus's CSV export, in the dialects from before and since 2023."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from reciproca.loaders.bibliography.identifiers import numeric_id, source_ids
from reciproca.loaders.bibliography.names import SUFFIX, letters, listed_names, surname_first
from reciproca.loaders.bibliography.papers import (
    A_VOLUME,
    Author,
    Paper,
    UnusableError,
    items,
    share_addresses,
    sheet_papers,
)
from reciproca.loaders.tables.recognition import TableKind

_MOST_ADDRESS_PARTS = 30
_END = ","  # which no part can be
_NOT_AVAILABLE = re.compile(r"\[No [\w ]+ (available|found)\]")


def _paper(cells: Mapping[str, str]) -> Paper:
    row = {name: "" if _NOT_AVAILABLE.fullmatch(str(text)) else text for name, text in cells.items()}
    if row["document_type"].lower() == "conference review":
        raise UnusableError(A_VOLUME)
    authors = _authors(row)
    addresses = items(row["affiliations"])
    _assign_addresses(authors, items(row["authors_with_affiliations"]), addresses)
    if not row["authors_with_affiliations"]:
        share_addresses(authors, addresses, complete=True)
    return Paper(
        row["title"],
        authors,
        ids=[*source_ids(row["eid"], row["link"]), numeric_id("pmid", row["pubmed_id"])],
        doi=row["doi"],
        year=row["year"],
        venue=row["source_title"],
        abstract=row["abstract"],
        references=row["references"].split("; "),
    )


def _authors(row: Mapping[str, str]) -> list[Author]:
    ids = items(row["author_s_id"])
    if row["author_full_names"]:  # Wilson, Lauren N. (58975547800)
        parts = [re.split(r" ?\((\d+)\)$", name) for name in items(row["author_full_names"])]
        authors = [Author(surname_first(name), numeric_id("scopus", "".join(rest))) for name, *rest in parts]
    else:
        names = items(row["authors"] if ";" in row["authors"] else row["authors"].replace(",", ";"))
        if ";" not in row["authors"] and len(names) != len(ids):  # some commas stand inside a name
            names = listed_names(row["authors"])
        authors = [Author(surname_first(name)) for name in names]
    if len(ids) == len(authors):
        for author, digits in zip(authors, ids, strict=True):
            author.person = author.person or numeric_id("scopus", digits)
    return authors


def _assign_addresses(authors: Sequence[Author], entries: Sequence[str], addresses: Sequence[str]) -> None:
    """An entry is a name and that author's addresses, all joined by commas."""
    known: dict[str, Any] = {}  # a tree of the addresses' parts
    for address in addresses:
        node = known
        for part in address.split(",", _MOST_ADDRESS_PARTS):
            node = node.setdefault(part.lstrip(), {})
        node[_END] = {}
    surnames = [letters((author.name or "").partition(",")[0]) for author in authors]
    place = -1
    for entry in entries:
        parts = entry.split(", ")
        is_next = place + 1 < len(authors) and letters(parts[0]).startswith(surnames[place + 1])
        if is_next or len(entries) == len(authors):
            place += 1
            has_given_part = "," in (authors[place].name or "") and letters(parts[0]) == surnames[place]
            parts = [part for part in parts[1:] if not SUFFIX.fullmatch(part)][has_given_part:]
        elif len(entries) < len(authors):
            return  # someone is missing, and the rest cannot be told apart from them
        if place >= 0:
            authors[place].affiliations += _separated(", ".join(parts), known)


def _separated(run: str, known: Mapping[str, Any]) -> Iterator[str]:
    """Only the paper's own list of addresses shows where one ends and the next begins."""
    parts, start = run.split(","), 0
    while start < len(parts):
        node, end = known, len(parts)
        for place in range(start, min(len(parts), start + _MOST_ADDRESS_PARTS)):
            if not (node := node.get(parts[place].lstrip(), {})):
                break
            if _END in node:
                end = place + 1
        if address := ",".join(parts[start:end]).lstrip(", "):
            yield address
        start = end


KINDS = [
    TableKind(
        "Scopus",
        ["title titles document_title", "authors author_s"],
        [
            "author_full_names",
            "author_s_id author_s_ids author_ids",
            "year",
            "source_title",
            "doi",
            "link",
            "affiliations",
            "authors_with_affiliations",
            "abstract",
            "references",
            "pubmed_id",
            "document_type",
            "eid",
        ],
        partial(sheet_papers, to_paper=_paper),
        signature=["eid", "author_s_id", "authors_with_affiliations"],
    )
]
