"""Locks and temporary folders that do not outlive a process, even one that is killed."""

import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

PREFIX = ".reciproca-scratch-"
SECONDS_TO_LOCK = 60

_REMOVE_WHEN_INPUT_ENDS = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


@contextmanager
def file_lock(path: Path, patience_seconds: float = 0) -> Iterator[None]:
    """Keeps out other threads and processes. An empty SQLite file is a lock that works on every system."""
    with ExitStack() as stack:
        try:
            lock = stack.enter_context(closing(sqlite3.connect(path, patience_seconds, check_same_thread=False)))
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")  # so it needs no room on the disk
        except sqlite3.Error as error:
            raise OSError(f"{path} cannot be locked: {error}") from error
        yield


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """An empty folder that only its owner can read, by default in the system's temporary folder.

    If this process is killed, the next scratch folder in the same place removes it. In the system's folder,
    where nobody would look for private data, a watcher removes it at once.
    """
    with ExitStack() as stack:
        holder = Path(stack.enter_context(tempfile.TemporaryDirectory("", PREFIX, parent, ignore_cleanup_errors=True)))
        if parent is None:
            stack.enter_context(_watched(holder))
        stack.enter_context(file_lock(holder / "lock", SECONDS_TO_LOCK))
        _remove_abandoned(holder)
        (holder / "files").mkdir()
        yield holder / "files"


@contextmanager
def _watched(folder: Path) -> Iterator[None]:
    command = [sys.executable, "-I", "-S", "-c", _REMOVE_WHEN_INPUT_ENDS, str(folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as watcher:
        try:
            yield
        finally:
            watcher.kill()


def _remove_abandoned(ours: Path) -> None:
    for holder in set(ours.parent.glob(f"{PREFIX}*")) - {ours}:
        with suppress(OSError):  # it is in use, or has just gone
            status = holder.lstat()
            was_locked = (holder / "files").exists() or time.time() - status.st_mtime > SECONDS_TO_LOCK
            if was_locked and status.st_uid == ours.stat().st_uid:
                with file_lock(holder / "lock"):
                    pass
                shutil.rmtree(holder)
