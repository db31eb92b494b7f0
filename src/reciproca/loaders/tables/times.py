"""A column of times, however they are spelt, as seconds since 1970 in UTC."""

import re
import warnings
from datetime import UTC, datetime

import polars as pl

from reciproca.errors import InputError

BLANK_WORDS = ["n/a", "na", "nan", "nat", "null", "none", "-", "?", "unknown"]

_DAY_AND_MONTH = r"^(\d{1,2})([./-]) ?(\d{1,2})[./-] ?(\d{4}|\d{2})\b"
_ISO_FORMATS = ("%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d %H:%M:%S%.f%#z", "%Y-%m-%d %H:%M", "%Y-%m-%d")
_LAST_SECOND = 1e11  # in the year 5138
_SERIAL_DAYS_TO_1970 = 25_569


def to_seconds(texts: pl.Series, lines: pl.Series, day_first: bool | None) -> pl.Series:
    """Null where a text is not a time. Times without a zone are taken as UTC."""
    texts = texts.str.normalize("NFKC")
    numbers = texts.cast(pl.Float64, strict=False)
    words = texts.set(numbers.is_not_null(), None)
    seconds = _from_numbers(numbers.set(~numbers.is_finite().fill_null(True), None))
    if words.null_count() == words.len():
        return seconds
    return seconds.fill_null(_from_dates(_year_first(words, lines, day_first)))


def _from_numbers(numbers: pl.Series) -> pl.Series:
    """The whole column decides what its numbers count, since one value alone could be anything."""

    def all_between(low: float, high: float) -> bool:
        return numbers.is_between(low, high).all()

    whole = (numbers == numbers.round()).all()
    if whole and all_between(1900, 2100):
        return _epoch(pl.select(pl.date(pl.lit(numbers).cast(pl.Int32), 1, 1)).to_series())
    if whole and all_between(19000101, 21001231):
        dates = numbers.cast(pl.Int64).cast(pl.String).str.to_date("%Y%m%d", strict=False)
        if dates.null_count() == numbers.null_count():
            return _epoch(dates)
    if all_between(29_221, 54_789):  # a spreadsheet's serial days, 1980 to 2049
        return ((numbers - _SERIAL_DAYS_TO_1970) * 86_400).round()
    for per_second in (1e9, 1e6, 1e3):
        if all_between(1e8 * per_second, _LAST_SECOND * per_second):
            return numbers / per_second
    return numbers.set((numbers.abs() > _LAST_SECOND).fill_null(False), None)


def _year_first(texts: pl.Series, lines: pl.Series, day_first: bool | None) -> pl.Series:
    """Rewrite 31/01/2024 and 1/31/2024 as 2024-01-31, in the order that the column as a whole shows."""
    parts = texts.str.extract_groups(_DAY_AND_MONTH).struct
    first, second = parts["1"].cast(pl.Int32), parts["3"].cast(pl.Int32)
    if day_first is None:
        shows_day_first = ((first > 12) & (second <= 12)).any()
        shows_month_first = ((second > 12) & (first <= 12)).any()
        day_first = shows_day_first or (not shows_month_first and (parts["2"] == ".").all())
        unclear = ((first != second) & (first <= 12) & (second <= 12)).arg_true()
        undecided = shows_month_first if day_first else not shows_month_first
        if undecided and not unclear.is_empty():
            raise InputError(
                f"line {lines[unclear[0]]}: {texts[unclear[0]]!r} could give the day or the month first. "
                "Say which with --day-first or --month-first, or write dates as 2024-01-31."
            )
    rewritten = texts.str.replace(_DAY_AND_MONTH, "$4-$3-$1" if day_first else "$4-$1-$3")
    return rewritten.str.replace(r"^([0-6]\d-\d{1,2}-)", "20$1").str.replace(r"^([7-9]\d-\d{1,2}-)", "19$1")


def _from_dates(texts: pl.Series) -> pl.Series:
    iso = texts.str.replace(r"^(\d{4})[./-](\d{1,2})[./-](\d{1,2})(?:T|\b ?)", "$1-$2-$3 ").str.strip_chars()
    seconds = pl.repeat(None, texts.len(), dtype=pl.Float64, eager=True)
    for layout in _ISO_FORMATS:
        seconds = seconds.fill_null(_epoch(iso.str.to_datetime(layout, strict=False)))
    rare = {text: _spelt_out(text) for text in iso.filter(seconds.is_null()).drop_nulls().unique()}
    return seconds.fill_null(iso.replace_strict(rare, default=None, return_dtype=pl.Float64))


def _spelt_out(text: str) -> float | None:
    """Such as "31 Jan 2024, 3:05 PM". Slow, so it sees only what the usual layouts missed."""
    from dateutil import parser

    # Without a year, or with a month above 12, dateutil would guess.
    if len(text) > 100 or re.match(r"\d{4}-(1[3-9]|[2-9]\d)\b", text):
        return None
    try:
        with warnings.catch_warnings(action="error"):  # a zone that it does not know
            moment, again = (parser.parse(text, default=datetime(year, 1, 1)) for year in (2000, 2004))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment == again else None
    except (ValueError, OverflowError, Warning):
        return None


def _epoch(moments: pl.Series) -> pl.Series:
    return moments.dt.epoch("us") / 1e6
