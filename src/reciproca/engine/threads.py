"""Work on every core. The kernels release the GIL, so plain threads are enough."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from reciproca.engine.arrays import Array
from reciproca.progress import Progress, silent

Block = TypeVar("Block")
Result = TypeVar("Result")

THREADS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
BLOCKS_AHEAD_PER_THREAD = 4


class _OneBlasThread:
    """The limit is the whole process's, so the first thread to enter sets it, and the last to leave lifts it."""

    _lock, _inside = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._limits = threadpool_limits(1, "blas")
            self._inside += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._limits.restore_original_limits()


one_blas_thread = _OneBlasThread()


class shared_property(cached_property[Result]):  # noqa: N801
    """Made once, though many threads ask at once. Since Python 3.12, each would make its own `cached_property`."""

    def __init__(self, make: Callable[[Any], Result]) -> None:
        super().__init__(make)
        self._making = threading.RLock()

    def __get__(self, instance: Any, owner: type[Any] | None = None) -> Result:  # type: ignore[override]
        with self._making:
            return super().__get__(instance, owner)


def in_blocks(
    work: Callable[[Array], Result], items: Array, size: int, label: str = "", progress: Progress = silent
) -> Iterable[Result]:
    """`work` on each block of `items`, of which there is at least one."""
    blocks = [items[start : start + size] for start in range(0, max(len(items), 1), size)]
    results = on_every_core(work, blocks)
    return progress(results, label, len(blocks)) if len(blocks) > 1 else results


def on_every_core(work: Callable[[Block], Result], blocks: Sequence[Block]) -> Iterator[Result]:
    """The results in order, and only a few blocks ahead of their reader."""
    if len(blocks) == 1:
        yield work(blocks[0])
        return
    # The blocks fill every core, so the threads of BLAS would only spin in their way.
    with one_blas_thread, ThreadPoolExecutor(THREADS) as pool:
        started = (pool.submit(work, block) for block in blocks)
        yield from map(Future.result, ahead(started, lambda: BLOCKS_AHEAD_PER_THREAD * THREADS))


def ahead(started: Iterable[Result], lead: Callable[[], int]) -> Iterator[Result]:
    """The same items, each handed on once `lead()` more have been started."""
    waiting: deque[Result] = deque()
    for item in started:
        waiting.append(item)
        while len(waiting) > lead():
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()
