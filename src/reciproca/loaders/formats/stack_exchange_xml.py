"""One XML file of a Stack Exchange dump: a root that names the table, and one `<row>` for each record."""

import re
from collections.abc import Iterator
from xml.parsers import expat

import polars as pl

from reciproca.errors import InputError
from reciproca.graph_schema.facts import Facts
from reciproca.loaders.files import InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.limits import DEEPEST_NESTING, LONGEST_CELL
from reciproca.loaders.report import FileReport
from reciproca.loaders.stack_exchange import KIND, TABLES

CHARACTERS_PER_CHUNK = 4 * 1024 * 1024

# It leaves no room for a DOCTYPE, so no entity can be declared.
_START = re.compile(
    rf"\s*(?:<\?[^>]*\?>\s*)?(?:<!--(?:[^-]|-[^-])*-->\s*)*<({'|'.join(TABLES)})\b[^>]*?(?:/>|>\s*<(?:row\b|/))"
)


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    table = TABLES[next(_START.finditer(file.head))[1]]
    return table.read(_chunks(file, table.columns), file.options, report)


def _chunks(file: InputFile, columns: list[str]) -> Iterator[pl.DataFrame]:
    parser = expat.ParserCreate()
    rows: list[dict[str, str]] = []
    lines: list[int] = []
    unclosed: list[str] = []
    since_a_row = 0

    def note(element: str, attributes: dict[str, str]) -> None:
        unclosed.append(element)
        if len(unclosed) > DEEPEST_NESTING:
            raise InputError(f"line {parser.CurrentLineNumber} is nested past the limit of {DEEPEST_NESTING} levels.")
        if element == "row":
            rows.append(attributes)
            lines.append(parser.CurrentLineNumber)

    parser.StartElementHandler, parser.EndElementHandler = note, unclosed.remove
    try:
        with file.open_text() as stream:
            while text := stream.read(CHARACTERS_PER_CHUNK):
                parser.Parse(text, False)
                since_a_row = 0 if rows else since_a_row + len(text)
                if rows:
                    yield pl.DataFrame(rows, schema=dict.fromkeys(columns, pl.String)).with_columns(
                        line=pl.Series(lines)
                    )
                elif since_a_row >= LONGEST_CELL:
                    raise InputError(
                        f"line {parser.CurrentLineNumber} is longer than the limit of {LONGEST_CELL >> 20} MB."
                    )
                rows.clear()
                lines.clear()
            parser.Parse("", True)
    except expat.ExpatError as error:
        raise InputError(f"the XML is damaged or cut short ({error}). Download or unpack it again.") from error


FORMAT = Format(KIND, lambda file: _START.match(file.head) is not None, read, priority=1)
