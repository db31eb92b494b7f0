"""An input file, plain or compressed, and the report of what became of its records."""

import bz2
import gzip
import io
import json
import lzma
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from reciproca.errors import InputError

HEAD_BYTES = 64 * 1024

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}


@dataclass
class Problem:
    """Records that share a fault. `lines` holds the first few places."""

    cause: str
    skipped: bool
    count: int = 0
    lines: list[int] = field(default_factory=list)


@dataclass
class FileReport:
    name: str
    kind: str = ""
    records: int = 0
    """How many went in."""
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def flag(self, lines: Iterable[int], cause: str, *, skipped: bool = True) -> None:
        """Note records that were left out or, if not `skipped`, that went in without one of their values."""
        places = list(lines)
        if not places:
            return
        problem = next((known for known in self.problems if known.cause == cause), None)
        if problem is None:
            self.problems.append(problem := Problem(cause, skipped))
        problem.count += len(places)
        problem.lines = (problem.lines + places)[:5]


@dataclass(frozen=True)
class ReadOptions:
    source: str | None = None
    """The label of the import. Without one, each file is labelled with its name."""
    encoding: str | None = None
    day_first: bool | None = None


@dataclass
class InputFile:
    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)

    def open(self) -> IO[bytes]:
        """The file's bytes, decompressed."""
        with self.path.open("rb") as file:
            start = file.read(8)
        opener = next((o for magic, o in _DECOMPRESSORS.items() if start.startswith(magic)), open)
        return opener(self.path, "rb")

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
        yield from (p for p in inside if not any(part.startswith(".") for part in p.relative_to(path).parts))
    elif path.is_file():
        yield path
    else:
        raise InputError(f"There is no file or folder at {path}.")
