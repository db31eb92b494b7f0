"""AMiner's papers as tagged text: AMiner-Paper.txt, and the citation data up to version 9."""

import re
from collections.abc import Iterator

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.bibliography.names import listed_names
from reciproca.loaders.bibliography.papers import Author, Paper, items, read_papers
from reciproca.loaders.bibliography.tagged import Tagged, tagged_records
from reciproca.loaders.files import InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.report import FileReport

_FIELD = re.compile(r"#(index|year|conf|citation|arnetid|[*@otc%!])")


def recognises(file: InputFile) -> bool:
    return all(re.search(tag, file.head, re.MULTILINE) for tag in (r"^#\*", "^#@", "^#index"))


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    return read_papers(tagged_records(file, report, _FIELD, once=["index", "*"]), _paper, report)


def _paper(record: Tagged) -> Paper:
    byline = record.first("@")
    # The files that have affiliations put semicolons between names. The others put commas.
    names = items(byline) if "o" in record.by_tag or ";" in byline else listed_names(byline)
    authors = [Author(name) for name in names]
    if len(addresses := record.first("o").split(";")) == len(authors):
        for author, address in zip(authors, map(str.strip, addresses), strict=True):
            author.affiliations = [] if address == "-" else [address]
    return Paper(
        record.first("*"),
        authors,
        ids=[f"aminer:{index}" for index in record.values("index")],
        year=record.first("t", "year"),
        venue=record.first("c", "conf"),
        abstract=record.first("!"),
        references=[f"aminer:{cited}" for line in record.values("%") for cited in items(line)],
    )


FORMAT = Format("AMiner papers", recognises, read)
