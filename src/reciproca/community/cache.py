"""Snapshots and fitted models on disk: plain arrays in a zip file, whose checksums reveal any damage."""

import shutil
import time
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import scipy.sparse as sp

from reciproca.graph_schema.scratch import scratch_folder
from reciproca.graph_schema.store import Head

# A table is kept in slices, since each is in memory twice while it is checked and parsed.
SLICE_BYTES = 2**25

_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


class Cache:
    """Everything derived from one settled revision. It is disposable: a failure only costs time."""

    def __init__(self, root: Path, head: Head) -> None:
        self._root = root
        self._settled, self._since = head.settled, time.time()
        self.folder = root / f"{head.settled}-{head.store_id}-{_code_digest()}"

    def load(self, name: str) -> dict[str, Any] | None:
        try:
            with zipfile.ZipFile(self.folder / f"{name}.zip") as archive:
                return _unpack(archive)
        except Exception:  # damage can surface as almost any error, and the cure is always to rebuild
            return None

    def save(self, name: str, contents: Mapping[str, Any]) -> None:
        """Keep numpy arrays, CSR matrices and data frames."""
        with suppress(OSError), self.drafting() as scratch:
            with zipfile.ZipFile(scratch / "draft", "w") as archive:
                _pack(contents, archive)
            if (path := self.folder / f"{name}.zip").is_dir():
                discard(path)
            (scratch / "draft").replace(path)

    @contextmanager
    def drafting(self) -> Iterator[Path]:
        """An empty folder, from which finished files can be moved into `folder`."""
        for folder in (self._root, self.folder):
            if folder.is_file():
                folder.unlink()
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._drop_older()  # first, since that makes room
        with scratch_folder(self.folder) as scratch:
            yield scratch

    def _drop_older(self) -> None:
        """Keep the caches of one revision only, since an earlier one may hold someone who has been forgotten."""
        for folder in self._root.iterdir():
            revision = folder.name.partition("-")[0]
            if folder != self.folder and revision.isdigit():
                with suppress(FileNotFoundError):
                    # A higher revision that was here before us belongs to a database that has been replaced.
                    overtook_us = int(revision) > self._settled and folder.stat().st_mtime > self._since
                    discard(self.folder if overtook_us else folder)


def discard(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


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
        elif isinstance(value, pl.DataFrame):
            step = max(1, int(value.height * SLICE_BYTES // max(value.estimated_size(), 1)))
            for start in range(0, max(value.height, 1), step):
                write(f"{name}.{start}", value.slice(start, step))
        else:
            write(f"{name}.npy", value)
    archive.comment = str(len(archive.namelist())).encode()


def _unpack(archive: zipfile.ZipFile) -> dict[str, Any]:
    def array(member: str) -> Any:
        with archive.open(member) as stream:
            values = np.lib.format.read_array(stream, allow_pickle=False)
            if stream.read(1):  # the checksum is compared only at the end
                raise zipfile.BadZipFile
        return values

    if len(archive.namelist()) != int(archive.comment):  # checksums cover members, but not their list
        raise zipfile.BadZipFile
    contents: dict[str, Any] = {}
    for member in archive.namelist():
        name, _, kind = member.rpartition(".")
        if kind.isdigit():
            rows = pl.read_ipc(archive.read(member))
            contents[name] = contents[name].vstack(rows) if name in contents else rows
        elif kind == "npy":
            contents[name] = array(member)
        elif name not in contents:
            data, indices, indptr, shape = (array(f"{name}.{part}") for part in _SPARSE_PARTS)
            contents[name] = sp.csr_array((data, indices, indptr), shape=tuple(shape))
    return {
        name: _in_one_piece(value) if isinstance(value, pl.DataFrame) else value for name, value in contents.items()
    }


def _in_one_piece(rows: pl.DataFrame) -> pl.DataFrame:
    """Column by column, so that the slices of one are freed before the next is copied."""
    return pl.DataFrame([rows.drop_in_place(name).rechunk() for name in rows.columns])
