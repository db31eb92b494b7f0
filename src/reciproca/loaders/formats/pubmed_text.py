"""PubMed's tagged text, also called MEDLINE or nbib."""

import re
from collections.abc import Iterator

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.bibliography.identifiers import numeric_id
from reciproca.loaders.bibliography.names import surname_first
from reciproca.loaders.bibliography.papers import Author, Paper, read_papers
from reciproca.loaders.bibliography.tagged import Tagged, tagged_records
from reciproca.loaders.files import InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.report import FileReport

_FIELD = re.compile(r"([A-Z]{2,4})\s{0,2}-(?!\S)")
_NOT_AUTHORS = ("CN", "ED", "FED", "FIR", "IR")  # groups, editors and investigators


def recognises(file: InputFile) -> bool:
    return re.search(r"^PMID- *\d", file.head, re.MULTILINE) is not None


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    return read_papers(tagged_records(file, report, _FIELD, once=["PMID"]), _paper, report)


def _paper(record: Tagged) -> Paper:
    dois = (value for value in record.values("LID", "AID") if value.endswith("[doi]"))
    return Paper(
        record.first("TI", "TT", "BTI"),
        _authors(record),
        ids=[numeric_id("pmid", record.first("PMID"))],
        doi=next(dois, None),
        year=record.first("DP"),
        venue=record.first("JT", "TA", "BTI"),
        abstract=record.first("AB", "OAB"),
    )


def _authors(record: Tagged) -> list[Author]:
    """Each is a full name (FAU), a short one (AU) or both, followed by their addresses and ORCID."""
    authors: list[Author] = []
    current, previous_tag = Author(None), ""
    for tag, lines in record.fields:
        value = " ".join(lines)
        if tag == "FAU" or (tag == "AU" and previous_tag != "FAU"):
            # Before 2014 the first author's address stood above the names.
            earlier = current.affiliations if current.name is None else []
            authors.append(current := Author(surname_first(value, abbreviated=tag == "AU"), affiliations=earlier))
        elif tag in _NOT_AUTHORS:
            current = Author(value)
        elif tag == "AD":
            current.affiliations.append(value)
        elif tag == "AUID" and value.startswith("ORCID"):
            current.orcid = value
        previous_tag = tag
    return authors


FORMAT = Format("PubMed", recognises, read)
