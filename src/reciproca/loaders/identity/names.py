"""Spellings of a name that differ only in case, accents, punctuation or "Surname, Given" order."""

import polars as pl


def folded(text: pl.Expr) -> pl.Expr:
    """Lower-case words without accents, joined by hyphens: "Zoë O'Neil" gives "zoe-oneil"."""
    return (
        text.str.normalize("NFKD")
        .str.to_lowercase()
        .str.replace_all(r"[\u0300-\u036f'’]", "")
        .str.normalize("NFC")
        .str.replace_all(r"[\W_]+", "-")
        .str.strip_chars("-")
    )


def given_name_first(name: pl.Expr) -> pl.Expr:
    has_suffix = name.str.contains(r"(?i),\s*(jr|sr|ii|iii|iv|phd|md)\.?$")
    return pl.when(has_suffix).then(name).otherwise(name.str.replace(r"^([^,]+),\s*([^,]+)$", "$2 $1"))


def name_key(reference: pl.Expr) -> pl.Expr:
    """What two references to one person have in common. A single word with digits or @ is an id."""
    key = folded(given_name_first(reference))
    is_address = reference.str.contains(r"^\S+@\S+$")
    is_id = reference.str.contains(r"^\S*\d\S*$") | (key == "")
    return pl.when(is_address).then(reference.str.to_lowercase()).when(is_id).then(reference).otherwise(key)
