"""Seeded rounds of faults. FAULT_ROUNDS sets how many each test has, and FAULT_SEED picks others."""

import multiprocessing
import os
import random
import signal
import subprocess
from collections import Counter
from contextlib import contextmanager, suppress
from multiprocessing import forkserver

import pytest
from faults import victim
from support import ROOT

ROUNDS = int(os.environ.get("FAULT_ROUNDS", "1"))
SEED = os.environ.get("FAULT_SEED", "0")
PHASES = list(victim.PHASES)
LONGEST_DELAY_NANOSECONDS = 2_000_000
PATIENCE_SECONDS = 300
DISK_BYTES = 2**25

FORKS = multiprocessing.get_context("forkserver")


class Process:
    """`reciproca ARGUMENTS`, under way."""

    def __init__(self, *arguments, **faults):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYTHONPATH", str(ROOT / "tests"), prepend=os.pathsep)
            FORKS.set_forkserver_preload([victim.__name__, "pytest"])
            forkserver.ensure_running()
        self._gauge = FORKS.RawArray("q", len(PHASES) + 1)
        reading, writing = FORKS.Pipe(duplex=False)
        given = [list(map(str, arguments)), dict(os.environ), writing, self._gauge]
        with reading, writing:
            self._process = FORKS.Process(target=victim.run, args=given, kwargs=faults)
            self._process.start()
            self.lines = os.fdopen(os.dup(reading.fileno()))

    def finish(self, patience=PATIENCE_SECONDS):
        self._process.join(patience)
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)  # its workers, or itself if it hangs
        with self.lines:
            self.output = self.lines.read()
        self.code = self._process.exitcode
        assert "Traceback" not in self.output, self.output
        assert self.code is not None, "it hangs"
        return self

    @property
    def steps(self):
        return {phase: count for phase, count in zip(PHASES, self._gauge, strict=False) if count}

    @property
    def phase(self):
        return PHASES[self._gauge[-1]]


class Rounds:
    def __init__(self, name):
        self.random = random.Random(f"{SEED} {name}")
        self.outcomes = Counter()

    def __iter__(self):
        return iter(range(ROUNDS))

    def aim(self, steps):
        """A moment among the steps of a rehearsal. Most are in a write."""
        (phase,) = self.random.choices(list(steps), [4 if "writing" in phase else 1 for phase in steps])
        delay = self.random.randint(1, LONGEST_DELAY_NANOSECONDS)
        return PHASES.index(phase), self.random.randrange(steps[phase]), delay

    def kill(self, steps, *arguments):
        return self.count(Process(*arguments, kill=self.aim(steps)).finish())

    def count(self, process):
        assert process.code in (0, -signal.SIGKILL), process.output
        self.outcomes[f"killed {process.phase}" if process.code else "finished first"] += 1
        return process


@contextmanager
def small_disk(folder):
    """Mounts one on `folder`. Yields `nearly_full(room)`, within which a `Process` with the faults given has no more.

    Where mounting is not permitted, no file of the process may be larger than `room`.
    """
    folder.mkdir(parents=True, exist_ok=True)
    mount = ["mount", "-t", "tmpfs", "-o", f"size={DISK_BYTES}", "tmpfs", folder]
    is_mounted = subprocess.run(mount, capture_output=True).returncode == 0

    @contextmanager
    def nearly_full(room):
        with (folder / "ballast").open("wb") as ballast:
            if is_mounted:
                disk = os.statvfs(folder)
                os.posix_fallocate(ballast.fileno(), 0, disk.f_bavail * disk.f_frsize - room)
        yield {} if is_mounted else {"largest_file": room}
        (folder / "ballast").unlink()

    try:
        yield nearly_full
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)
