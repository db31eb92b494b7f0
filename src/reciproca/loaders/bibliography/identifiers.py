"""Identifiers of papers and people, each in one spelling."""

import hashlib
import re

import polars as pl

from reciproca.loaders.identity.names import folded

_SOURCE_IDS = {
    "scopus": re.compile(r"\b(2-s2\.0-\d+)"),
    "wos": re.compile(r"\b(?:WOS|ISI):(\w{15})\b"),
    "dblp": re.compile(r"dblp\.(?:org|uni-trier\.de)/rec/(?:bib/)?([\w/-]+)"),
    "openalex": re.compile(r"openalex\.org/(W\d+)"),
    "pmid": re.compile(r"(?:pubmed\.ncbi\.nlm\.nih\.gov/|ncbi\.nlm\.nih\.gov/pubmed/|MEDLINE:|PMID: ?)(\d+)"),
}
_ESCAPED_IN_LINKS = {"%2f": "/", "%28": "(", "%29": ")", "%3c": "<", "%3e": ">", "%3a": ":", "%3b": ";"}

CONTENT_ID = r"^paper-[0-9a-f]{16}$"


def source_ids(*texts: str | None) -> list[str]:
    """The prefixed ids that a record's own links and accession numbers give."""
    text = " ".join(filter(None, texts))
    return [f"{prefix}:{found[1]}" for prefix, pattern in _SOURCE_IDS.items() if (found := pattern.search(text))]


def numeric_id(prefix: str, text: str | None) -> str | None:
    digits = (text or "").strip().removesuffix(".0")
    return f"{prefix}:{digits}" if digits.isdecimal() else None


def bare_doi(text: pl.Expr) -> pl.Expr:
    """The first DOI in a text or a link, in lower case."""
    doi = text.str.extract(r"(?-u:\b)(10\.[0-9]{4,9}(?:\.[0-9]+)*(?:/|%2[Ff])\S+)").str.to_lowercase()
    return doi.str.replace_many(_ESCAPED_IN_LINKS).str.strip_chars_end(".,;")


def bare_orcid(text: pl.Expr) -> pl.Expr:
    digits = text.str.to_uppercase().str.replace_all(r"^.*ORCID(\.ORG)?[/:]|[\s\p{Pd}]|/$", "")
    return digits.str.extract(r"^(\d{15}[\dX])$").str.replace(r"(.{4})(.{4})(.{4})(.{4})", "$1-$2-$3-$4")


def content_ids(rows: pl.DataFrame, *content: pl.Expr | str) -> pl.Series:
    """For rows with neither `id` nor `doi`: the same content gives the same id in any file."""
    joined = pl.concat_str(*content, separator=" ", ignore_nulls=True)
    texts = rows.select(folded(pl.when(pl.col("id").is_null() & pl.col("doi").is_null()).then(joined)))
    return "paper-" + digests(texts.to_series())


def digests(texts: pl.Series, size: int = 8) -> pl.Series:
    """For ids that are stored. Unlike polars' own hash, these never change, and they keep no name readable."""
    hashed = [None if t is None else hashlib.blake2b(t.encode(), digest_size=size).hexdigest() for t in texts.to_list()]
    return pl.Series(hashed, dtype=pl.String)
