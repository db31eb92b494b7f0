"""From raw affiliations, such as "Dept. of Physics, Stanford Univ., CA, USA", to institutions."""

import polars as pl

from reciproca.loaders.identity import institution_words as words
from reciproca.loaders.identity.clusters import row_numbers
from reciproca.loaders.identity.names import folded, without_addresses

# A spelling is a misprint of one that this many times as many texts use, if only a letter sets them apart.
COMMONER = 3
SHORTEST_MISPRINTED_WORD = 7

_WORDS, _KEY, _NAME = pl.col("words"), pl.col("key"), pl.col("name")


def identify_institutions(affiliations: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The institutions (id, name), sorted by id, and which each text names (affiliation, institution).

    A text may name several institutions, or none.
    """
    texts = affiliations.drop_nulls().alias("affiliation").value_counts(name="uses").sort("affiliation")
    if texts.is_empty():
        none = texts.select("affiliation", institution=row_numbers())
        return pl.DataFrame(schema={"id": pl.String, "name": pl.String}), none
    named = _keyed(_with_campuses(_chosen(_phrases(texts))))
    for renaming in (_short_forms, _misprints):
        named = named.with_columns(_KEY.replace(renaming(named)))
    institutions = (
        named.group_by("key", "name")
        .agg(pl.col("uses").sum().cast(pl.Int64), pl.col("is_whole").all())
        .sort(~pl.col("is_whole"), ~_NAME.str.contains("Universi|Institut"), -pl.col("uses"), "name")
        .unique("key", keep="first")
        .sort("key")
        .with_columns(institution=row_numbers())
    )
    pairs = named.join(institutions, on="key").select("affiliation", "institution").unique()
    return institutions.select(id="key", name="name"), pairs.sort("affiliation", "institution")


def _phrases(texts: pl.DataFrame) -> pl.DataFrame:
    """A row for each phrase (`name`, and its plain `words`) of each `part` of each text, in order."""
    parts = without_addresses(pl.col("affiliation")).str.replace_all(r" ?\([^()]*\)", "")
    for joint in words.JOINTS:
        parts = parts.str.replace_all(joint, "$1;$2")
    phrases = (
        texts.with_columns(name=parts.str.split(";"))
        .explode("name")
        .with_columns(_NAME.str.replace_all(r" (?:at|in|with|[-–|]) |/", ",").str.split(","), part=row_numbers())
        .explode("name")
        .with_columns(_NAME.str.strip_chars(" ."))
    )
    plain = (
        folded(_NAME.str.replace(r"^([A-Z][a-z]+) Tech\.?$", "$1 Institute of Technology"))
        .str.replace_all(r"(^|-)u[nivers]{4,8}t[iy]+(-|$)", "${1}university$2")
        .str.split("-")
        .list.eval(pl.element().replace(words.SYNONYMS))
        .list.join(" ")
        .str.extract_all(r"\S+")
        .list.join(" ")
    )
    meanings = phrases.select(_NAME.unique()).with_columns(words=plain).remove(_WORDS.str.contains(words.NOWHERE))
    meanings = meanings.with_columns(whole=_WORDS).with_columns(
        _WORDS.str.replace(words.UNIT_IN_FRONT, "$1").str.replace(words.OWN_UNIT, "$1")
    )
    meanings = meanings.with_columns(_WORDS.str.replace(words.PROFESSIONAL_SCHOOL, "$1 university"))
    return phrases.join(meanings, on="name", maintain_order="left").with_columns(is_whole=pl.col("whole") == _WORDS)


def _chosen(phrases: pl.DataFrame) -> pl.DataFrame:
    """A part's universities; else a phrase that stands alone elsewhere, the last organisation, or the first."""
    is_unit = _WORDS.str.contains(words.UNIT) & ~_WORDS.str.contains("university")
    same_part = pl.col("part") == pl.col("part").shift(-1)
    phrases = phrases.with_columns(
        pl.when(same_part).then(pl.col("words", "name").shift(-1)).name.prefix("next_"),
        is_university=_WORDS.str.contains(words.UNIVERSITY),
    ).remove(is_unit)
    # "University of Technology, Vienna" is named by its town.
    is_generic = _WORDS.str.contains(words.GENERIC)
    phrases = _with_next(phrases, is_generic & pl.col("is_university")).remove(is_generic)
    is_organisation = _WORDS.str.contains(words.ORGANISATION)
    alone = phrases.filter(pl.col("part").is_unique(), ~is_organisation)["words"]
    order, size = pl.int_range(pl.len()), pl.len().cast(pl.Int64)
    preference = (
        pl.when("is_university")
        .then(3 * size)
        .when(_WORDS.is_in(alone.implode()) & (_WORDS.str.len_chars() > 2))
        .then(2 * size - order)
        .when(is_organisation)
        .then(order + 1)
        .otherwise(-order)
    )
    phrases = phrases.with_columns(preference=preference)
    return phrases.filter(pl.col("preference") == pl.col("preference").max().over("part"))


def _with_next(phrases: pl.DataFrame, is_continued: pl.Expr) -> pl.DataFrame:
    is_continued &= pl.col("next_words").is_not_null()
    return phrases.with_columns(
        words=pl.when(is_continued).then(_WORDS + " " + pl.col("next_words")).otherwise(_WORDS),
        name=pl.when(is_continued).then(_NAME + ", " + pl.col("next_name")).otherwise(_NAME),
    )


def _with_campuses(named: pl.DataFrame) -> pl.DataFrame:
    """Add the campus that follows the name of a university with several: "University of California, Davis"."""
    campuses = {name: [f"{name} {c}".strip() for c in listed.split("|")] for name, listed in words.CAMPUSES.items()}
    known = sorted({*campuses, *(campus for listed in campuses.values() for campus in listed)}, key=len, reverse=True)
    both = pl.concat_str("words", "next_words", separator=" ", ignore_nulls=True)
    named = named.with_columns(campus=both.str.extract(rf"^({'|'.join(known)})(?: |$)"))
    campus = pl.col("campus")
    named = _with_next(named, campus.str.len_bytes() > _WORDS.str.len_bytes())
    return named.with_columns(words=pl.coalesce(campus.replace({n: c[0] for n, c in campuses.items()}), _WORDS))


def _keyed(named: pl.DataFrame) -> pl.DataFrame:
    """`key` is the words that matter, sorted, so that "TU Darmstadt" meets "Darmstadt University of Technology"."""
    university = _WORDS.str.replace(rf"^(.+ university|university .+) ({words.COUNTRIES})$", "$1")
    core = pl.when("is_university").then(university).otherwise(_WORDS.str.replace(words.COMPANY, "$1"))
    named = named.with_columns(words=core.replace(words.OTHER_NAMES))
    without_umlauts = _WORDS.str.replace_all(r"([^aeiouq ][aou])e([b-df-hj-np-tv-xz][a-z])", "$1$2")
    key = without_umlauts.str.split(" ").list.unique().list.sort().list.join("-")
    return named.with_columns(key=pl.when(_WORDS.str.contains(words.ORDER_MATTERS)).then(key + "-2").otherwise(key))


def _short_forms(named: pl.DataFrame) -> dict[str, str]:
    """Where both occur, "HKUST" and "Stanford" are universities, and "Google Brain" is Google."""
    single = named.filter(~_KEY.str.contains("-", literal=True), pl.col("next_words").is_null())["key"].implode()
    universities = named.filter("is_university").select(
        "key",
        initials=_NAME.str.replace_all("[^A-Z]", "").str.to_lowercase().str.extract("(...+)"),
        stem=_KEY.str.replace("^university-|-university$", ""),
    )
    short = universities.unpivot(index="key").select("value", "key").filter(pl.col("value").is_in(single)).unique()
    renamed = dict(short.filter(pl.col("value").is_unique()).iter_rows())
    brand = _WORDS.str.extract(r"^(\S+) ")
    branches = named.remove("is_university").filter(brand.is_in(single), ~brand.is_in(list(renamed)))
    return renamed | dict(branches.select("key", brand).sort(pl.all()).iter_rows())


def _misprints(named: pl.DataFrame) -> dict[str, str]:
    """Keys that differ by one letter inside a long word become the same when a letter is left out."""
    word, cut = pl.col("word"), pl.col("cut")
    variants = (
        named.group_by("key")
        .len()
        .with_columns(word=_KEY.str.split("-"))
        .with_columns(rest=word)
        .explode("word")
        .filter(word.str.len_chars().is_between(SHORTEST_MISPRINTED_WORD, 30), word != "university")
        .with_columns(
            pl.col("rest").list.set_difference(pl.concat_list(word)).list.sort().hash(),
            cut=pl.int_ranges(2, word.str.len_chars() + 1),
        )
        .explode("cut")
        .select("key", "len", "rest", variant=word.str.head(cut) + word.str.slice(cut + 1))
    )
    pairs = variants.join(variants.filter(pl.col("len") >= COMMONER), on=["rest", "variant"])
    pairs = pairs.filter(pl.col("len") * COMMONER <= pl.col("len_right")).select("key", "key_right").unique()
    return dict(pairs.filter(_KEY.is_unique()).iter_rows())
