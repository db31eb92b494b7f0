"""Where files are put that are not part of the database. Each is private, and appears whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reciproca.errors import InputError
from reciproca.graph_schema.scratch import scratch_folder

__all__ = ["new_files", "scratch_folder"]


@contextmanager
def new_files(folder: Path, names: list[str], overwrite: bool) -> Iterator[list[Path]]:
    """Paths to write to. The files take their places in `folder` only when all are complete."""
    try:
        for name in names:
            if (folder / name).exists() and not overwrite:
                raise InputError(f"{folder / name} exists already. Choose another name, or add --overwrite.")
        folder.mkdir(parents=True, exist_ok=True)
        with scratch_folder(folder) as scratch:
            drafts = [scratch / name for name in names]
            yield drafts
            for draft in drafts:
                draft.chmod(0o600)  # they hold private contacts
                draft.replace(folder / draft.name)
    except OSError as error:
        raise InputError(f"The output cannot be written in {folder}: {error.strerror or error}.") from error
