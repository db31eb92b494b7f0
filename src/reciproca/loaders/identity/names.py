"""Spellings of a name: what they have in common, and the parts that tell them apart."""

import polars as pl

FROM_A_SOURCE = r"^(scopus|wos|pmid|openalex|dblp|aminer|researcherid):"
ADDRESS = r"[^\s<>,;:@]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+"
ORCID = r"\d{4}-\d{4}-\d{4}-\d{3}[\dX]"

# Unicode does not decompose these into a letter and an accent.
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "ß": "ss", "æ": "ae", "œ": "oe", "þ": "th"}
_TITLES = r"(?i)^(?:(?:prof|professor|dr|mr|mrs|ms|sir)\.? )+(\S+ \S)|,? (?:ph\.?d\.?|m\.d\.)$"
_TAG = r",? (\d{4}|[JS]r|II|III|IV)\.?(,|$)"
_ASIDE = r' (\(.*\)|".*")'
_TWO_PLAIN_WORDS = r"^[A-Z][a-z]+ [A-Z][a-z][a-z]+$"
_PARTICLES = r"(?: (?:van|von|der|den|de|del|della|di|da|do|dos|du|la|le|ten|ter|al|el|bin)\b)+"


def folded(text: pl.Expr) -> pl.Expr:
    """Lower-case words without accents, joined by hyphens: "Zoë O'Neil" gives "zoe-oneil"."""
    return (
        text.str.normalize("NFKD")
        .str.to_lowercase()
        .str.replace_all(r"[\u0300-\u036f'’]", "")
        .str.replace_many(_PLAIN_LETTERS)
        .str.normalize("NFC")
        .str.replace_all(r"[\W_]+", "-")
        .str.strip_chars("-")
    )


def given_name_first(name: pl.Expr) -> pl.Expr:
    has_suffix = name.str.contains(r"(?i),\s*(jr|sr|ii|iii|iv|phd|md)\.?$")
    return pl.when(has_suffix).then(name).otherwise(name.str.replace(r"^([^,]+),\s*([^,]+)$", "$2 $1"))


def is_address(reference: pl.Expr) -> pl.Expr:
    return reference.str.contains(r"^\S+@\S+$")


def without_addresses(text: pl.Expr) -> pl.Expr:
    """E-mail addresses are for the operator only, and affiliations and abstracts are shown to everyone."""
    label = r"(?i:electronic address|e-?mail(?: address)?)\s*:?\s*"
    address = r"(?:\{[^{}@]*\}|[^\s<>(,;:@]+)@[\w-]+(?:\.[\w-]+)+"  # also {ada, alan}@example.org
    printed = rf"(?:{label})?<?{address}>?"
    return text.str.replace_all(rf"[ ,]*(?:\({printed}\)|{printed}\.?)", "").str.strip_chars(" ;").replace("", None)


def is_id(reference: pl.Expr) -> pl.Expr:
    """A single word with a digit is an id, and so are a source's id and a text of signs alone."""
    return reference.str.contains(rf"^\S*\d\S*$|^[\W_]*$|{FROM_A_SOURCE}") & ~is_address(reference)


def name_key(reference: pl.Expr) -> pl.Expr:
    """What two references to one person have in common. Ids and addresses are not names."""
    name = pl.when(~is_id(reference)).then(reference)
    key = folded(given_name_first(name))
    return pl.when(is_address(reference)).then(reference.str.to_lowercase()).otherwise(pl.coalesce(key, reference))


def with_name_parts(rows: pl.DataFrame) -> pl.DataFrame:
    """Add the parts of each `name`, which are null where it is an id or an address.

    For "Lovelace, Dr Ada King 0002": key `ada-king-lovelace-0002`, block `a lovelace`, given `ada`,
    pair `ada lovelace` (sorted, so the same if swapped), middle `king`, middle_initial `k`, tag `0002`.
    `is_full` is false if the given names are all initials.
    """
    names = rows.select(pl.col("name").drop_nulls().unique())
    is_plain = pl.col("name").str.contains(_TWO_PLAIN_WORDS)  # as most are, which saves the work on other shapes
    parts = pl.concat([_parts(names.remove(is_plain)), _plain_parts(names.filter(is_plain))], how="diagonal")
    return rows.join(parts, on="name", how="left", maintain_order="left")


def last_name() -> pl.Expr:
    """The last word of the surname, beside the parts of a name."""
    return pl.col("block").str.extract(r"(\S+)$")


def _plain_parts(names: pl.DataFrame) -> pl.DataFrame:
    given, surname = pl.col("given"), pl.col("surname")
    words = pl.col("name").str.to_lowercase().str.splitn(" ", 2).struct.rename_fields(["given", "surname"])
    return names.with_columns(words.struct.unnest()).select(
        "name", "given", key=given + "-" + surname, is_full=True, block=given.str.head(1) + " " + surname, pair=_pair()
    )


def _pair() -> pl.Expr:
    given, surname = pl.col("given"), pl.col("surname")
    return pl.when(given < surname).then(given + " " + surname).otherwise(surname + " " + given)


def _parts(names: pl.DataFrame) -> pl.DataFrame:
    name, given, surname, words = pl.col("name"), pl.col("given"), pl.col("surname"), pl.col("words")
    plain = name.str.replace_all(_TITLES, "$1")
    bare = _surname_last(pl.col("plain").str.replace(_TAG, "$2").str.replace(_ASIDE, ""))
    first_word, middle = words.list.first(), words.list.get(1, null_on_oob=True)
    return (
        names.lazy()
        .remove(is_id(name) | is_address(name))
        .with_columns(plain=plain)
        .with_columns(bare=bare, tag=pl.col("plain").str.extract(_TAG), aside=pl.col("plain").str.extract(_ASIDE))
        .with_columns(
            given=_spaced_initials(pl.col("bare").str.extract(r"^(.*)\|").fill_null(""), pl.col("bare")),
            surname=folded(pl.col("bare").str.extract(r"([^|]*)$")),
        )
        .with_columns(
            words=folded(given).str.replace_all("-", " ").str.replace_all(_PARTICLES, ""),
            given=folded(given.str.extract(r"^\W*([^\s.]+)")).str.replace_all("-", ""),
            key=folded(pl.concat_str(given, surname, "tag", "aside", separator=" ", ignore_nulls=True)),
            surname=surname.str.extract(r"([^-]*)$"),
        )
        .with_columns(words=words.str.extract_all(r"\S+"))
        .with_columns(given=pl.when(first_word.str.len_chars() > 1).then(given))
        .select(
            "name",
            "key",
            "given",
            tag=pl.coalesce("tag", "aside"),
            is_full=(words.list.len() == 0) | words.list.join(" ").str.contains(r"\S\S|[\p{Han}\p{Hangul}]"),
            block=pl.concat_str(first_word.str.head(1), surname, separator=" ", ignore_nulls=True),
            pair=_pair(),
            middle=pl.when(middle.str.len_chars() > 1).then(middle),
            middle_initial=middle.str.head(1),
        )
        .collect()
    )


def _surname_last(name: pl.Expr) -> pl.Expr:
    """ "Given|Surname", from "Surname, Given", "Surname G.N.", "Surname GN" or "Given Surname"."""
    initials_last = r"^(.*\p{Ll}\S*|\S\S+) ((?:\p{Lu}\.[ -]?)+)$|^(\S*\p{Ll}\S*) (\p{Lu}|[B-DF-HJ-NP-TV-XZ]{2,3})$"
    with_comma = name.str.replace(initials_last, "$1$3, $2$4")
    return (
        pl.when(name.str.contains(",", literal=True))
        .then(name)
        .otherwise(with_comma)
        .str.replace(r"^([^,]+),\s*(.*)$|^(.+[\s.])([^\s.]+)\.?$", "$2$3|$1$4")
    )


def _spaced_initials(given: pl.Expr, name: pl.Expr) -> pl.Expr:
    """ "LN" is two initials beside "Wilson". Beside "WILSON", only the lack of a vowel shows it."""
    is_run = given.str.contains(r"^[B-DF-HJ-NP-TV-XZ]{2,3}\W*$") | (
        given.str.contains(r"^\p{Lu}{2,3}\W*$") & name.str.contains(r"\p{Ll}")
    )
    return pl.when(is_run).then(given.str.replace_all(r"(\w)", "$1 ")).otherwise(given)
