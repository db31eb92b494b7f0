"""An input file, plain or compressed, and the report of what became of its records."""

import bz2
import gzip
import io
import json
import lzma
import math
import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

import polars as pl

from reciproca.errors import InputError
from reciproca.loaders.limits import LARGEST_EXPANSION, LARGEST_RECORD, Expansion, allowance, check_record_size

HEAD_BYTES = 64 * 1024
COLOUR_CODE = r"\x1b\[[0-9;]*m"

_HIDDEN = (".", "~$", "__MACOSX")  # the second marks the lock of an open workbook
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ\x00": lzma.open,
}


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


@dataclass(frozen=True)
class ReadOptions:
    source: str | None = None
    """The label of the import. Without one, each file is labelled with its name."""
    encoding: str | None = None
    day_first: bool | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """Our name for a column, and the header that the user's tables give it."""

    def __post_init__(self) -> None:
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, UnicodeError):  # Python knows codecs, such as hex, that are not for text
            raise InputError(f"{self.encoding!r} is not a known encoding. Try cp1252, or gb18030.") from None


@dataclass
class InputFile:
    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)
    share: int | None = None
    """For a file from an archive, its part of the archive's allowance, so that nesting does not multiply that."""

    @cached_property
    def allowance(self) -> int:
        """The most bytes that it may expand to."""
        return allowance(self.path.stat().st_size) if self.share is None else self.share

    def open(self) -> IO[bytes]:
        """The file's bytes, decompressed."""
        file = self.path.open("rb")
        opener = next((o for magic, o in _DECOMPRESSORS.items() if file.peek().startswith(magic)), None)
        return file if opener is None else io.BufferedReader(Expansion(opener(file), file, self.allowance), HEAD_BYTES)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number."""
        with self.open_text() as text:
            for number, line in enumerate(iter(partial(text.readline, LARGEST_RECORD + 1), ""), start=1):
                check_record_size(len(line), number)
                yield number, re.sub(COLOUR_CODE, "", line) if "\x1b" in line else line

    def open_text(self) -> IO[str]:
        return io.TextIOWrapper(self.open(), self.encoding)

    @cached_property
    def head_bytes(self) -> bytes:
        with self.open() as file:
            return file.read(HEAD_BYTES)

    @cached_property
    def head(self) -> str:
        """The start of the text, for recognising its format."""
        return io.TextIOWrapper(io.BytesIO(self.head_bytes), self.encoding, errors="replace").read()

    @property
    def encoding(self) -> str:
        """UTF-8, unless a byte-order mark or the user says otherwise."""
        return self.options.encoding or json.detect_encoding(self.head_bytes)


def files_in(path: Path) -> Iterator[Path]:
    if path.is_dir():
        inside = (p for p in sorted(path.rglob("*")) if p.is_file())
        yield from (p for p in inside if not any(part.startswith(_HIDDEN) for part in p.relative_to(path).parts))
    elif path.is_file():
        yield path
    else:
        raise InputError(f"There is no file or folder at {path}.")
