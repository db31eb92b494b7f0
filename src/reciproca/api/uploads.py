"""Files that the operator has sent, kept for a while so that a job can preview them and another use them."""

import secrets
import shutil
import threading
import weakref
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path, PureWindowsPath

from werkzeug.datastructures import FileStorage

from reciproca.community.files import scratch_folder
from reciproca.errors import InputError, NotFoundError

KEPT_SECONDS = 3 * 3600


class Uploads:
    def __init__(self) -> None:
        folder = ExitStack()
        self._files = folder.enter_context(scratch_folder())
        weakref.finalize(self, folder.close)
        self._kept: dict[str, list[Path]] = {}

    def add(self, files: Sequence[FileStorage]) -> str:
        """Each file keeps its name, which labels what is imported from it."""
        id = secrets.token_hex(8)
        paths = [self._files / id / str(place) / _name(file) for place, file in enumerate(files)]
        for file, path in zip(files, paths, strict=True):
            try:
                path.parent.mkdir(parents=True)
                file.save(path)
            except (OSError, ValueError) as error:
                self._drop(id)
                raise InputError(f"The file {path.name!r} cannot be kept: {error}.") from error
        self._kept[id] = paths
        expiry = threading.Timer(KEPT_SECONDS, self._drop, [id])
        expiry.daemon = True
        expiry.start()
        return id

    def __getitem__(self, id: str) -> list[Path]:
        if (paths := self._kept.get(id)) is None:
            raise NotFoundError(
                f"There is no such upload. Each is kept for {KEPT_SECONDS // 3600} hours: send it again."
            )
        return paths

    def one(self, id: str) -> Path:
        if len(paths := self[id]) > 1:
            raise InputError(f"One table is needed here, and that upload has {len(paths)} files.")
        return paths[0]

    def _drop(self, id: str) -> None:
        self._kept.pop(id, None)
        shutil.rmtree(self._files / id, ignore_errors=True)


def _name(file: FileStorage) -> str:
    name = PureWindowsPath(file.filename or "").name  # which takes either slash for a separator
    if not name.strip("."):
        raise InputError("Each file needs a name.")
    return name
