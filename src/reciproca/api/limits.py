"""What the service refuses. docs/serving.md lists the same figures."""

import threading
import time
from typing import NamedTuple

from werkzeug.exceptions import TooManyRequests

LARGEST_BODY = 2**20
LARGEST_UPLOAD = 2**28
MOST_FILES = 100
LONGEST_LIST = 100
SHORTEST_TOKEN = 16
MOST_WAITING = 16
MOST_TRACKED_CALLERS = 100_000


class Rate(NamedTuple):
    per_second: float
    burst: int


class Rates(NamedTuple):
    operator: Rate = Rate(5000, 10_000)
    member: Rate = Rate(20, 200)
    member_writes: Rate = Rate(1 / 30, 100)
    stranger: Rate = Rate(2, 100)
    """For each address: requests without a valid token."""


class Limiter:
    """A bucket of tokens for each caller."""

    def __init__(self) -> None:
        self._buckets: dict[tuple[str, Rate], tuple[float, float]] = {}
        self._lock = threading.Lock()

    def spend(self, caller: str, rate: Rate) -> None:
        with self._lock:
            now = time.monotonic()
            left, then = self._buckets.pop((caller, rate), (rate.burst, now))
            left = min(rate.burst, left + (now - then) * rate.per_second)
            self._buckets[caller, rate] = (left - 1 if left >= 1 else left, now)
            if len(self._buckets) > MOST_TRACKED_CALLERS:
                del self._buckets[next(iter(self._buckets))]  # whoever was seen longest ago
        if left < 1:
            wait = int((1 - left) / rate.per_second) + 1
            raise TooManyRequests(f"Too many requests. Try again in {wait} s.", retry_after=wait)
