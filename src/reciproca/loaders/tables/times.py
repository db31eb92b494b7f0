"""A column of times, however they are spelt, as seconds since 1970 in UTC."""

import re
import warnings
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar

import polars as pl

from reciproca.errors import InputError
from reciproca.loaders.tables.numbers import to_number
from reciproca.loaders.tables.verdicts import Verdicts

SERIAL_DAYS = (29_221, 54_789)  # a spreadsheet's count for 1980 and for 2050

_DAY_AND_MONTH = r"^(\d{1,2})([./-]) ?(\d{1,2})[./-] ?(\d{4}|\d{2})\b"
_WEEKDAY = r"^(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "
_ISO = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]|$)"
_CLOCKS = (" %H:%M:%S%.f", " %H:%M:%S%.f%#z", " %H:%M", "", " %I:%M %p", " %I:%M:%S %p")
_ISO_FORMATS = tuple(f"%Y-%m-%d{clock}" for clock in _CLOCKS)
_LAST_SECOND = 1e11  # in the year 5138
_FIRST_UNIX_SECOND = 1e8  # in 1973

Numbers = TypeVar("Numbers", pl.Series, pl.Expr)


def to_seconds(
    texts: pl.Series,
    lines: pl.Series,
    day_first: bool | None,
    *,
    in_seconds: bool = False,
    verdicts: Verdicts | None = None,
) -> tuple[pl.Series, str | None]:
    """The times, and what their numbers were taken to count if not seconds.

    Null where a text is not a time. Times without a zone are taken as UTC. `in_seconds` rules out serial days.
    """
    verdicts = verdicts or Verdicts()
    numbers = to_number(texts).alias(texts.name)
    dates = words = texts.set(numbers.is_not_null(), None)
    seconds, unit = _from_numbers(numbers, in_seconds, verdicts)
    if words.count():
        if words.str.contains("^[^0-9]|[^ -~]").any():
            words = words.str.normalize("NFKC").str.replace(_WEEKDAY, "")
        dates = _from_dates(_year_first(words, lines, day_first, verdicts))
    counts = {"dates": dates.count(), "numbers": seconds.count()}
    mostly_dates = verdicts.decide((texts.name, "dates"), counts, lambda n: n["dates"] >= n["numbers"])
    if unit is None and mostly_dates:  # a stray 5 among dates is not a second of 1970
        seconds = _between(seconds, _FIRST_UNIX_SECOND, _LAST_SECOND)
    return seconds.fill_null(dates.cast(pl.Float64)), unit


def from_serial_days(days: Numbers) -> Numbers:
    return ((days - 25_569) * 86_400).round()


def _from_numbers(numbers: pl.Series, in_seconds: bool, verdicts: Verdicts) -> tuple[pl.Series, str | None]:
    """The whole column decides what its numbers count, since one value alone could be anything."""
    readings = {}
    for name, (low, high, convert) in _UNITS.items():
        if not (in_seconds and convert is from_serial_days):
            inside = _between(numbers, low, high)
            readings[name] = convert(inside) if inside.count() else inside
    counts = {"numbers": numbers.count()} | {name: seconds.count() for name, seconds in readings.items()}
    unit = verdicts.decide((numbers.name, "unit"), counts, _unit_of_nearly_all)
    return readings[unit] if unit else _between(numbers, -_LAST_SECOND, _LAST_SECOND), unit


def _unit_of_nearly_all(counts: Counter[str]) -> str | None:
    """A typing error or a 0 for "unknown" must not change the meaning of the rest."""
    for unit in _UNITS:
        misfits = counts["numbers"] - counts[unit]
        if counts[unit] > misfits and misfits <= max(1, counts["numbers"] // 10):
            return unit
    return None


def _between(numbers: pl.Series, low: float, high: float) -> pl.Series:
    return numbers.set(~numbers.is_between(low, high).fill_null(True), None)


def _from_digits(numbers: pl.Series, missing: str = "") -> pl.Series:
    return _epoch((numbers.cast(pl.Int64).cast(pl.String) + missing).str.to_datetime("%Y%m%d%H%M%S", strict=False))


def _from_years(years: pl.Series) -> pl.Series:
    return _from_digits(years, "0101000000") + (years % 1 * 365 * 86_400).round()


_UNITS: dict[str, tuple[float, float, Callable[[pl.Series], pl.Series]]] = {
    "years": (1900, 2100, _from_years),
    "years and months": (1900_01, 2100_12, partial(_from_digits, missing="01000000")),
    "dates": (1900_01_01, 2100_12_31, partial(_from_digits, missing="000000")),
    "dates with minutes": (1900_01_01_0000, 2100_12_31_2359, partial(_from_digits, missing="00")),
    "dates with seconds": (1900_01_01_000000, 2100_12_31_235959, _from_digits),
    "a spreadsheet's days (if they are seconds, name the column `seconds`)": (*SERIAL_DAYS, from_serial_days),
    "milliseconds": (_FIRST_UNIX_SECOND * 1e3, _LAST_SECOND * 1e3, lambda numbers: numbers / 1e3),
    "microseconds": (_FIRST_UNIX_SECOND * 1e6, _LAST_SECOND * 1e6, lambda numbers: numbers / 1e6),
    "nanoseconds": (_FIRST_UNIX_SECOND * 1e9, _LAST_SECOND * 1e9, lambda numbers: numbers / 1e9),
}


def _year_first(texts: pl.Series, lines: pl.Series, day_first: bool | None, verdicts: Verdicts) -> pl.Series:
    """Rewrite 31/01/2024 and 1/31/2024 as 2024-01-31, in the order that the column as a whole shows."""
    if not texts.str.contains(r"^[0-9]{1,2}[./-]").any():
        return texts
    parts = texts.str.extract_groups(_DAY_AND_MONTH).struct
    first, second = parts["1"].cast(pl.Int32, strict=False), parts["3"].cast(pl.Int32, strict=False)
    if day_first is None:
        counts = {"day": ((first > 12) & (second <= 12)).sum(), "month": ((second > 12) & (first <= 12)).sum()}
        day_first, month_first = verdicts.decide(
            (texts.name, "order"), counts, lambda n: (n["day"] > 0, n["month"] > 0)
        )
        unclear = ((first != second) & (first <= 12) & (second <= 12)).arg_true()
        if day_first == month_first and not unclear.is_empty():
            verdicts.object(
                InputError(
                    f"line {lines[unclear[0]]}: {texts[unclear[0]]!r} could give the day or the month first. "
                    "Say which with --day-first or --month-first, or write dates as 2024-01-31."
                )
            )
    rewritten = texts.str.replace(_DAY_AND_MONTH, "$4-$3-$1" if day_first else "$4-$1-$3")
    return rewritten.str.replace(r"^([0-6]\d-\d{1,2}-)", "20$1").str.replace(r"^([7-9]\d-\d{1,2}-)", "19$1")


def _from_dates(texts: pl.Series) -> pl.Series:
    seconds = _in_iso_layouts(
        texts.set(~texts.str.contains(_ISO).fill_null(False), None).str.replace("T", " ", literal=True)
    )
    if seconds.count() == texts.count():
        return seconds
    iso = texts.set(seconds.is_not_null(), None)
    iso = iso.str.replace(r"^(\d{4})[./-](\d{1,2})[./-](\d{1,2})(?:T|\b ?)", "$1-$2-$3 ").str.strip_chars()
    seconds = seconds.fill_null(_in_iso_layouts(iso))
    rare = {text: _spelt_out(text) for text in iso.filter(seconds.is_null()).drop_nulls().unique()}
    return seconds.fill_null(iso.replace_strict(rare, default=None, return_dtype=pl.Float64))


def _in_iso_layouts(texts: pl.Series) -> pl.Series:
    seconds = pl.repeat(None, texts.len(), dtype=pl.Float64, eager=True)
    for layout in _ISO_FORMATS:
        if (left := texts.set(seconds.is_not_null(), None)).count():
            seconds = seconds.fill_null(_epoch(left.str.to_datetime(layout, strict=False, cache=False)))
    return seconds


def _spelt_out(text: str) -> float | None:
    """Such as "31 Jan 2024, 3:05 PM". Slow, so it sees only what the usual layouts missed."""
    from dateutil import parser

    if len(text) > 100 or re.match(r"\d{4}-(1[3-9]|[2-9]\d)\b", text):  # it would take that month for the day
        return None
    # Two readings under different assumptions agree only if the text has a year and a plain order.
    assumptions = ((2000, False), (2004, re.match(r"\d{4}", text) is None))
    try:
        with warnings.catch_warnings(action="error"):  # a zone that it does not know
            moment, again = (parser.parse(text, default=datetime(y, 1, 1), dayfirst=d) for y, d in assumptions)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment == again else None
    except (ValueError, OverflowError, Warning):
        return None


def _epoch(moments: pl.Series) -> pl.Series:
    return moments.dt.epoch("us") / 1e6
