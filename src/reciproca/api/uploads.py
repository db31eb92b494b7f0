"""Files that the operator has sent, kept for a while so that a job can preview them and another use them."""

import secrets
import shutil
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from werkzeug.datastructures import FileStorage

from reciproca.errors import InputError, NotFoundError

KEPT_SECONDS = 3 * 3600


class Uploads:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="reciproca-uploads-")
        self._kept: dict[str, tuple[float, list[Path]]] = {}

    def add(self, files: Sequence[FileStorage]) -> str:
        """Each file keeps its name, which labels what is imported from it."""
        self._drop_expired()
        id = secrets.token_hex(8)
        paths = [Path(self._folder.name, id, str(place), _name(file)) for place, file in enumerate(files)]
        for file, path in zip(files, paths, strict=True):
            try:
                path.parent.mkdir(parents=True)
                file.save(path)
            except (OSError, ValueError) as error:
                shutil.rmtree(Path(self._folder.name, id), ignore_errors=True)
                raise InputError(f"The file {path.name!r} cannot be kept: {error}.") from error
        self._kept[id] = (time.monotonic(), paths)
        return id

    def __getitem__(self, id: str) -> list[Path]:
        self._drop_expired()
        if (kept := self._kept.get(id)) is None:
            raise NotFoundError(
                f"There is no such upload. Each is kept for {KEPT_SECONDS // 3600} hours: send it again."
            )
        return kept[1]

    def one(self, id: str) -> Path:
        if len(paths := self[id]) > 1:
            raise InputError(f"One table is needed here, and that upload has {len(paths)} files.")
        return paths[0]

    def _drop_expired(self) -> None:
        for id, (when, _) in list(self._kept.items()):
            if time.monotonic() - when > KEPT_SECONDS:
                self._kept.pop(id, None)
                shutil.rmtree(Path(self._folder.name, id), ignore_errors=True)


def _name(file: FileStorage) -> str:
    name = PureWindowsPath(file.filename or "").name  # which takes either slash for a separator
    if not name.strip("."):
        raise InputError("Each file needs a name.")
    return name
