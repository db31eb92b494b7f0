"""What a matching returns."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from reciproca.community.spreadsheets import write_csv, write_xlsx
from reciproca.engine.arrays import Array, Positions
from reciproca.engine.snapshot import Snapshot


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


def named(snapshot: Snapshot, column: str, people: Positions) -> dict[str, pl.Series]:
    return {column: snapshot.people["name"].gather(people), f"{column}_id": snapshot.people["id"].gather(people)}


def notes_on(groups: Mapping[str, pl.Series]) -> tuple[str, ...]:
    """For each remark, everyone or everything that it is true of, if any."""
    unique = {remark: names.unique(maintain_order=True) for remark, names in groups.items()}
    return tuple(f"{remark}: {'; '.join(names)}." for remark, names in unique.items() if len(names))


def shortfalls(ids: pl.Series, names: pl.Series, has: Array, wanted: Array, advice: Sequence[str]) -> pl.DataFrame:
    columns = {"id": ids, "name": names, "has": has, "wanted": wanted, "advice": pl.Series(advice, dtype=pl.String)}
    return pl.DataFrame(columns)
