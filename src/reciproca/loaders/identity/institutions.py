"""From raw affiliations, such as "Dept. of Physics, Stanford Univ., CA, USA", to institutions."""

import polars as pl

from reciproca.loaders.identity import institution_words as words
from reciproca.loaders.identity.clusters import row_numbers
from reciproca.loaders.identity.names import ADDRESS, folded

# A spelling that one text uses is a misprint of one that at least this many use, if a letter sets them apart.
COMMON_SPELLING = 3
SHORTEST_MISPRINTED_WORD = 7

_WORDS, _KEY = pl.col("words"), pl.col("key")


def without_addresses(affiliation: pl.Expr) -> pl.Expr:
    address = rf"(?i)[ ,]*(?:(?:electronic address|e-?mail(?: address)?)s?:? *)?<?{ADDRESS}>?\.?"
    return affiliation.str.replace_all(address, "").str.strip_chars(" ;").replace("", None)


def identify_institutions(affiliations: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The institutions (id, name), sorted by id, and which each text names (affiliation, institution).

    A text may name several institutions, or none.
    """
    texts = pl.DataFrame({"affiliation": affiliations.drop_nulls().unique().sort()})
    if texts.is_empty():
        none = pl.lit(None, pl.Int32)
        return pl.DataFrame(schema={"id": pl.String, "name": pl.String}), texts.with_columns(institution=none)
    named = _with_campuses(_chosen(_segments(texts))).with_columns(key=_key())
    named = named.with_columns(_KEY.replace(_acronyms(named)))
    named = named.with_columns(_KEY.replace(_misprints(named)))
    institutions = (
        named.group_by("key", "name")
        .len()
        .sort(pl.col("name").str.contains(r"Univ\b|^\S+$"), -pl.col("len").cast(pl.Int64), "name")
        .unique("key", keep="first")
        .sort("key")
        .with_columns(institution=row_numbers())
    )
    pairs = named.join(institutions, on="key").select("affiliation", "institution").unique()
    return institutions.select(id="key", name="name"), pairs.sort("affiliation", "institution")


def _segments(texts: pl.DataFrame) -> pl.DataFrame:
    """affiliation, part, name, words: the phrases of each part of each text, in order."""
    countries = rf"(?i)\b({words.COUNTRIES}|university|inc\.?|(?-i)[A-Z]{{2,}}) (?:and|&) (\w{{2}})"
    second_university = r"(Univ[^,;]*?[^,;]) (?:and|&) ((?:the )?(?:Univ|Dep|School|Institut|Cent))"
    parts = (
        without_addresses(pl.col("affiliation"))
        .str.replace_all(r"\([^()]*\)", "")
        .str.replace_all(countries, "$1;$2")
        .str.replace_all(second_university, "$1;$2")
    )
    segments = (
        texts.with_columns(name=parts.str.split(";"))
        .explode("name")
        .with_columns(pl.col("name").str.replace_all(r" (?:at|in|[-–|]) |/", ",").str.split(","), part=row_numbers())
        .explode("name")
        .with_columns(pl.col("name").str.strip_chars(" ."))
    )
    spelled_out = pl.element().replace(words.SYNONYMS).str.replace_all(r"([aou])e(\w)", "$1$2")
    plain = (
        folded(pl.col("name").str.replace(r"\b([A-Z][a-z]+) Tech$", "$1 Institute of Technology"))
        .str.replace_all(r"\bu[nivers]{4,8}i?t[iy]+\b", "university")
        .str.split("-")
        .list.eval(spelled_out)
        .list.join(" ")
        .str.extract_all(r"\S+")
        .list.join(" ")
    )
    phrases = segments.select(pl.col("name").unique()).with_columns(words=plain)
    is_place = _WORDS.str.contains(rf"^({words.COUNTRIES}|[\d ]*)$")
    return segments.join(phrases.remove(is_place), on="name", maintain_order="left")


def _chosen(segments: pl.DataFrame) -> pl.DataFrame:
    """Of each part: its universities, else its last organisation, else the first phrase that is not a unit."""
    is_unit = _WORDS.str.contains(words.UNIT)
    is_university = _WORDS.str.contains(words.UNIVERSITY) & (~is_unit | _WORDS.str.contains("university"))
    is_generic = _WORDS.str.contains(r"^(university|technology|institute|state|medical|college|center|hospital| )+$")
    following = _WORDS.shift(-1).over("part")
    segments = segments.with_columns(following=following, next_name=pl.col("name").shift(-1).over("part"))
    # "University of Technology, Vienna" is named by its town.
    completed = is_generic & is_university & pl.col("following").is_not_null()
    segments = segments.with_columns(
        words=pl.when(completed).then(_WORDS + " " + pl.col("following")).otherwise(_WORDS),
        name=pl.when(completed).then(pl.col("name") + " " + pl.col("next_name")).otherwise("name"),
    )
    order = pl.int_range(pl.len())
    segments = segments.filter(is_university | ~is_unit).with_columns(is_university=is_university)
    alone = segments.filter(pl.len().over("part") == 1, ~_WORDS.str.contains(words.ORGANISATION))["words"]
    preference = (
        pl.when(pl.col("is_university") & ~is_generic)
        .then(3 * pl.len())
        .when(_WORDS.str.contains(words.ORGANISATION) & ~is_generic)
        .then(order + 1)
        .when(_WORDS.is_in(alone.implode()))
        .then(2 * pl.len() - order)
        .otherwise(-order)
    )
    segments = segments.with_columns(preference=preference)
    return segments.filter(pl.col("preference") == pl.col("preference").max().over("part"))


def _with_campuses(named: pl.DataFrame) -> pl.DataFrame:
    """Add the campus that follows the name of a university with several: "University of California, Davis"."""
    listed = [(system, campus) for system, all_ in words.CAMPUSES.items() for campus in all_.split("|")]
    spellings = {f"{system} {campus}".strip(): f"{system} {campus}".strip() for system, campus in listed}
    spellings |= {system: f"{system} {all_.split('|')[0]}".strip() for system, all_ in words.CAMPUSES.items()}
    pattern = "|".join(sorted(spellings, key=len, reverse=True))
    found = pl.concat_str("words", "following", separator=" ", ignore_nulls=True).str.extract(rf"^({pattern})\b")
    named = named.with_columns(campus=found)
    campus = pl.col("campus")
    takes_next = campus.str.len_bytes() > _WORDS.str.len_bytes()
    return named.with_columns(
        name=pl.when(takes_next).then(pl.col("name") + ", " + pl.col("next_name")).otherwise("name"),
        words=pl.coalesce(campus.replace(spellings), _WORDS),
    )


def _key() -> pl.Expr:
    """The words that matter, sorted, so that "TU Darmstadt" meets "Darmstadt University of Technology"."""
    university = _WORDS.str.replace(rf"^(.+ university|university \w+.*\w) ({words.COUNTRIES})$", "$1")
    company = _WORDS.str.replace(rf"^(\w+){words.COMPANY_ENDINGS}", "$1")
    core = pl.when("is_university").then(university).otherwise(company)
    unordered = core.str.split(" ").list.unique().list.sort().list.join("-")
    return pl.when(core.str.contains(words.ORDER_MATTERS)).then(unordered + "-2").otherwise(unordered)


def _acronyms(named: pl.DataFrame) -> dict[str, str]:
    """ "HKUST" is the one institution here that has those initials."""
    initials = pl.col("name").str.replace_all(r"\P{Lu}", "").str.to_lowercase()
    spelled = named.filter(_KEY.str.count_matches("-") >= 2).select("key", initials=initials).unique()
    written = named.filter(pl.col("name").str.contains(r"^\p{Lu}{3,}$"))["key"]
    meant = spelled.filter(pl.len().over("initials") == 1, pl.col("initials").is_in(written.implode()))
    return dict(meant.select("initials", "key").iter_rows())


def _misprints(named: pl.DataFrame) -> dict[str, str]:
    """Keys that differ by one letter inside a long word become the same when a letter is left out."""
    word, cut = pl.col("word"), pl.col("cut")
    keys = named.group_by("key").len().with_columns(word=_KEY.str.split("-")).explode("word")
    variants = (
        keys.filter(word.str.len_chars() >= SHORTEST_MISPRINTED_WORD, ~word.is_in(["university", "institute"]))
        .with_columns(cut=pl.int_ranges(2, word.str.len_chars() + 1))
        .explode("cut")
        .select(
            "key",
            "len",
            rest=_KEY.str.split("-").list.set_difference(pl.concat_list(word)).list.sort().list.join("-"),
            variant=word.str.head(cut) + word.str.slice(cut + 1),
        )
    )
    common = variants.filter(pl.col("len") >= COMMON_SPELLING)
    pairs = variants.filter(pl.col("len") == 1).join(common, on=["rest", "variant"]).select("key", "key_right").unique()
    return dict(pairs.filter(pl.len().over("key") == 1).iter_rows())
