"""DBLP's XML: the whole dump, or one person's page."""

from collections.abc import Iterator

import polars as pl

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.bibliography.identifiers import bare_orcid
from reciproca.loaders.bibliography.papers import A_VOLUME, Author, Paper, UnusableError, read_papers
from reciproca.loaders.bibliography.xml_records import Element, root_name, text_of, xml_records
from reciproca.loaders.files import InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.report import FileReport

_PAPERS = ("article", "inproceedings", "incollection", "book", "phdthesis", "mastersthesis", "data", "proceedings")


def recognises(file: InputFile) -> bool:
    return root_name(file) in ("dblp", "dblpperson")


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    profiles: list[Facts] = []

    def publications() -> Iterator[tuple[int, Element]]:
        for line, record in xml_records(file, (*_PAPERS, "www", "person")):
            if record.tag in _PAPERS:
                yield line, record
            elif record.tag == "www":
                report.note("home page records (`www`) are not papers, and were left out")
            elif not profiles and record.find("author[@pid]") is not None:  # any later ones are namesakes
                profiles.append(_profile(record))

    yield from read_papers(publications(), _paper, report)
    yield from profiles


def _paper(record: Element) -> Paper:
    if record.tag == "proceedings":
        raise UnusableError(A_VOLUME)
    fields = {child.tag: child for child in record}
    links = (text_of(link) for link in record.iterchildren("ee"))
    return Paper(
        text_of(fields.get("title")),
        [_author(person) for person in record.iterchildren("author")],
        ids=[record.get("key") and f"dblp:{record.get('key')}"],
        doi=next((link for link in links if "doi." in link and "/10." in link), None),
        year=text_of(fields.get("year")),
        venue=text_of(fields.get("journal", fields.get("booktitle"))),
        references=[f"dblp:{cited.text}" for cited in record.iterchildren("cite") if "/" in text_of(cited)],
    )


def _author(person: Element) -> Author:
    return Author(text_of(person), person.get("pid") and f"dblp:{person.get('pid')}", person.get("orcid"))


def _profile(record: Element) -> Facts:
    owner = _author(record.find("author[@pid]"))
    links = (text_of(link) for link in record.iterchildren("url"))
    current = (note for note in record.iterfind("note[@type='affiliation']") if note.get("label") is None)
    profile = {
        "person": owner.person,
        "name": owner.name,
        "orcid": next((link for link in links if "orcid.org" in link), None),
        "institution": next(map(text_of, current), None),
    }
    people = pl.DataFrame([profile], schema=dict.fromkeys(profile, pl.String))
    return {"people": people.with_columns(bare_orcid(pl.col("orcid")))}


FORMAT = Format("DBLP", recognises, read)
