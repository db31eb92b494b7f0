"""PubMed's CSV export. Its names are initials, so unlike those of your own tables they are not taken for people."""

from collections.abc import Mapping
from functools import partial

from reciproca.loaders.bibliography.identifiers import numeric_id
from reciproca.loaders.bibliography.names import surname_first
from reciproca.loaders.bibliography.papers import Author, Paper, sheet_papers
from reciproca.loaders.tables.recognition import TableKind


def _paper(row: Mapping[str, str]) -> Paper:
    names = row["authors"].partition(";")[0].removesuffix(".").split(", ")  # groups follow the semicolon
    return Paper(
        row["title"],
        [Author(surname_first(name)) for name in names if name and name != "et al"],
        ids=[numeric_id("pmid", row["pmid"])],
        doi=row["doi"],
        year=row["publication_year"],
        venue=row["journal_book"],
    )


KINDS = [
    TableKind(
        "PubMed",
        ["title", "authors"],
        ["pmid", "doi", "publication_year", "journal_book"],
        partial(sheet_papers, to_paper=_paper),
        signature=["journal_book"],
    )
]
