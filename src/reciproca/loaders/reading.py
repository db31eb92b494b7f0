"""Read whatever the user hands to `import` into facts."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from reciproca.errors import InputError
from reciproca.graph_schema.facts import Facts
from reciproca.loaders.archives import is_archive, unpacked
from reciproca.loaders.files import InputFile, ReadOptions, files_in
from reciproca.loaders.formats import all_formats
from reciproca.loaders.limits import LONGEST_AFFILIATION
from reciproca.loaders.report import FileReport
from reciproca.loaders.tables.grid import frame_grid
from reciproca.loaders.tables.recognition import stream_table

_NESTED = "an archive in an archive, which is past the limit of one level and was left out"


def read_input(item: Path | pl.DataFrame, options: ReadOptions, reports: list[FileReport]) -> Iterator[Facts]:
    """Chunks of facts from a file, a folder or a data frame, each row labelled with its source."""
    if isinstance(item, pl.DataFrame):
        reports.append(report := FileReport(f"data frame ({', '.join(item.columns)})"))
        with explained(report.name):
            yield from _labelled(stream_table(lambda: [frame_grid(item)], options, report), options, report)
        return
    first = len(reports)
    for path in files_in(item):
        with explained(str(path.relative_to(item.parent))):
            if is_archive(file := InputFile(path, options)):
                with unpacked(file) as members:
                    for member in members:
                        with explained(member.path.name):
                            yield from _read_file(member, reports, required=False)
            else:
                yield from _read_file(file, reports, required=not item.is_dir())
    if not any(report.kind for report in reports[first:]):
        is_nested = any(_NESTED in report.notes for report in reports[first:])
        raise InputError(f"{item} holds no file of a known format" + (f", or only {_NESTED}." if is_nested else "."))


def _read_file(file: InputFile, reports: list[FileReport], *, required: bool) -> Iterator[Facts]:
    reports.append(report := FileReport(file.path.name, room=file.allowance))
    if found := next((known for known in all_formats() if known.recognises(file)), None):
        report.kind = found.name
        yield from _labelled(found.read(file, report), file.options, report)
    elif required:
        raise InputError(_why_unknown(file))
    elif is_archive(file):
        report.note(_NESTED)
    else:
        report.note("not a known format, so it was left out")


def source_label(options: ReadOptions, report: FileReport) -> str:
    return options.source or report.name


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Put the file's name on whatever goes wrong while it is read."""
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"{name}: the text is not UTF-8. Save it as UTF-8, or name its encoding, as in --encoding cp1252."
        ) from error
    except (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile) as error:
        raise InputError(f"{name}: the file cannot be read ({error}).") from error
    except MemoryError as error:
        raise InputError(f"{name}: reading it needs more memory than this process's limit.") from error
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _labelled(chunks: Iterator[Facts], options: ReadOptions, report: FileReport) -> Iterator[Facts]:
    label = pl.lit(source_label(options, report))
    for chunk in chunks:
        yield {name: _clipped(rows, report).with_columns(source=label) for name, rows in chunk.items() if rows.height}


def _clipped(rows: pl.DataFrame, report: FileReport) -> pl.DataFrame:
    """The work of finding the institutions in a text grows with the square of its length."""
    if "authors" in rows.columns:
        texts, author = rows["authors"].explode().struct["affiliation"], pl.element().struct
        clipped = pl.col("authors").list.eval(author.with_fields(pl.field("affiliation").str.head(LONGEST_AFFILIATION)))
    else:
        texts = rows.get_column("institution", default=pl.Series(dtype=pl.String))
        clipped = pl.col("institution").str.head(LONGEST_AFFILIATION)
    if not (texts.str.len_chars() > LONGEST_AFFILIATION).any():
        return rows
    report.note(f"affiliations were cut at the limit of {LONGEST_AFFILIATION:,} characters")
    return rows.with_columns(clipped)


def _why_unknown(file: InputFile) -> str:
    if not file.head.strip():
        return "the file is empty."
    return (
        "its format is not recognised. A table needs a header row, such as `source,target` for contacts, "
        "`title,authors` for papers or `name` for people. Name other headers as in --column name=Mitarbeiter. "
        "docs/importing.md lists every format."
    )
