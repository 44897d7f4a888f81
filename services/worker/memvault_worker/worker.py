"""A worker: it leases a job's input from the API, computes, and hands the result back."""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version

from prometheus_client import CollectorRegistry, Histogram

from memvault.client.backend import Backend
from memvault.core.vault.api import CAUSE_CHARS_MAX, Failure, Fault, Lease, WorkerProfile
from memvault.core.vault.settings import Settings
from memvault.core.vault.tasks import TASK_BY_PURPOSE, Models
from memvault.domain.job import Lane
from memvault.errors import MemvaultError, Unavailable, whereabouts
from memvault.features.workers import api as workers
from memvault.features.workers.api import RESERVE, SETTLE, ReserveRequest, SettleRequest
from memvault.features.workers.broker import AWAKE_SECONDS_MAX
from memvault.models.catalogue import (
    embedder_loader,
    entailment_loader,
    multilingual_loader,
    session_model_loader,
)
from memvault.models.providers.base import (
    BadReply,
    Generated,
    LoginExpired,
    ProgramMissing,
    Prompt,
    Provider,
    ProviderOutage,
    Shape,
    Usage,
)
from memvault.models.providers.opening import open_provider

HAND_IN_PAUSE_SECONDS = (0, 1, 2, 4)
UNREADY_PAUSE_SECONDS = 1
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class LeasedProvider:
    """The provider as a worker uses it: the server admits each call, and is told what it cost."""

    provider: Provider
    api: Backend
    lease: str

    @property
    def version(self) -> str:
        return self.provider.version

    def generate(self, prompt: Prompt, shape: type[Shape]) -> Generated[Shape]:
        self.api.call(RESERVE, ReserveRequest(lease=self.lease, tokens=prompt.estimated_tokens))
        try:
            generated = self.provider.generate(prompt, shape)
        except BadReply as bad:
            self._settle(bad.usage)
            raise
        self._settle(generated.usage)
        return generated

    def _settle(self, usage: Usage) -> None:
        request = SettleRequest(
            lease=self.lease, input_tokens=usage.input_tokens, output_tokens=usage.output_tokens
        )
        with suppress(MemvaultError):  # The estimate stays charged, and the reply is still worth handing in.
            self.api.call(SETTLE, request)


class Worker:
    """One process's models, and the jobs that it has leased."""

    def __init__(self, name: str, settings: Settings, api: Backend, registry: CollectorRegistry) -> None:
        self.is_ready = False
        self._api = api
        self._embedder = embedder_loader(settings.embedder, settings.model_cache)
        self._multilingual = multilingual_loader(settings.model_cache)
        self._entailer = entailment_loader(settings.model_cache)
        self._session_model = session_model_loader(settings.model_cache)
        self._provider = open_provider(settings.provider)
        self._profile = WorkerProfile(
            name=name,
            version=version("memvault"),
            embedder=self._embedder_version(),
            provider=settings.provider.destination,
        )
        self._stopping = threading.Event()
        self._lanes = {lane: threading.Lock() for lane in Lane}
        self._leases: set[str] = set()
        self._said: tuple[str, ...] = ()
        self._seconds = Histogram(
            "memvault_worker_job_seconds", "Time spent on a job.", ("kind", "outcome"), registry=registry
        )

    def work(self, lane: Lane) -> None:
        """Take the lane's jobs, most urgent first. A message with none behind it costs one request."""
        if not self._lanes[lane].acquire(blocking=False):
            return
        try:
            deadline = time.monotonic() + AWAKE_SECONDS_MAX
            while time.monotonic() < deadline and not self._stopping.is_set():
                request = workers.LeaseRequest(worker=self._profile, lane=lane)
                if (lease := self._api.call(workers.LEASE, request).lease) is None:
                    return
                self._run(lease)
        except MemvaultError as error:
            logger.warning("%s", error)
        finally:
            self._lanes[lane].release()

    def report(self, *, reaches_broker: bool, leaving: bool = False) -> float:
        """Tell the server that this worker and its leases are alive. Returns the seconds to wait."""
        self._profile = self._profile.model_copy(update={"reaches_broker": reaches_broker})
        request = workers.BeatRequest(worker=self._profile, leases=tuple(self._leases), leaving=leaving)
        try:
            reply = self._api.call(workers.BEAT, request)
        except MemvaultError as error:
            self.is_ready = False
            self._say_once((str(error),))
            return UNREADY_PAUSE_SECONDS
        self.is_ready = reaches_broker
        self._say_once(reply.notices if reaches_broker else ())  # Celery says why it does not.
        return reply.next_in_seconds if reaches_broker else min(reply.next_in_seconds, UNREADY_PAUSE_SECONDS)

    def stop(self) -> None:
        """Finish the jobs in hand, and take no more."""
        self._stopping.set()

    def _run(self, lease: Lease) -> None:
        started = time.monotonic()
        self._leases.add(lease.id)
        try:
            outcome = self._compute(lease)
            committed = self._hand_in(workers.FinishRequest(lease=lease.id, outcome=outcome))
        finally:
            self._leases.discard(lease.id)
        ending = "failed" if isinstance(outcome, Failure) else "committed" if committed else "refused"
        self._seconds.labels(lease.kind or lease.purpose, ending).observe(time.monotonic() - started)
        cause = f": {outcome.cause}" if isinstance(outcome, Failure) else ""
        logger.info("%s %s%s", f"Job {lease.job} ({lease.kind})" if lease.job else "Reading", ending, cause)

    def _compute(self, lease: Lease) -> str | Failure:
        models = Models(
            self._embedder,
            self._multilingual,
            self._entailer,
            self._session_model,
            lambda: self._provider_for(lease),
        )
        try:
            task = TASK_BY_PURPOSE[lease.purpose].model_validate_json(lease.task)
            return str(task.compute(models).model_dump_json())
        except Exception as error:
            return _failure(error)

    def _hand_in(self, request: workers.FinishRequest) -> bool:
        """A result is worth a few tries, since it may have cost a provider call."""
        for pause_seconds in HAND_IN_PAUSE_SECONDS:
            time.sleep(pause_seconds)
            with suppress(Unavailable):
                return self._api.call(workers.FINISH, request).committed
        return False

    def _provider_for(self, lease: Lease) -> Provider:
        if self._provider is None:
            raise Unavailable("it has no provider")
        return LeasedProvider(self._provider, self._api, lease.id)

    def _embedder_version(self) -> str | None:
        try:
            return self._embedder.fetch().version
        except Unavailable as cause:
            logger.warning("There is no embedder: %s.", cause)
            return None

    def _say_once(self, notices: tuple[str, ...]) -> None:
        for notice in notices:
            if notice not in self._said:
                logger.warning("%s", notice)
        self._said = notices


def _failure(error: Exception) -> Failure:
    cause = str(error)[:CAUSE_CHARS_MAX]
    match error:
        case LoginExpired() | ProgramMissing():
            return Failure(fault=Fault.WORKER, cause=cause)
        case ProviderOutage():
            return Failure(fault=Fault.PROVIDER, cause=cause, retry_after=error.retry_after)
        case Unavailable():
            return Failure(fault=Fault.WORKER, cause=cause)
        case BadReply():
            return Failure(fault=Fault.JOB, cause=cause)
    return Failure(fault=Fault.JOB, cause=whereabouts(error))  # Its message could quote content.
