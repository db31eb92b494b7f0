"""Stream the objects of a JSON array or of JSON lines."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from reciproca.errors import InputError
from reciproca.loaders.files import InputFile
from reciproca.loaders.limits import MOST_BROKEN_LINES, check_record_size
from reciproca.loaders.report import FileReport

_BLOCK = 256 * 1024
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")


def is_json(file: InputFile) -> bool:
    """Also below a comment or a code fence, so that the report can name that line."""
    return re.match(r'((//|```).*\n)?[\s\[]*\{\s*"', file.head) is not None


def json_records(file: InputFile, report: FileReport, repair: Callable[[str], str] = str) -> Iterator[tuple[int, Any]]:
    """Each value with its line. `repair` turns a dialect into JSON, and may see the same text twice."""
    buffer, place, line, at_end, broken = "", 0, 1, False, 0
    with file.open_text() as text:
        while True:
            gap = _BETWEEN_RECORDS.match(buffer, place)
            start = gap.end() if gap else place
            line += buffer.count("\n", place, start)
            try:
                value, place = _decoded(buffer, start, line)
            except json.JSONDecodeError as error:
                if not at_end and buffer.find("\n", error.pos) < 0:  # perhaps only cut off by the block's end
                    check_record_size(len(buffer) - start, line, sum(buffer.count(mark, start) for mark in "[{"))
                    more = text.read(max(_BLOCK, len(buffer) - start))
                    buffer, place, at_end = repair(buffer[start:] + more), 0, not more
                    continue
                if start == len(buffer):
                    return
                place = _end_of_broken_line(buffer, start, line, error)
                report.flag([line], "is not valid JSON")
                if (broken := broken + 1) > MOST_BROKEN_LINES:
                    raise InputError(
                        f"more lines are not valid JSON than the limit of {MOST_BROKEN_LINES:,}."
                    ) from None
            else:
                yield line, value
            line += buffer.count("\n", start, place)


def _decoded(buffer: str, start: int, line: int) -> tuple[Any, int]:
    try:
        return json.JSONDecoder().raw_decode(buffer, start)
    except json.JSONDecodeError:
        raise
    except (RecursionError, ValueError) as error:
        raise InputError(
            f"line {line}: a record is nested past the limit of about 1,000 levels, or holds an endless number."
        ) from error


def _end_of_broken_line(buffer: str, start: int, line: int, error: json.JSONDecodeError) -> int:
    """Among JSON lines, one bad record costs its line. Elsewhere nothing after it can be trusted."""
    end = buffer.find("\n", start)
    if end < 0 and line > 1 and buffer[start - 1 : start] in ("", "\n"):
        return len(buffer)
    if end >= 0 and buffer[end : end + 2] in ("\n{", "\n"):
        return end
    line += buffer.count("\n", start, error.pos)
    raise InputError(f"line {line} is not valid JSON ({error.msg}). Is the file cut short?")
