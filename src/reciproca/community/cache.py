"""Snapshots and fitted models on disk: plain arrays in a zip file, whose checksums reveal any damage."""

import io
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse as sp

from reciproca.graph_schema.store import Head

_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


class Cache:
    """Everything derived from one settled revision. It is disposable: a failure only costs time."""

    def __init__(self, root: Path, head: Head) -> None:
        self._root = root
        self._settled = head.settled
        self.folder = root / f"{head.settled}-{head.store_id}-{_code_digest()}"

    def load(self, name: str) -> dict[str, Any] | None:
        try:
            with zipfile.ZipFile(self.folder / f"{name}.zip") as archive:
                return _unpack(archive)
        except Exception:  # damage can surface as almost any error, and the cure is always to rebuild
            return None

    def save(self, name: str, contents: Mapping[str, Any]) -> None:
        """Keep numpy arrays, CSR matrices and data frames."""
        with suppress(OSError):
            self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                draft = Path(scratch, "draft")
                with zipfile.ZipFile(draft, "w") as archive:
                    _pack(contents, archive)
                draft.replace(self.folder / f"{name}.zip")
            self._drop_older()

    def _drop_older(self) -> None:
        for folder in self._root.iterdir():
            revision = folder.name.partition("-")[0]
            if folder != self.folder and revision.isdigit() and int(revision) <= self._settled:
                shutil.rmtree(folder, ignore_errors=True)


@cache
def _code_digest() -> str:
    """What one version of the code derived may not suit another, and a clone changes without a new version number."""
    package = Path(__file__).parent.parent
    sources = sorted(path for part in ("engine", "loaders", "community") for path in (package / part).rglob("*.py"))
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in sources)):08x}"


def _pack(contents: Mapping[str, Any], archive: zipfile.ZipFile) -> None:
    def write(name: str, value: Any) -> None:
        with archive.open(name, "w", force_zip64=True) as member:
            if isinstance(value, pl.DataFrame):
                member.write(value.write_ipc(None).getbuffer())
            else:
                np.save(member, value, allow_pickle=False)

    for name, value in contents.items():
        if sp.issparse(value):
            for part in _SPARSE_PARTS:
                write(f"{name}.{part}", getattr(value, part))
        else:
            write(f"{name}.{'arrow' if isinstance(value, pl.DataFrame) else 'npy'}", value)
    archive.comment = str(len(archive.namelist())).encode()


def _unpack(archive: zipfile.ZipFile) -> dict[str, Any]:
    def array(member: str) -> Any:
        return np.load(io.BytesIO(archive.read(member)), allow_pickle=False)

    if len(archive.namelist()) != int(archive.comment):  # checksums cover members, but not their list
        raise zipfile.BadZipFile
    contents: dict[str, Any] = {}
    for member in archive.namelist():
        name, _, kind = member.rpartition(".")
        if kind == "arrow":
            contents[name] = pl.read_ipc(archive.read(member))
        elif kind == "npy":
            contents[name] = array(member)
        elif name not in contents:
            data, indices, indptr, shape = (array(f"{name}.{part}") for part in _SPARSE_PARTS)
            contents[name] = sp.csr_array((data, indices, indptr), shape=tuple(shape))
    return contents
