"""Web of Science's plain text export."""

import re
from collections import defaultdict
from collections.abc import Iterator

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.bibliography.papers import Paper, read_papers
from reciproca.loaders.bibliography.tagged import Tagged, tagged_records
from reciproca.loaders.bibliography.web_of_science import to_paper
from reciproca.loaders.files import InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.report import FileReport

_FIELD = re.compile(r"(?!FN|VR|EF)([A-Z][A-Z0-9])(?:\s|$)")
_ONE_ITEM_A_LINE = ("AU", "AF", "C1", "CR")


def recognises(file: InputFile) -> bool:
    return re.search(r"^PT [A-Z]\s*\n[A-Z]{2} ", file.head, re.MULTILINE) is not None


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    return read_papers(tagged_records(file, report, _FIELD, once=["PT"], end="ER"), _paper, report)


def _paper(record: Tagged) -> Paper:
    fields = {tag.lower(): ("; " if tag in _ONE_ITEM_A_LINE else " ").join(record.lines(tag)) for tag in record.by_tag}
    return to_paper(defaultdict(str, fields))


FORMAT = Format("Web of Science", recognises, read)
