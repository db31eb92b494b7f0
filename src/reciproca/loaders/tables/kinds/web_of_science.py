"""Web of Science's exports as tables: headed by tags or, in the Excel export, by words."""

from functools import partial

from reciproca.loaders.bibliography.papers import sheet_papers
from reciproca.loaders.bibliography.web_of_science import to_paper
from reciproca.loaders.tables.recognition import TableKind

KINDS = [
    TableKind(
        "Web of Science",
        ["ti article_title", "au authors"],
        [
            "af author_full_names",
            "so source_title",
            "ab abstract",
            "c1 addresses",
            "rp reprint_addresses",
            "ri researcher_ids",
            "oi orcids",
            "cr cited_references",
            "py publication_year",
            "ea early_access_date",
            "di doi",
            "pm pubmed_id",
            "ut ut_unique_wos_id ut_unique_id",
        ],
        partial(sheet_papers, to_paper=to_paper),
        signature=["ut", "ut_unique_wos_id", "ut_unique_id", "ti"],
    )
]
