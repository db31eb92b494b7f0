"""What a column as a whole shows, such as whether its dates give the day first, when it is read in chunks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

from reciproca.errors import InputError

Verdict = TypeVar("Verdict", bound=Hashable)


class Verdicts:
    """For one pass over a table. Each chunk is read by what the rows so far show, or else by what is `settled`.

    Without `settled`, the first chunk is the whole table.
    """

    def __init__(self, settled: Mapping[Hashable, Any] | None = None) -> None:
        self.latest: dict[Hashable, Any] = {}
        self.objection: InputError | None = None
        self._settled = settled
        self._totals: dict[Hashable, Counter[Any]] = defaultdict(Counter)
        self._given: set[tuple[Hashable, Any]] = set()

    def decide(self, matter: Hashable, counts: Mapping[Any, Any], rule: Callable[[Counter[Any]], Verdict]) -> Verdict:
        """Add one chunk's `counts` to the totals that `rule` judges."""
        self._totals[matter].update(counts)
        self.latest[matter] = rule(self._totals[matter])
        verdict = (self._settled or {}).get(matter, self.latest[matter])
        self._given.add((matter, verdict))
        return verdict

    def object(self, error: InputError) -> None:
        """Fail, unless later rows change the verdicts."""
        if self._settled is None:
            raise error
        self.objection = self.objection or error

    @property
    def have_stood(self) -> bool:
        return self._given == set(self.latest.items())
