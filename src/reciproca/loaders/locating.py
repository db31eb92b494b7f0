"""From the references that facts use to row numbers of the snapshot."""

import polars as pl

_FEW = 1000


def person_rows(references: pl.Expr, aliases: pl.DataFrame) -> pl.Expr:
    """Null for someone who is not known."""

    def located(wanted: pl.Series) -> pl.Series:
        known = aliases
        if wanted.len() <= _FEW < aliases.height:  # a live event must not hash every alias
            known = aliases[aliases["alias"].search_sorted(wanted.drop_nulls()).clip(0, aliases.height - 1).unique()]
        return wanted.replace_strict(known["alias"], known["person"], default=None, return_dtype=pl.Int32)

    return references.map_batches(located, pl.Int32)


def post_rows(ids: pl.Expr, posts: pl.DataFrame) -> pl.Expr:
    """Null for a post that is not known."""

    def located(wanted: pl.Series) -> pl.Series:
        known = posts.select("id", row=pl.int_range(pl.len(), dtype=pl.Int32))
        if wanted.len() <= _FEW:
            known = known.filter(known["id"].is_in(wanted.implode()))
        return wanted.replace_strict(known["id"], known["row"], default=None, return_dtype=pl.Int32)

    return ids.map_batches(located, pl.Int32)
