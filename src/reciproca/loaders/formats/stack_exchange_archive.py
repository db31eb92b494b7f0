"""A Stack Exchange dump as it is published: XML files in a 7z archive."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path, PurePath

from reciproca.errors import InputError
from reciproca.graph_schema.facts import Facts
from reciproca.graph_schema.scratch import scratch_folder
from reciproca.loaders.archives import check_member_count, members_in
from reciproca.loaders.files import InputFile
from reciproca.loaders.formats import Format, stack_exchange_xml
from reciproca.loaders.limits import check_expansion
from reciproca.loaders.report import FileReport
from reciproca.loaders.stack_exchange import KIND, TABLES

_WANTED = [f"{table.name}.xml" for table in TABLES.values() if table.to_facts]


def read(file: InputFile, report: FileReport) -> Iterator[Facts]:
    with scratch_folder() as folder:
        _unpack(file, folder)
        for member in members_in(folder, file):
            path, before = member.path, report.records
            if not stack_exchange_xml.FORMAT.recognises(member):
                raise InputError(f"its {path.name} is not a table of a Stack Exchange dump.")
            yield from stack_exchange_xml.read(member, report)
            report.notes.append(f"{path.name}: {report.records - before:,} records")
    report.kind = f"{KIND} dump"


def _unpack(file: InputFile, folder: Path) -> None:
    import py7zr

    try:
        with py7zr.SevenZipFile(file.path) as archive:
            listed = archive.list()
            check_member_count(len(listed))
            # To reach one file, those before it are decompressed too.
            check_expansion(sum(member.uncompressed for member in listed), file.allowance)
            members = [m for m in listed if m.is_file and PurePath(m.filename).name.lower() in _WANTED]
            size = sum(member.uncompressed for member in members)
            if not members:
                raise InputError("the archive holds no Stack Exchange dump. Unpack it, and import its files.")
            if size > shutil.disk_usage(folder).free:
                raise InputError(
                    f"unpacking needs {size / 1e9:.1f} GB in {tempfile.gettempdir()}. Set TMPDIR to a larger disk."
                )
            archive.extract(folder, [member.filename for member in members])
    except (InputError, OSError):
        raise
    except Exception as error:  # py7zr passes on whatever its decoders and its header's parser meet
        raise InputError(
            f"the archive is damaged, cut short or locked ({type(error).__name__}). Download it again."
        ) from error


FORMAT = Format(KIND, lambda file: file.head_bytes.startswith(b"7z\xbc\xaf\x27\x1c"), read, priority=1)
