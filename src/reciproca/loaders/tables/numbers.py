"""Numbers and numeric ids, as spreadsheets and people write them."""

import polars as pl

from reciproca.loaders.tables.verdicts import Verdicts

# With one point, "1.200" may be a decimal. Only a column of whole numbers can settle that.
_GROUPED = r"^-?[1-9]\d{0,2}((,\d{3})+(\.\d+)?|( \d{3})+([.,]\d+)?|(\.\d{3}){2,}(,\d+)?|\.\d{3},\d+)$"
_DATE_OR_CLOCK = r"[0-9][-/:][0-9]"
_EXPONENT = r"^(\d)(?:[.,](\d+))?[eE]\+(\d+)$"
_ROUNDED_FROM = 9  # a spreadsheet shows shorter numbers in full, so their exponent form is exact


def to_number(texts: pl.Series) -> pl.Series:
    """Null where a text is not a finite number."""
    numbers = texts.cast(pl.Float64, strict=False)
    if numbers.null_count() > texts.null_count():
        written = texts.set(numbers.is_not_null() | texts.str.contains(_DATE_OR_CLOCK).fill_null(True), None)
        if written.count():
            text = written.str.normalize("NFKC").str.replace(r"^(?:[−–](.+)|\((.+)\)|(.+)-)$", "-$1$2$3")
            ungrouped = text.str.replace_all(r"[,. ](\d{3})\b", "$1")
            text = ungrouped.zip_with(text.str.contains(_GROUPED), text)
            numbers = numbers.fill_null(text.str.replace(",", ".").cast(pl.Float64, strict=False))
    return numbers.set(~numbers.is_finite().fill_null(True), None)


def to_whole_number(texts: pl.Series) -> pl.Series:
    """Here 1.200 is 1200. But 1.000 could still be either, so it is null."""
    unclear = texts.str.contains(r"^\d{1,3}\.000$").fill_null(False)
    numbers = to_number(texts.set(unclear, None).str.replace(r"^([1-9]\d{0,2})\.(\d{3})$", "$1$2"))
    return numbers.set((numbers != numbers.round()).fill_null(False), None).cast(pl.Int64, strict=False)


def restored_ids(texts: pl.Series, verdicts: Verdicts | None = None) -> pl.Series:
    """12.0, 1,034 and 1e+05 as the digits that they were. Null where a spreadsheet has rounded digits away."""
    # 1.034 is a grouped number only where every larger id is written so.
    counts = {
        "points": texts.str.contains(".", literal=True).sum(),
        "misfits": (~texts.str.contains(r"^([1-9]\d{0,2}(\.\d{3})*|0)$")).sum(),
    }
    if (verdicts or Verdicts()).decide((texts.name, "grouped"), counts, lambda n: n["points"] and not n["misfits"]):
        return texts.str.replace_all(".", "", literal=True)
    mangled = texts.str.contains(rf"^\d+[.,]00?$|^[1-9]\d{{0,2}}([, ]\d{{3}})+$|{_EXPONENT}|^[０-９]+$")
    if not mangled.any():
        return texts
    parts = texts.str.extract_groups(_EXPONENT).struct
    zeros, decimals = parts["3"].cast(pl.Int64, strict=False), parts["2"].str.len_chars().fill_null(0)
    is_rounded = ((zeros >= _ROUNDED_FROM) & ((decimals < zeros) | (zeros >= 15))).fill_null(False)
    digits = to_whole_number(texts).cast(pl.String).zip_with(parts["3"].is_not_null(), _bare_digits(texts))
    return digits.set(is_rounded, None).zip_with(mangled.fill_null(False), texts)


def _bare_digits(texts: pl.Series) -> pl.Series:
    return texts.str.normalize("NFKC").str.replace_all(r"[.,]00?$|[, ]", "")
