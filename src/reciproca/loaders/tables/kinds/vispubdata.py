"""vispubdata, the table of IEEE VIS papers."""

import re
from collections.abc import Mapping
from functools import partial

from reciproca.loaders.bibliography.papers import Author, Paper, items, plain, sheet_papers
from reciproca.loaders.tables.recognition import TableKind


def _paper(row: Mapping[str, str]) -> Paper:
    names = items(plain(row["authornames_deduped"] or row["authornames"]) or "")
    addresses = (plain(row["authoraffiliation"]) or "").split(";")
    if len(addresses) < len(names) or any(addresses[len(names) :]):
        addresses = [""] * len(names)
    return Paper(
        row["title"],
        [Author(name, affiliations=[address]) for name, address in zip(names, addresses, strict=False)],
        doi=row["doi"],
        year=row["year"],
        venue=row["venue"],
        abstract=row["abstract"],
        # In places, the first DOI of a list has lost its first digit.
        references=items(re.sub(r"^0\.", "10.", row["internalreferences"].lower())),
    )


KINDS = [
    TableKind(
        "vispubdata",
        ["title paper_title"],
        [
            "authornames_deduped deduped_author_names",
            "authornames author_names",
            "authoraffiliation author_affiliation",
            "venue conference journal",
            "year",
            "doi paper_doi",
            "abstract",
            "internalreferences internal_references references",
        ],
        partial(sheet_papers, to_paper=_paper),
        signature=["authornames_deduped", "deduped_author_names", "internalreferences"],
    )
]
