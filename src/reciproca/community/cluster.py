"""A Dask cluster as a crew. Each worker gets the fitted arrays once, and then blocks to score.

Every task is tied to one worker's replica of the model. Left to itself, Dask would drop replicas that are idle for a
moment and send them again, and would cancel the job if it lost the last one. Tasks and results are bytes handled by
functions of the standard library, so the scheduler needs no reciproca.
"""

import logging
import operator
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from reciproca.community.replicas import ClusterError, Replica, check_installs, packed
from reciproca.engine.arrays import Mask
from reciproca.engine.crew import Crew, Scoring
from reciproca.engine.eligibility import Rules
from reciproca.engine.snapshot import Snapshot
from reciproca.engine.threads import BLOCKS_AHEAD_PER_THREAD, Block, Result, ahead

SECONDS_TO_ANSWER = 10
SECONDS_TO_RESTART = 60
SECONDS_BETWEEN_LOOKS = 0.5
MOST_BLOCKS_PER_TASK = 8
MOST_ATTEMPTS = 5


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
    """Whatever the job left on the cluster is released when the connection ends, even if this process is killed."""
    try:
        import distributed
    except ImportError as error:
        raise ClusterError(
            "A scheduler needs the cluster extra (Dask). "
            'Install it from a clone with `uv sync --extra cluster` or `pip install ".[cluster]"`.'
        ) from error
    if not address.strip():
        raise ClusterError("The scheduler's address is empty. Give one such as tcp://HOST:8786.")
    with ExitStack() as stack:
        stack.enter_context(distributed.utils.silence_logging_cmgr(logging.CRITICAL))
        try:
            client = stack.enter_context(distributed.Client(address, timeout=SECONDS_TO_ANSWER, set_as_default=False))
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise ClusterError(
                f"No Dask scheduler can be reached at {address}: {str(error).rstrip('.')}. "
                "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
            ) from error
        yield Cluster(client, address)


class Cluster:
    """The workers that can take part. They may come and go."""

    def __init__(self, client: Any, address: str) -> None:
        self.client, self.address = client, address
        self.threads: dict[str, int] = {}
        self._checked: set[str] = set()
        self._next_look = 0.0
        with self.answering():
            self.look(SECONDS_TO_ANSWER)

    def relieving(self, crew: Crew[Scoring], settled: Snapshot, current: Snapshot) -> Crew[Scoring]:
        """A crew for the same job. The model was fitted on `settled`, and has the live events of `current`."""
        return _ClusterCrew(self, crew, packed(crew.model, crew.rules, settled, current))

    def look(self, patience: float) -> None:
        """Bring `threads` up to date, waiting for a worker if there is none."""
        if time.monotonic() < self._next_look and self.threads:
            return
        deadline = time.monotonic() + patience
        while not (threads := self._fit_workers()):
            if time.monotonic() > deadline:
                raise ClusterError(
                    f"The scheduler at {self.address} has had no running worker for {patience:g} seconds. "
                    f"Start some with `dask worker {self.address}`, with memory enough for the model."
                )
            time.sleep(SECONDS_BETWEEN_LOOKS)
        self.threads, self._next_look = threads, time.monotonic() + SECONDS_BETWEEN_LOOKS

    @contextmanager
    def answering(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self.client.status == "running" and not isinstance(error, OSError):
                raise
            raise ClusterError(f"Lost the scheduler at {self.address}. Start it, and run the job again.") from error

    def _fit_workers(self) -> dict[str, int]:
        # Unlike `client.nthreads`, this leaves out workers that have paused for lack of memory.
        running = self.client.sync(self.client.scheduler.ncores_running, callback_timeout=SECONDS_TO_RESTART)
        if new := [worker for worker in running if worker not in self._checked]:
            self._checked.update(check_installs(self.client, new))
        return {worker: threads for worker, threads in running.items() if worker in self._checked}


@dataclass
class _Task:
    job: bytes
    attempts: int = 0
    worker: str = ""
    replica: Any = None
    future: Any = None


class _ClusterCrew(Crew[Scoring]):
    def __init__(self, cluster: Cluster, crew: Crew[Scoring], parcel: bytes) -> None:
        super().__init__(crew.model, crew.rules, crew.progress)
        self._cluster, self._client, self._parcel = cluster, cluster.client, parcel
        self._scattered: Any = None
        self._replicas: dict[str, Any] = {}
        self._unfinished: dict[str, list[Any]] = {}

    def _results(
        self, work: Callable[[Scoring, Rules, Block], Result], blocks: Sequence[Block], among: Mask | None
    ) -> Iterator[Result]:
        def lead() -> int:
            return BLOCKS_AHEAD_PER_THREAD * sum(self._cluster.threads.values())

        size = int(np.clip(len(blocks) // lead(), 1, MOST_BLOCKS_PER_TASK))
        jobs = (Replica.job(work, blocks[start : start + size], among) for start in range(0, len(blocks), size))
        with self._cluster.answering():
            for task in ahead((self._start(_Task(job)) for job in jobs), lead):
                results = pickle.loads(self._finish(task))
                task.future.release()  # a wait that timed out leaves it in a reference cycle, and so on the worker
                yield from results

    def _start(self, task: _Task) -> _Task:
        """On the worker that has least to do."""
        task.attempts += 1
        if task.attempts > MOST_ATTEMPTS:
            raise ClusterError(
                f"{MOST_ATTEMPTS} workers in turn died or paused over one task, most likely for lack of memory. "
                f"Give each worker room for {4 * len(self._parcel) / 1e9 + 1:,.0f} GB or more."
            )
        threads = self._present()
        busy = self._unfinished = {w: [f for f in self._unfinished.get(w, ()) if not f.done()] for w in threads}
        task.worker = min(threads, key=lambda worker: (len(busy[worker]) + 1) / threads[worker])
        submit = partial(self._client.submit, workers=[task.worker], pure=False)
        if task.worker not in self._replicas:
            self._replicas[task.worker] = submit(operator.call, submit(pickle.loads, self._on_cluster()))
        task.replica = self._replicas[task.worker]
        task.future = submit(operator.call, task.replica, task.job)
        busy[task.worker].append(task.future)
        return task

    def _finish(self, task: _Task) -> bytes:
        from distributed import KilledWorker

        patience = SECONDS_BETWEEN_LOOKS
        while True:
            try:
                return task.future.result(patience)
            except TimeoutError:
                if task.future.status == "finished":
                    patience *= 2  # a large result may need longer just to arrive
            except (CancelledError, KilledWorker):
                if self._replicas.get(task.worker) is task.replica:
                    del self._replicas[task.worker]
            except (ImportError, MemoryError) as error:
                raise ClusterError(
                    f"The worker {task.worker} cannot run the model: {str(error) or 'out of memory'}. "
                    "It needs the same libraries as this machine, and as much memory as the model takes here."
                ) from error
            self._present()
            if task.future.status != "finished" and self._replicas.get(task.worker) is not task.replica:
                self._start(task)

    def _present(self) -> dict[str, int]:
        """The workers' threads. Replicas that have gone with their workers are forgotten."""
        self._cluster.look(SECONDS_TO_RESTART)
        threads = self._cluster.threads
        self._replicas = {w: held for w, held in self._replicas.items() if w in threads and not held.cancelled()}
        return threads

    def _on_cluster(self) -> Any:
        """The parcel is uploaded once, and workers fetch it from each other. Again only if every copy is lost."""
        for _ in range(MOST_ATTEMPTS):
            if self._scattered is not None and self._scattered.status == "finished":
                break
            self._scattered = None
            with suppress(OSError):  # the worker that was to take it has died
                self._scattered = self._client.scatter(self._parcel, hash=False, timeout=SECONDS_TO_RESTART)
        if self._scattered is None:
            raise ClusterError(f"No worker could take the model's {len(self._parcel) / 1e6:,.0f} MB. See their logs.")
        return self._scattered
