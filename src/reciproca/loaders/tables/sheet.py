"""A table under its header, with typed access to its columns. Every faulty cell is reported."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from reciproca.errors import InputError
from reciproca.loaders.files import COLOUR_CODE, ReadOptions
from reciproca.loaders.limits import MOST_PARTS
from reciproca.loaders.report import FileReport
from reciproca.loaders.tables.numbers import restored_ids, to_number, to_whole_number
from reciproca.loaders.tables.times import SERIAL_DAYS, from_serial_days, to_seconds
from reciproca.loaders.tables.verdicts import Verdicts

_BLANK_WORDS = ["n/a", "na", "nan", "nat", "null", "none", "-", "?", "unknown"]
# Among names, case matters: Na, Nan and Null are people.
_PLACEHOLDER = r"^((?i:n/a|n\.a\.|unknown|none)|<?NA>?|NaN|nan|NULL|null|-?inf|[-–—?]+|\\N|#N/A|#[A-Z/0]+[!?])$"
_YES = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "x"), True)
_NO = dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False)


def tidy(text: pl.Expr) -> pl.Expr:
    """Composed accents, single spaces, no control characters, and null for an empty cell."""
    is_clean = text.str.contains(r"^[!-&(-~][!-~]*( [!-~]+)*$")  # as most text is, which saves the work below
    may_compose = text.str.contains(r"[^\x00-\u02ff]")
    cleaned = (
        pl.when(may_compose)
        .then(text)
        .str.normalize("NFC")
        .fill_null(pl.when(~is_clean).then(text))
        .str.replace_all(COLOUR_CODE + r"|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]", "")
        .str.replace_all(r"\s{2,}|[^\S ]", " ")
        .str.strip_chars()
        .str.replace(r"^'([=+\-@])", "$1")  # the mark that keeps such text from being a formula
        .replace("", None)
    )
    return pl.when(is_clean).then(text).otherwise(cleaned)


def keyword(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")


def year_in(text: pl.Expr) -> pl.Expr:
    ungrouped = text.str.normalize("NFKC").str.replace(r"^([12])[,. ](\d{3})$", "$1$2")
    return ungrouped.str.extract(r"(?:^|\D)(1[0-9]{3}|2[01][0-9]{2})(?:\D|$)").cast(pl.Int64)


def split(text: pl.Expr) -> pl.Expr:
    """The items of a cell, with null for an empty slot."""
    return text.str.split(";").list.eval(pl.element().str.strip_chars().replace("", None))


@dataclass
class Sheet:
    """`rows` has `line` and one column of tidy text for each column that its kind of table knows."""

    rows: pl.DataFrame
    options: ReadOptions
    report: FileReport
    headers: Mapping[str, str] = field(default_factory=dict)
    """The name under which each column was found."""
    verdicts: Verdicts = field(default_factory=Verdicts)

    def flag(self, faulty: pl.Expr | pl.Series, cause: str) -> None:
        """Report rows that go in all the same."""
        self.report.flag(self.rows.filter(faulty)["line"], cause, skipped=False)

    def skip(self, faulty: pl.Expr | pl.Series, cause: str) -> None:
        """Report rows, and leave them out."""
        mask = self.rows.select(faulty).to_series()
        if mask.any():
            self.report.flag(self.rows.filter(mask)["line"], cause)
            self.rows = self.rows.remove(mask)

    def spend_on_each_item(self, column: str) -> None:
        """Count the rest of each row, once for each item in its cell of this column."""
        rest = pl.sum_horizontal((pl.selectors.string() - pl.selectors.by_name(column)).str.len_bytes()).cast(pl.Int64)
        repeats = pl.col(column).str.count_matches(";", literal=True)
        self.skip(repeats > MOST_PARTS, f"`{column}` has more items than the limit of {MOST_PARTS:,}")
        self.report.spend(self.rows.select((rest * repeats).sum()).item())

    def explode(self, column: str) -> None:
        """One row for each item of a column that may hold lists."""
        if self.rows[column].str.contains(";", literal=True).any():
            self.spend_on_each_item(column)
            listed = self.rows.with_columns(split(pl.col(column)).list.drop_nulls())
            self.rows = listed.explode(column, empty_as_null=True)

    def parse(self, column: str, value: pl.Expr | pl.Series, expected: str, *, vital: bool = False) -> None:
        """Replace a column by its values. A cell that has none is left empty or, if `vital`, loses its row."""
        written, self.rows = self.rows[column], self.rows.with_columns(value.alias(column))
        unread = written.set(self.rows[column].is_not_null(), None)
        if not unread.count():
            return
        faulty = ~unread.str.to_lowercase().is_in(_BLANK_WORDS)
        if vital:
            self.skip(faulty, f"`{column}` is not {expected}")
        else:
            self.flag(faulty, f"`{column}` is not {expected}, and was left empty")

    def parse_ids(self, *columns: str) -> None:
        """For names and ids: what stands for nothing is emptied, and digits are as they were before a spreadsheet."""
        self.clear_placeholders(*columns)
        for column in columns:
            ids = restored_ids(self.rows[column], self.verdicts)
            if ids.null_count() > self.rows[column].null_count():
                line, text = self.rows.filter(ids.is_null() & pl.col(column).is_not_null())["line", column].row(0)
                raise InputError(
                    f"line {line}: a spreadsheet has rounded the `{column}` {text}. "
                    "Format that column as text, and export it again."
                )
            self.rows = self.rows.with_columns(ids)

    def clear_placeholders(self, *columns: str) -> None:
        self.rows = self.rows.with_columns(
            pl.when(~pl.col(column).str.contains(_PLACEHOLDER)).then(column) for column in columns
        )

    def parse_count(self, column: str) -> None:
        number = pl.lit(to_whole_number(self.rows[column]))
        self.parse(column, pl.when(number.is_between(0, 2**31 - 1)).then(number), "a whole number")

    def parse_year(self, column: str) -> None:
        whole, number = pl.lit(to_whole_number(self.rows[column])), pl.lit(to_number(self.rows[column]))
        year = (
            pl.when(whole.is_between(1000, 2199))
            .then(whole)
            .when(number.is_between(*SERIAL_DAYS))
            .then(pl.from_epoch(from_serial_days(number).cast(pl.Int64, strict=False)).dt.year())
            .when(whole.is_between(19000101, 21001231))
            .then(whole // 10_000)
            .when(whole.is_null())
            .then(year_in(pl.col(column)))
        )
        self.parse(column, year, "a year")

    def parse_choice(self, column: str, meanings: Mapping[str, object], *, vital: bool = False) -> None:
        value = keyword(pl.col(column)).replace_strict(dict(meanings), default=None)
        self.parse(column, value, " or ".join(map(str, dict.fromkeys(meanings.values()))).lower(), vital=vital)

    def parse_flag(self, column: str) -> None:
        self.parse_choice(column, _YES | _NO)

    def parse_time(self, column: str) -> None:
        # Undated facts count as old, so a fact with an unreadable time must not pass for one.
        in_seconds = "seconds" in self.headers.get(column, "seconds")
        seconds, unit = to_seconds(
            self.rows[column], self.rows["line"], self.options.day_first, in_seconds=in_seconds, verdicts=self.verdicts
        )
        if unit:
            self.report.note(f"numbers in `{column}` read as {unit}")
        self.parse(column, seconds, "a date, a year or a number of seconds", vital=True)
