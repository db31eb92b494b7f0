"""What one running service holds."""

import threading
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from flask import current_app

from reciproca.api.jobs import Jobs
from reciproca.api.limits import MOST_WAITING, Limiter, Rates
from reciproca.api.metrics import Metrics
from reciproca.api.uploads import Uploads
from reciproca.community.served import ServedCommunity

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


@dataclass
class Service:
    community: ServedCommunity
    token: str
    url: str | None
    allow_cypher: bool
    rates: Rates
    limiter: Limiter = field(default_factory=Limiter)
    jobs: Jobs = field(default_factory=Jobs)
    uploads: Uploads = field(default_factory=Uploads)
    waiting: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(MOST_WAITING))

    def __post_init__(self) -> None:
        self.metrics = Metrics(self.community, self.jobs)
        address = urlsplit(self.url or "")
        self.hosts = {*LOOPBACK_NAMES, *filter(None, [address.hostname])}
        self.is_https = address.scheme == "https"


def service() -> Service:
    return current_app.extensions["reciproca"]


def community() -> ServedCommunity:
    return service().community
