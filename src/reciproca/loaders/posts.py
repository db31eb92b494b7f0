"""What every reader of questions and answers shares: sites, their users, and tags."""

import polars as pl

from reciproca.graph_schema.facts import DEFAULT_SITE, Facts
from reciproca.loaders.bibliography.identifiers import digests

REACTION_KINDS = {"view": "view", "comment": "comment"} | dict.fromkeys(
    ("favourite", "favorite", "bookmark"), "favourite"
)

_NAME_ADDRESS_OR_ORCID = r"[\s@]|^(\d{4}-){3}\d{3}[\dX]$"


def user_reference(user: pl.Expr, site: str) -> pl.Expr:
    """A site has its own ids. A name, address or ORCID means the person that it means in any table.

    On the default site, so does any id but a number: the user's own tables share one id space.
    """
    shared = user.str.contains(r"[^\d-]" if site == DEFAULT_SITE else _NAME_ADDRESS_OR_ORCID)
    shared |= user.str.contains(_NAME_ADDRESS_OR_ORCID) | user.str.starts_with(f"{site}:")
    return pl.when(shared).then(user).otherwise(f"{site}:" + user)


def tag_list(text: pl.Expr) -> pl.Expr:
    """From `<a><b>`, `|a|b|`, `a; b` or `a, b`."""
    tags = text.str.to_lowercase().str.extract_all(r"[^<>|;,；，]+").list.eval(pl.element().str.strip_chars(" \t[]'\""))
    return tags.list.filter(pl.element() != "").list.unique(maintain_order=True)


def on_site(facts: Facts, site: str) -> Facts:
    return {name: rows.with_columns(site=pl.lit(site)) for name, rows in facts.items()}


def with_content_ids(rows: pl.DataFrame, *content: str) -> pl.DataFrame:
    """A post without an id gets one from its content, the same in any file."""
    missing = rows["id"].is_null().arg_true()
    contents = rows[list(content)][missing].iter_rows()
    ids = digests(pl.Series([repr(values) for values in contents], dtype=pl.String))
    return rows.with_columns(rows["id"].clone().scatter(missing, ids))
