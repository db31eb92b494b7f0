"""AMiner's author profiles: AMiner-Author.txt."""

import re
from collections.abc import Iterator
from itertools import islice

import polars as pl

from reciproca.graph_schema.facts import Facts
from reciproca.loaders.bibliography.papers import RECORDS_PER_CHUNK, plain
from reciproca.loaders.bibliography.tagged import tagged_records
from reciproca.loaders.files import InputFile
from reciproca.loaders.formats import Format
from reciproca.loaders.identity.names import without_addresses
from reciproca.loaders.report import FileReport
from reciproca.loaders.tables.sheet import Sheet, tidy

_FIELD = re.compile(r"#(\w+)")
_TAGS = {"person": "index", "name": "n", "institution": "a", "interests": "t"}


def recognises(file: InputFile) -> bool:
    return re.search(r"^#index \w+\s*\n#n\s", file.head, re.MULTILINE) is not None


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    records = tagged_records(file, report, _FIELD, once=["index"])
    schema = {"line": pl.Int64, **dict.fromkeys(_TAGS, pl.String)}
    while chunk := list(islice(records, RECORDS_PER_CHUNK)):
        rows = [(line, *(plain(record.first(tag)) for tag in _TAGS.values())) for line, record in chunk]
        profiles = pl.DataFrame(rows, schema=schema, orient="row")
        sheet = Sheet(profiles.with_columns(tidy(without_addresses(pl.col(pl.String)))), file.options, report)
        sheet.skip(pl.col("person").is_null(), "has no `#index`")
        report.records += sheet.rows.height
        yield {"people": sheet.rows.with_columns(person="aminer:" + pl.col("person"))}


FORMAT = Format("AMiner authors", recognises, read)
