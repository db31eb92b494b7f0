"""A zip or tar archive, unpacked so that it can be read as a folder."""

import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from reciproca.errors import InputError
from reciproca.loaders.files import InputFile
from reciproca.loaders.limits import check_expansion


def zip_names(file: InputFile) -> list[str]:
    """What a zip archive holds, or nothing if the file is not one."""
    if not file.head_bytes.startswith(b"PK\x03\x04"):
        return []
    with zipfile.ZipFile(file.path) as archive:
        check_expansion(file.path.stat().st_size, sum(member.file_size for member in archive.infolist()))
        return archive.namelist()


def is_archive(file: InputFile) -> bool:
    names = zip_names(file)
    is_office_document = "[Content_Types].xml" in names
    return (bool(names) and not is_office_document) or file.head_bytes[257:262] == b"ustar"


@contextmanager
def unpacked(file: InputFile) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="reciproca-") as scratch:
        # A Q&A site is named after its folder.
        folder = Path(scratch, file.path.stem.removesuffix(".tar").strip(".") or "archive").resolve()
        folder.mkdir()
        for name, content in _zip_members(file) if zip_names(file) else _tar_members(file):
            path = (folder / name).resolve()
            if not path.is_relative_to(folder):
                raise InputError(f"it holds {name!r}, which lies outside the archive.")
            path.parent.mkdir(parents=True, exist_ok=True)
            with content, path.open("wb") as copy:
                shutil.copyfileobj(content, copy)
        yield folder


def _zip_members(file: InputFile) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(file.path) as archive:
        try:
            yield from ((m.filename, archive.open(m)) for m in archive.infolist() if not m.is_dir())
        except RuntimeError as error:  # a password, or a method that zipfile lacks
            raise InputError(f"it cannot be unpacked ({error}). Unpack it yourself and import that.") from error


def _tar_members(file: InputFile) -> Iterator[tuple[str, IO[bytes]]]:
    with file.open() as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            if member.isfile() and not member.issparse() and (content := archive.extractfile(member)):
                yield member.name, content
