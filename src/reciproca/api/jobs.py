"""Long work in the background, one job at a time, with its progress and its result."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal

import polars as pl
from werkzeug.exceptions import TooManyRequests

from reciproca.errors import NotFoundError, ReciprocaError

MOST_UNFINISHED = 10
MOST_KEPT = 50

State = Literal["waiting", "running", "done", "failed"]


@dataclass
class Outcome:
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass
class Job:
    kind: str
    request: Hashable
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    created: float = field(default_factory=time.time)
    state: State = "waiting"
    step: tuple[str, int, int | None] | None = None
    outcome: Outcome = field(default_factory=Outcome)
    error: str | None = None

    @property
    def is_finished(self) -> bool:
        return self.state in ("done", "failed")

    def report(self, label: str, done: int, total: int | None) -> None:
        self.step = (label, done, total)


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()
        self._thread = ThreadPoolExecutor(1, "job")

    def start(self, kind: str, request: Hashable, work: Callable[[Job], Outcome]) -> Job:
        """A request that is repeated while its job is unfinished gets that job."""
        with self._lock:
            unfinished = [job for job in self._jobs.values() if not job.is_finished]
            for job in unfinished:
                if (job.kind, job.request) == (kind, request):
                    return job
            if len(unfinished) >= MOST_UNFINISHED:
                raise TooManyRequests(f"{MOST_UNFINISHED} jobs are unfinished. Wait for one to end.", retry_after=5)
            job = Job(kind, request)
            self._jobs = dict([*self._jobs.items(), (job.id, job)][-MOST_KEPT:])
            self._thread.submit(_run, job, work)
            return job

    def __getitem__(self, id: str) -> Job:
        if (job := self._jobs.get(id)) is None:
            raise NotFoundError(f"There is no such job. The latest {MOST_KEPT} are kept until the server stops.")
        return job

    def newest_first(self) -> list[Job]:
        return list(reversed(self._jobs.values()))

    def unfinished(self) -> int:
        return sum(not job.is_finished for job in self._jobs.values())


def _run(job: Job, work: Callable[[Job], Outcome]) -> None:
    job.state = "running"
    try:
        job.outcome = work(job)
    except ReciprocaError as error:
        job.error = str(error)
    except Exception:
        logging.getLogger(__name__).exception("The job %s failed", job.kind)
        job.error = "The job failed. The server's log says why."
    job.step, job.state = None, "failed" if job.error else "done"
