"""What became of a file's records."""

import math
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from reciproca.errors import InputError
from reciproca.loaders.limits import LARGEST_EXPANSION


@dataclass
class Problem:
    """Records that share a fault."""

    cause: str
    skipped: bool
    all_lines: "array[int]" = field(default_factory=lambda: array("q"), repr=False)
    texts: pl.Series = field(default_factory=lambda: pl.Series(dtype=pl.String), repr=False, compare=False)
    """What stands on those lines, as far as the format quotes it."""

    @property
    def count(self) -> int:
        return len(self.all_lines)

    @property
    def lines(self) -> list[int]:
        """The first few places."""
        return self.all_lines[:5].tolist()


@dataclass
class FileReport:
    name: str
    kind: str = ""
    records: int = 0
    """How many went in."""
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    room: float = field(default=math.inf, repr=False)
    """How much more text the file may stand for."""

    def spend(self, characters: float) -> None:
        """Count text that a file can multiply by naming it, such as a shared string or an address."""
        self.room -= characters
        if self.room < 0:
            raise InputError(f"it repeats text until that is past the limit of {LARGEST_EXPANSION} times its size.")

    def flag(self, lines: Iterable[int], cause: str, *, skipped: bool = True) -> None:
        """Note records that were left out or, if not `skipped`, that went in without one of their values."""
        places = array("q", lines)
        if not places:
            return
        problem = next((known for known in self.problems if known.cause == cause), None)
        if problem is None:
            self.problems.append(problem := Problem(cause, skipped))
        problem.all_lines += places

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def quote(self, source: pl.DataFrame, text: pl.Expr) -> None:
        """Keep the text of the records that were left out since the last call. `source` has their `line`."""
        for problem in self.problems:
            if problem.skipped and (fresh := problem.all_lines[len(problem.texts) :]):
                lines = pl.DataFrame({"line": fresh}, {"line": pl.Int64})
                quoted = lines.join(source, on="line", how="left", maintain_order="left")
                problem.texts.append(quoted.select(text).to_series())

    def rejected(self) -> pl.DataFrame:
        """file, line, cause, record: everything that was left out."""
        schema = {"file": pl.String, "line": pl.Int64, "cause": pl.String, "record": pl.String}
        parts = [pl.DataFrame(schema=schema)]
        for problem in filter(lambda problem: problem.skipped, self.problems):
            texts = problem.texts.extend_constant(None, problem.count - problem.texts.len())
            columns = {"file": self.name, "line": problem.all_lines, "cause": problem.cause, "record": texts}
            parts.append(pl.DataFrame(columns, schema))
        return pl.concat(parts).sort("line", maintain_order=True)
