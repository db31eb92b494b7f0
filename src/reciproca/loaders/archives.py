"""A zip or tar archive, unpacked so that it can be read as a folder."""

import shutil
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from reciproca.errors import InputError
from reciproca.graph_schema.scratch import scratch_folder
from reciproca.loaders.files import InputFile, files_in
from reciproca.loaders.limits import DEEPEST_NESTING, MOST_MEMBERS, check_expansion

_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # zipfile expands the others with no limit
_UNPACK_IT = "Unpack it yourself and import that."


def zip_members(file: InputFile) -> dict[str, int]:
    """What a zip archive holds, with sizes, or nothing if the file is not one."""
    if not file.head_bytes.startswith(b"PK\x03\x04"):
        return {}
    with opened_zip(file) as archive:
        members = archive.infolist()
    check_member_count(len(members))
    check_expansion(sum(member.file_size for member in members), file.allowance)
    return {member.filename: member.file_size for member in members}


@contextmanager
def opened_zip(file: InputFile) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file.path) as archive:
            if any(member.compress_type not in _BOUNDED_METHODS for member in archive.infolist()):
                raise InputError(f"zip files are limited to the usual method, deflate. {_UNPACK_IT}")
            yield archive
    except (RuntimeError, ValueError) as error:  # a password, a feature that zipfile lacks, or damage
        raise InputError(f"it cannot be unpacked ({error}). {_UNPACK_IT}") from error


def check_member_count(count: int) -> None:
    if count > MOST_MEMBERS:
        raise InputError(f"it holds more files than the limit of {MOST_MEMBERS:,}. {_UNPACK_IT}")


def members_in(folder: Path, archive: InputFile) -> list[InputFile]:
    """The unpacked files, which share the archive's allowance by their sizes."""
    sizes = {path: path.stat().st_size for path in files_in(folder)}
    total = max(1, sum(sizes.values()))
    return [InputFile(path, archive.options, archive.allowance * size // total) for path, size in sizes.items()]


def is_archive(file: InputFile) -> bool:
    names = zip_members(file)
    is_office_document = "[Content_Types].xml" in names
    return (bool(names) and not is_office_document) or file.head_bytes[257:262] == b"ustar"


@contextmanager
def unpacked(file: InputFile) -> Iterator[list[InputFile]]:
    with scratch_folder() as scratch:
        folder = scratch.resolve()
        for name, content in _zip_contents(file) if zip_members(file) else _tar_contents(file):
            if "\0" in name or name.count("/") > DEEPEST_NESTING:
                raise InputError(f"a name in it is damaged, or nests folders past the limit of {DEEPEST_NESTING}.")
            path = (folder / name).resolve()
            if not path.is_relative_to(folder):
                raise InputError(f"it holds {name!r}, which lies outside the archive.")
            path.parent.mkdir(parents=True, exist_ok=True)
            with content, path.open("wb") as copy:
                shutil.copyfileobj(content, copy)
        yield members_in(folder, file)


def _zip_contents(file: InputFile) -> Iterator[tuple[str, IO[bytes]]]:
    with opened_zip(file) as archive:
        yield from ((m.filename, archive.open(m)) for m in archive.infolist() if m.filename and not m.is_dir())


def _tar_contents(file: InputFile) -> Iterator[tuple[str, IO[bytes]]]:
    try:
        with file.open() as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
            for count, member in enumerate(archive, start=1):
                check_member_count(count)
                check_expansion(member.size, file.allowance)  # tarfile would skip that far, even past the end
                if member.isfile() and not member.issparse() and (content := archive.extractfile(member)):
                    yield member.name, content
    except (RecursionError, ValueError, IndexError) as error:
        raise tarfile.ReadError("a header is damaged") from error
