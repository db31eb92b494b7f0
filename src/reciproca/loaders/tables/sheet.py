"""A table under its header, with typed access to its columns. Every faulty cell is reported."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from reciproca.loaders.files import FileReport, ReadOptions
from reciproca.loaders.tables.times import BLANK_WORDS, to_seconds

_YES = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "x"), True)
_NO = dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False)


def tidy(text: pl.Expr) -> pl.Expr:
    """Composed accents, single spaces, no control characters, and null for an empty cell."""
    return (
        text.str.normalize("NFC")
        .str.replace_all(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]", "")
        .str.replace_all(r"\s{2,}|[^\S ]", " ")
        .str.strip_chars()
        .str.replace(r"^'([=+\-@])", "$1")  # the mark that keeps such text from being a formula
        .replace("", None)
    )


def split(text: pl.Expr) -> pl.Expr:
    """The items of a cell, with null for an empty slot."""
    return text.str.split(";").list.eval(pl.element().str.strip_chars().replace("", None))


@dataclass
class Sheet:
    """`rows` has `line` and one column of tidy text for each column that its kind of table knows."""

    rows: pl.DataFrame
    options: ReadOptions
    report: FileReport

    def flag(self, faulty: pl.Expr | pl.Series, cause: str) -> None:
        """Report rows that go in all the same."""
        self.report.flag(self.rows.filter(faulty)["line"], cause, skipped=False)

    def skip(self, faulty: pl.Expr | pl.Series, cause: str) -> None:
        """Report rows, and leave them out."""
        self.report.flag(self.rows.filter(faulty)["line"], cause)
        self.rows = self.rows.remove(faulty)

    def parse(self, column: str, value: pl.Expr | pl.Series, expected: str, *, vital: bool = False) -> None:
        """Replace a column by its values. A cell that has none is left empty or, if `vital`, loses its row."""
        given = ~self.rows[column].str.to_lowercase().is_in(BLANK_WORDS)
        self.rows = self.rows.with_columns(value.alias(column))
        faulty = given & self.rows[column].is_null()
        if vital:
            self.skip(faulty, f"`{column}` is not {expected}")
        else:
            self.flag(faulty, f"`{column}` is not {expected}, and was left empty")

    def parse_count(self, column: str) -> None:
        number = pl.col(column).str.normalize("NFKC").cast(pl.Float64, strict=False)
        whole = pl.when(number.is_between(0, 2**31 - 1) & (number == number.round())).then(number)
        self.parse(column, whole.cast(pl.Int64), "a whole number")

    def parse_year(self, column: str) -> None:
        text = pl.col(column).str.normalize("NFKC").str.replace(r"^([12])[,. ](\d{3})$", "$1$2")
        written = text.str.extract(r"(?:^|\D)(1\d{3}|2[01]\d\d)(?:\D|$)").cast(pl.Int64)
        number = text.cast(pl.Float64, strict=False)
        year = pl.when(number.is_null()).then(written).when(number.is_between(1000, 2199)).then(number)
        self.parse(column, year.cast(pl.Int64), "a year", vital=False)

    def parse_choice(self, column: str, meanings: Mapping[str, object], *, vital: bool = False) -> None:
        value = pl.col(column).str.to_lowercase().replace_strict(dict(meanings), default=None)
        self.parse(column, value, " or ".join(map(str, dict.fromkeys(meanings.values()))).lower(), vital=vital)

    def parse_flag(self, column: str) -> None:
        self.parse_choice(column, _YES | _NO)

    def parse_time(self, column: str) -> None:
        # Undated facts count as old, so a fact with an unreadable time must not pass for one.
        seconds = to_seconds(self.rows[column], self.rows["line"], self.options.day_first)
        self.parse(column, seconds, "a date, a year or a number of seconds", vital=True)
