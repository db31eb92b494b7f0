"""What Prometheus is told. Labels name routes, never people."""

from collections.abc import Callable
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from reciproca.api.jobs import Jobs
from reciproca.community.served import ServedCommunity


class Metrics:
    def __init__(self, community: ServedCommunity, jobs: Jobs) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        ours: dict[str, Any] = {"namespace": "reciproca", "registry": self.registry}
        self._requests = Counter("requests", "Requests answered.", ["route", "status"], **ours)
        self._seconds = Histogram("request_seconds", "Time spent answering.", ["route"], **ours)
        gauges: list[tuple[str, str, Callable[[], float]]] = [
            ("jobs_unfinished", "Jobs that are waiting or running.", jobs.unfinished),
            ("refitting", "1 while new models are being fitted.", lambda: community.is_refitting),
            ("models_ready_time_seconds", "When the models in use became ready.", lambda: community.ready_since),
        ]
        for name, meaning, value in gauges:
            Gauge(name, meaning, **ours).set_function(value)

    def observe(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)
