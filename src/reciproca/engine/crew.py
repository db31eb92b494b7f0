"""Who does the scoring of a batch: this machine's cores or, in a subclass, other machines."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Generic, TypeVar

from threadpoolctl import threadpool_limits

from reciproca.engine.arrays import Mask
from reciproca.engine.eligibility import Rules
from reciproca.engine.kernels import THREADS, Result
from reciproca.engine.model import Model
from reciproca.progress import Progress, silent

Scoring = TypeVar("Scoring", bound=Model[Any])
Block = TypeVar("Block")
Started = TypeVar("Started")

BLOCKS_AHEAD_PER_THREAD = 4


class Crew(Generic[Scoring]):
    """A fitted model and the rules of one job, with the hands to apply them."""

    def __init__(self, model: Scoring, rules: Rules, progress: Progress = silent) -> None:
        self.model, self.rules, self.progress = model, rules, progress

    def map(
        self,
        work: Callable[[Scoring, Rules, Block], Result],
        blocks: Sequence[Block],
        label: str | None = None,
        among: Mask | None = None,
    ) -> Iterable[Result]:
        """`work` on each block, in order, and only a few blocks ahead of the reader. `among` narrows who is allowed.

        `work` may be sent to another machine, so it is a module's function, or a `partial` of one.
        """
        results = self._results(work, blocks, among)
        return self.progress(results, label, len(blocks)) if label and len(blocks) > 1 else results

    def _results(
        self, work: Callable[[Scoring, Rules, Block], Result], blocks: Sequence[Block], among: Mask | None
    ) -> Iterator[Result]:
        rules = narrowed(self.rules, among)
        if len(blocks) == 1:
            yield work(self.model, rules, blocks[0])
            return
        # The blocks fill every core, so the threads of BLAS would only spin in their way.
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(THREADS) as pool:
            started = (pool.submit(work, self.model, rules, block) for block in blocks)
            yield from map(Future.result, ahead(started, lambda: BLOCKS_AHEAD_PER_THREAD * THREADS))


def narrowed(rules: Rules, among: Mask | None) -> Rules:
    return rules if among is None else rules._replace(allowed=rules.allowed & among)


def ahead(started: Iterable[Started], lead: Callable[[], int]) -> Iterator[Started]:
    """The same items, each handed on once `lead()` more have been started."""
    waiting: deque[Started] = deque()
    for item in started:
        waiting.append(item)
        while len(waiting) > lead():
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()
