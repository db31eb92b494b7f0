"""Find the paper that a reference means: by id, by a DOI inside it, or by title and year."""

import polars as pl

from reciproca.loaders.bibliography.identifiers import bare_doi
from reciproca.loaders.identity.names import folded

# A shorter title, such as "Machine learning", is too easily the name of a journal.
FEWEST_TITLE_WORDS = 3

_CLAUSE = r"""[^.,;:?!()\[\]"“”]+"""


def paper_keys(records: pl.DataFrame) -> pl.DataFrame:
    """node, key: every id and DOI by which each record is known."""
    others = records.select("node", key="other_ids").explode("key")
    keys = [pl.col("id"), bare_doi(pl.col("id")), bare_doi(pl.col("doi"))]
    return pl.concat([others, *(records.select("node", key=key) for key in keys)]).drop_nulls().unique()


def resolve_references(records: pl.DataFrame, keys: pl.DataFrame, papers: pl.DataFrame) -> pl.DataFrame:
    """paper, cited. References to papers that are not in the database are left out."""
    listed = records.select("paper", text="references").explode("text").drop_nulls()
    texts = listed.select(pl.col("text").unique())
    found = []
    doi = bare_doi(pl.col("text"))
    for key in (pl.col("text"), doi, doi.str.strip_chars_end(".,;)]>\"'")):
        found.append(texts.with_columns(key=key).join(keys, on="key").select("text", cited="paper"))
        texts = texts.join(found[-1], on="text", how="anti")
    found.append(_by_title(texts.filter(pl.col("text").str.contains(" ", literal=True)), papers))
    citations = listed.join(pl.concat(found), on="text").select("paper", "cited")
    return citations.filter(pl.col("paper") != pl.col("cited")).unique().sort("paper", "cited")


def _by_title(texts: pl.DataFrame, papers: pl.DataFrame) -> pl.DataFrame:
    """A title starts at punctuation, so its first clause is looked up among the clauses of the reference."""
    if texts.is_empty():
        return pl.DataFrame(schema={"text": pl.String, "cited": pl.Int32})
    text, title = pl.col("text"), pl.col("title")
    titles = papers.lazy().select(
        "year",
        "doi",
        cited=pl.int_range(pl.len(), dtype=pl.Int32),
        title=folded(title),
        clause=folded(title.str.extract(f"({_CLAUSE})")),
    )
    return (
        texts.lazy()
        .with_columns(year=text.str.extract_all(r"\b(?:1[5-9]|20)\d\d").list.unique())
        .explode("year")
        .with_columns(pl.col("year").cast(pl.Int64), clause=text.str.extract_all(_CLAUSE))
        .explode("clause")
        .with_columns(folded(pl.col("clause")))
        .join(titles.filter(title.str.count_matches("-") >= FEWEST_TITLE_WORDS - 1), on=["clause", "year"])
        .filter(pl.col("doi").is_null() | bare_doi(text).is_null())  # two DOIs would have matched already
        .filter((folded(text) + "-").str.find_many(pl.concat_list(title + "-")).list.len() > 0)
        .unique(["text", "cited"])
        .filter(title.str.len_bytes() == title.str.len_bytes().max().over("text"))
        .filter(pl.len().over("text") == 1)
        .select("text", "cited")
        .collect(engine="streaming")
    )
