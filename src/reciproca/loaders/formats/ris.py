"""RIS, as Scopus, Zotero, EndNote, Mendeley, Google Scholar and publishers write it."""

import re
from collections.abc import Iterator

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.bibliography.identifiers import numeric_id, source_ids
from reciproca.loaders.bibliography.names import surname_first
from reciproca.loaders.bibliography.papers import (
    A_VOLUME,
    Author,
    Paper,
    UnusableError,
    items,
    plain,
    read_papers,
    share_addresses,
)
from reciproca.loaders.bibliography.tagged import Tagged, tagged_records
from reciproca.loaders.files import InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.report import FileReport

_FIELD = re.compile(r"\s*([A-Z][A-Z0-9])(?:\s\s-|\s-(?!\S))")


def recognises(file: InputFile) -> bool:
    return re.search(r"^[ \t]*TY\s{1,2}- ?\w", file.head, re.MULTILINE) is not None


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    return read_papers(tagged_records(file, report, _FIELD, once=["TY"], end="ER"), _paper, report)


def _paper(record: Tagged) -> Paper:
    kind = record.first("TY").upper()
    if kind == "JFULL" or record.first("M3").lower() == "conference review":
        raise UnusableError(A_VOLUME)
    # An edited book lists its editors where others list their authors.
    bylines = [] if kind == "EDBOOK" else record.values("AU") or record.values("A1")
    names = [name for byline in bylines for name in items(plain(byline) or "")]
    authors = [Author(surname_first(name)) for name in names if not re.fullmatch(r"et al\.?|\[.*\]", name)]
    ids = source_ids(*record.values("UR", "AN", "ID", "L2"))
    database = record.first("DB", "DP").lower()
    is_scopus = database == "scopus" or any(known.startswith("scopus:") for known in ids)
    share_addresses(authors, record.lines("AD"), complete=is_scopus)
    pmid = record.first("C2") if is_scopus else record.first("AN") if database in ("pubmed", "nlm") else None
    links = (link for link in record.values("UR", "L2", "L3", "M3") if re.search(r"^10\.|doi\.org/", link))
    notes = (re.search(r"\bReferences: (.*?)(?:Correspondence Address:|$)", note) for note in record.values("N1"))
    return Paper(
        record.first("TI", "T1", "CT", "BT", "ST"),
        authors,
        ids=[*ids, numeric_id("pmid", pmid)],
        doi=record.first("DO", "DI") or next(links, None),
        year=" ".join(record.values("PY", "Y1", "DA")),
        venue=record.first("JF", "T2", "JO", "BT", "C3", "JA", "J2"),
        abstract=record.first("AB", "N2"),
        references=record.lines("CR") + [cited for note in notes if note for cited in note[1].split("; ")],
    )


FORMAT = Format("RIS", recognises, read)
