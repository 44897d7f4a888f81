"""The routes that need no token and show no content: `/health`, `/ready` and the vault's `/metrics`.

Labels come from fixed sets, so none can carry content.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from http import HTTPStatus

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from memvault.core.vault.api import ProjectionState
from memvault.core.vault.projections import projections
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import Candidate, Claim, HeldPassage
from memvault.domain.job import JobKind, JobState
from memvault.domain.session import SessionEvent
from memvault.features.backups import checks as backups
from memvault.features.backups.coverage import last_backup_at, schedule_state
from memvault.features.backups.places import last_pull_at
from memvault.features.health.checks import free_bytes
from memvault.features.health.reports import warned_topics


class VaultCollector(Collector):
    """Reads the vault's metrics at each scrape."""

    def __init__(self, vault: OpenVault) -> None:
        self._vault = vault

    def collect(self) -> Iterator[Metric]:
        vault = self._vault
        free = {"vault": free_bytes(vault), "backups": backups.free_bytes(vault)}
        yield GaugeMetricFamily(
            "memvault_ledger_entries", "Entries in the ledger.", vault.ledger.head().position
        )
        yield _gauge("memvault_disk_free_bytes", "Free disk space.", "disk", free)
        yield _gauge("memvault_warning", "1 while `status` warns of it.", "topic", warned_topics(vault))
        yield from (self._jobs(), self._admissions(), *self._projections(), self._ages())

    def _jobs(self) -> Metric:
        counted: Counter[tuple[str, str]] = Counter()
        for count in self._vault.store.jobs.counts():
            counted[count.kind, count.state] += count.jobs
        jobs = GaugeMetricFamily("memvault_jobs", "Jobs that are not done.", labels=("kind", "state"))
        for kind in JobKind:
            for state in JobState:
                jobs.add_metric((kind, state), counted[kind, state])
        return jobs

    def _admissions(self) -> Metric:
        activity = self._vault.store.activity
        admissions = CounterMetricFamily(
            "memvault_admissions", "Claims proposed and admitted, and passages held back.", labels=("step",)
        )
        for step, kind in (("proposed", Candidate), ("admitted", Claim), ("held", HeldPassage)):
            admissions.add_metric((step,), activity.subjects(kind))
        return admissions

    def _projections(self) -> Iterator[Metric]:
        statuses = [projection.status(self._vault) for projection in projections()]
        in_use = [status for status in statuses if status.state is not ProjectionState.OFF]
        lags = {status.name: status.behind for status in in_use}
        answering = {status.name: status.state is not ProjectionState.DOWN for status in in_use}
        yield _gauge("memvault_projection_lag_entries", "Ledger entries yet to follow.", "projection", lags)
        yield _gauge("memvault_projection_up", "0 while it is down.", "projection", answering)

    def _ages(self) -> Metric:
        store, now = self._vault.store, self._vault.clock()
        schedule = schedule_state(store.markers)
        moments = {
            "backup": last_backup_at(store.markers),
            "trial_restore": schedule.proved_at if schedule else None,
            "pull": last_pull_at(store),
            "capture": store.activity.last_at(SessionEvent),
        }
        ages = {event: (now - moment).total_seconds() for event, moment in moments.items() if moment}
        return _gauge("memvault_age_seconds", "Time since the last one. Absent before the first.", "of", ages)


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float | None]) -> Metric:
    gauge = GaugeMetricFamily(name, meaning, labels=(label,))
    for labelled, value in values.items():
        if value is not None:
            gauge.add_metric((labelled,), float(value))
    return gauge


def health_routes(is_ready: Callable[[], bool], registry: CollectorRegistry) -> APIRouter:
    router = APIRouter(tags=["health"])

    @router.get("/health", summary="The process is up", operation_id="health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @router.get(
        "/ready",
        summary="Indexes and models are loaded",
        operation_id="ready",
        responses={503: {"description": "Not yet"}},
    )
    async def ready(response: Response) -> dict[str, str]:
        if is_ready():
            return {"status": "ready"}
        response.status_code = HTTPStatus.SERVICE_UNAVAILABLE
        return {"status": "starting"}

    @router.get("/metrics", summary="Prometheus metrics", operation_id="metrics", response_class=Response)
    def prometheus_metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return router
