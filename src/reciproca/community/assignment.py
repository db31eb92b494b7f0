"""What a matching returns."""

import io
from dataclasses import dataclass

import polars as pl

from reciproca.community.spreadsheets import write_csv, write_xlsx

SHORT_SCHEMA = pl.Schema(
    {"id": pl.String(), "name": pl.String(), "has": pl.Int64(), "wanted": pl.Int64(), "advice": pl.String()}
)


@dataclass(frozen=True)
class Assignment:
    """One answer for everyone. It is for the operator, who decides what each person is told."""

    rows: pl.DataFrame
    """One for each pair, or for each review."""
    short: pl.DataFrame
    """id, name, has, wanted, advice: each person or paper that got too few, why, and what to relax."""
    summary: str
    """One sentence on how it went."""
    notes: tuple[str, ...]
    """What the operator should check, such as a name that fits several people."""
    bound: float
    """No assignment of the scored pairs that serves as many has a higher total."""

    @property
    def total(self) -> float:
        return float(self.rows["score"].sum())

    def to_csv(self) -> bytes:
        """The rows."""
        write_csv(self.rows, file := io.BytesIO())
        return file.getvalue()

    def to_xlsx(self) -> bytes:
        """A workbook of the rows, of who is short, and of the notes."""
        notes = pl.DataFrame({"note": [self.summary, *self.notes]})
        write_xlsx({"Matches": self.rows, "Short": self.short, "Notes": notes}, file := io.BytesIO())
        return file.getvalue()
