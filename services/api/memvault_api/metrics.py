"""Prometheus metrics. Labels come from fixed sets, so none can carry content."""

import time
from collections import Counter
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memvault.app.vault import OpenVault
from memvault.domain.job import JobKind, JobState

_BUCKET_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self, vault: OpenVault) -> None:
        self.registry = CollectorRegistry()
        self.request_seconds = Histogram(
            "memvault_request_seconds",
            "Time taken to answer a request.",
            ("route", "status"),
            buckets=_BUCKET_SECONDS,
            registry=self.registry,
        )
        ProcessCollector(registry=self.registry)
        self.registry.register(_VaultCollector(vault))


class _VaultCollector(Collector):
    def __init__(self, vault: OpenVault) -> None:
        self._vault = vault

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield GaugeMetricFamily(
            "memvault_ledger_entries", "Entries in the ledger.", self._vault.ledger.head().position
        )
        counted: Counter[tuple[str, str]] = Counter()
        for count in self._vault.store.jobs.counts():
            counted[count.kind, count.state] += count.jobs
        jobs = GaugeMetricFamily("memvault_jobs", "Jobs that are not done.", labels=("kind", "state"))
        for kind in JobKind:
            for state in JobState:
                jobs.add_metric((kind, state), counted[kind, state])
        yield jobs


class MetricsMiddleware:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def send_and_count(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "path", "other")
                self._metrics.request_seconds.labels(route, int(message["status"])).observe(
                    time.perf_counter() - started
                )
            await send(message)

        await self._app(scope, receive, send_and_count)
