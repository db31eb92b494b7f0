"""Who does the scoring of a batch: this machine's cores or, in a subclass, other machines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from reciproca.engine.arrays import Mask
from reciproca.engine.eligibility import Rules
from reciproca.engine.model import Model
from reciproca.engine.threads import Block, Result, on_every_core
from reciproca.progress import Progress, silent

Scoring = TypeVar("Scoring", bound=Model[Any])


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
        return on_every_core(partial(work, self.model, narrowed(self.rules, among)), blocks)


def narrowed(rules: Rules, among: Mask | None) -> Rules:
    return rules if among is None else rules._replace(allowed=rules.allowed & among)
