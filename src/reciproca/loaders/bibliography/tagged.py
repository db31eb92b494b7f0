"""Files in which each field is a tag and its text: RIS, MEDLINE, Web of Science and AMiner."""

import re
from collections.abc import Collection, Iterator

from reciproca.loaders.files import InputFile
from reciproca.loaders.limits import LARGEST_RECORD, MOST_PARTS, check_record_size
from reciproca.loaders.report import FileReport


class Tagged:
    """One record. `fields` has each tag with its lines, in the order of the file."""

    def __init__(self) -> None:
        self.fields: list[tuple[str, list[str]]] = []
        self.by_tag: dict[str, list[list[str]]] = {}

    def add(self, tag: str, first_line: str) -> None:
        lines = [first_line] if first_line else []
        self.fields.append((tag, lines))
        self.by_tag.setdefault(tag, []).append(lines)

    def values(self, *tags: str) -> list[str]:
        """Every value of these tags, with wrapped lines joined."""
        return [" ".join(lines) for tag in tags for lines in self.by_tag.get(tag, ()) if lines]

    def first(self, *tags: str) -> str:
        return next(iter(self.values(*tags)), "")

    def lines(self, tag: str) -> list[str]:
        """For a tag that has one item a line."""
        return [line for lines in self.by_tag.get(tag, ()) for line in lines]


def tagged_records(
    file: InputFile, report: FileReport, field: re.Pattern[str], once: Collection[str], end: str | None = None
) -> Iterator[tuple[int, Tagged]]:
    """`field` matches a tag at the start of a line. A record stops at `end`, or when a tag of `once` comes again."""
    for start, record, is_ended in _records(file, field, once, end):
        if record.fields:
            if end and not is_ended:
                report.flag([start], f"has no `{end}` line, so it may be cut short", skipped=False)
            yield start, record


def _records(
    file: InputFile, field: re.Pattern[str], once: Collection[str], end: str | None
) -> Iterator[tuple[int, Tagged, bool]]:
    record, start, size = Tagged(), 1, 0
    for number, line in file.lines():
        line = line.lstrip("\ufeff")  # exports that were joined end to end keep their marks
        if (size := size + len(line)) > LARGEST_RECORD or number - start > MOST_PARTS:
            check_record_size(size, start, number - start)
        if (found := field.match(line)) is None:
            if record.fields and (text := line.strip()):
                record.fields[-1][1].append(text)
            continue
        tag = found[1]
        if tag == end or (tag in once and tag in record.by_tag):
            yield start, record, tag == end
            record = Tagged()
        if not record.fields:
            start, size = number, 0
        if tag != end:
            record.add(tag, line[found.end() :].strip())
    yield start, record, False
