"""Limits on input, set well above real use. docs/importing.md states them."""

import io
from typing import IO, Any

from reciproca.errors import InputError

LARGEST_RECORD = 64 * 1024 * 1024
LONGEST_CELL = 16 * 1024 * 1024
MOST_PARTS = 1_000_000  # of one record: cells, lines, elements or values
MOST_AUTHORS = 20_000  # the longest real bylines have about 15,000
LONGEST_NAME = 1000
LONGEST_AFFILIATION = 5000
LONGEST_LATEX = 100_000
DEEPEST_NESTING = 256
MOST_BROKEN_LINES = 1000
MOST_SHEET_CELLS = 60_000_000
MOST_MEMBERS = 100_000
LARGEST_EXPANSION = 250
WORKBOOK_MEMORY, WORKBOOK_MEMORY_PER_BYTE = 1024 * 1024 * 1024, 20
_ALWAYS_EXPANDED = 16 * 1024 * 1024

TOO_MANY_AUTHORS = f"has more authors than the limit of {MOST_AUTHORS:,}"


def check_record_size(size: int, line: int, parts: int = 0) -> None:
    if size > LARGEST_RECORD:
        raise InputError(f"line {line}: a record is larger than the limit of {LARGEST_RECORD >> 20} MB.")
    if parts > MOST_PARTS:
        raise InputError(f"line {line}: a record has more parts than the limit of {MOST_PARTS:,}.")


def allowance(packed: int) -> int:
    """The most bytes that a file of this size may stand for."""
    return max(_ALWAYS_EXPANDED, LARGEST_EXPANSION * packed)


def check_expansion(expanded: int, allowed: int) -> None:
    if expanded > allowed:
        raise InputError(
            f"it expands past the limit of {LARGEST_EXPANSION} times its size. "
            "If you trust it, unpack it and import that."
        )


class Expansion(io.RawIOBase):
    """Decompressed bytes, which stop as soon as they outgrow the bytes that they came from."""

    def __init__(self, expanded: IO[bytes], packed: IO[bytes], allowed: int) -> None:
        self._expanded, self._packed, self._allowed, self._count = expanded, packed, allowed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._expanded.read(len(buffer))
        self._count += len(data)
        check_expansion(self._count, min(self._allowed, allowance(self._packed.tell())))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._expanded.close()
        self._packed.close()
        super().close()
