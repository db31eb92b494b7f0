"""Limits on input, set well above real use. docs/importing.md states them."""

import io
from typing import IO, Any

from reciproca.errors import InputError

LARGEST_RECORD = 64 * 1024 * 1024
LONGEST_CELL = 16 * 1024 * 1024
MOST_SEPARATORS = 1_000_000
MOST_SHEET_CELLS = 60_000_000
LARGEST_EXPANSION = 250
_ALWAYS_EXPANDED = 16 * 1024 * 1024


def check_record_size(size: int, line: int) -> None:
    if size > LARGEST_RECORD:
        raise InputError(f"line {line}: a record is larger than the limit of {LARGEST_RECORD >> 20} MB.")


def check_expansion(packed: int, expanded: int) -> None:
    if expanded > max(_ALWAYS_EXPANDED, LARGEST_EXPANSION * packed):
        raise InputError(
            f"it expands to more than {LARGEST_EXPANSION} times its size. If you trust it, unpack it and import that."
        )


class Expansion(io.RawIOBase):
    """Decompressed bytes, which stop as soon as they outgrow the bytes that they came from."""

    def __init__(self, expanded: IO[bytes], packed: IO[bytes]) -> None:
        self._expanded, self._packed, self._count = expanded, packed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._expanded.read(len(buffer))
        self._count += len(data)
        check_expansion(self._packed.tell(), self._count)
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._expanded.close()
        self._packed.close()
        super().close()
