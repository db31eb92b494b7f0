"""What every reader of questions and answers shares: sites, their users, and tags."""

import polars as pl

from reciproca.errors import InputError
from reciproca.graph_schema.facts import DEFAULT_SITE, Facts

_NAME_ADDRESS_OR_ORCID = r"[\s@]|^(\d{4}-){3}\d{3}[\dX]$"
_DAY = 86_400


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


def require_one_site(stored: pl.DataFrame, arriving: pl.DataFrame, *, is_dump: bool) -> None:
    """Refuse to mix two sites under the default name. Both frames hold table, id, question and time of posts.

    A post never changes its date. A dump must also show that it continues what is stored.
    """
    posts = pl.concat([stored, arriving]).group_by("table", "id").agg(copies=pl.len(), gap=_spread(pl.col("time")))
    repeated = posts.filter(pl.col("copies") > 1)
    clashes = (repeated["gap"] > _DAY).sum() * 2 > repeated.height
    old_ids, new_ids = (pl.concat([p["id"], p["question"].drop_nulls()]) for p in (stored, arriving))
    unrelated = is_dump and not stored.is_empty() and not new_ids.is_in(old_ids.implode()).any()
    if clashes or unrelated:
        sign = "the same ids have different dates" if clashes else "they share no post with the stored site"
        raise InputError(
            f"These posts seem to come from more than one site: {sign}. Import each site on its own, with "
            f"--source NAME. To add to the site that has no name, say --source {DEFAULT_SITE}."
        )


def _spread(values: pl.Expr) -> pl.Expr:
    return values.max() - values.min()
