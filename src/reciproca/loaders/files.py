"""An input file, plain or compressed."""

import bz2
import gzip
import io
import json
import lzma
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

from reciproca.errors import InputError
from reciproca.loaders.limits import LARGEST_RECORD, Expansion, allowance, check_record_size

HEAD_BYTES = 64 * 1024
COLOUR_CODE = r"\x1b\[[0-9;]*m"

_HIDDEN = (".", "~$", "__MACOSX")  # the second marks the lock of an open workbook
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ\x00": lzma.open,
}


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
