"""What a server does for its workers: it wakes them, leases jobs, meters calls and commits results."""

import logging
from collections import Counter
from importlib.metadata import version

from memvault.core.sources.reading_desk import desk_of
from memvault.core.vault.api import Failure, Fault, Lease, WorkerProfile
from memvault.core.vault.dispatch import handles
from memvault.core.vault.jobs import attempt, commit_job, postpone, prepare
from memvault.core.vault.provider import admit_call, hold_off, refund, settle
from memvault.core.vault.roster import Assignment, Member, roster_of
from memvault.core.vault.tasks import WrongResult
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.work import Work, models_of
from memvault.domain.contract import Caller
from memvault.domain.forgetting import Purge
from memvault.domain.job import PROVIDER_KINDS, JobKind, Lane, Priority
from memvault.domain.operation import Reply, Request
from memvault.domain.source import Source
from memvault.errors import Unavailable
from memvault.features.workers import api as workers
from memvault.features.workers.broker import WAKE_TASK, open_broker
from memvault.models.providers.base import BadReply, ProviderOutage, Usage
from memvault.store.jobs import JobFilter

WORKER_KINDS = frozenset(JobKind) - {JobKind.CLEAN_UP, JobKind.REVALIDATE}
"""Those two have nothing to compute."""
FOR_WORKERS = JobFilter(tuple(WORKER_KINDS), most_urgent=Priority.SESSION)
"""A job that a request is waiting for runs in that request, so that no worker can hold it up."""
EMPTY_JOBS_MAX = 50

_VERSION = version("memvault")

LOOK_SECONDS = 0.2
ANSWER_SECONDS = 0.5

logger = logging.getLogger(__name__)


@handles(workers.BEAT)
def beat(vault: OpenVault, caller: Caller, request: workers.BeatRequest) -> workers.BeatReply:
    member = _check_in(vault, request.worker)
    for lease in request.leases:
        desk_of(vault).renew(lease, caller.id)
        held = roster_of(vault).assignment(lease, caller.id)
        if held and vault.store.jobs.renew(held.job, vault.settings.workers.lease):
            held.renewed_at = vault.steady_clock()
    if request.leaving:
        roster_of(vault).check_out(request.worker.name)
    return workers.BeatReply(
        next_in_seconds=vault.settings.workers.beat.total_seconds(), notices=_notices(vault, member)
    )


@handles(workers.LEASE)
def lease_job(vault: OpenVault, caller: Caller, request: workers.LeaseRequest) -> workers.LeaseReply:
    member = _check_in(vault, request.worker)
    if request.lane is Lane.READING:
        return workers.LeaseReply(lease=desk_of(vault).lease(caller.id) if member.suited_to else None)
    wanted = FOR_WORKERS._replace(
        kinds=tuple(member.kinds(vault.steady_clock()).intersection(request.lane.kinds))
    )
    roster_of(vault).answer(wanted.kinds)
    for _ in range(EMPTY_JOBS_MAX):
        job = vault.store.jobs.lease(wanted, vault.settings.workers.lease)
        if job is None:
            break
        with attempt(vault, job):
            read_at = vault.ledger.head().position
            work = prepare(vault, job)
            if not isinstance(work, Work):
                commit_job(vault, job, work)
            elif vault.store.jobs.renew(job, vault.settings.workers.lease):
                purpose, task = work.task.purpose, work.task.model_dump_json()
                roster_of(vault).assign(job, work, member, caller.id, read_at)
                lease = Lease(id=job.lease, job=job.id, kind=job.kind, purpose=purpose, task=task)
                return workers.LeaseReply(lease=lease)
    return workers.LeaseReply()


@handles(workers.RESERVE)
def reserve_call(vault: OpenVault, caller: Caller, request: workers.ReserveRequest) -> Reply:
    held = _held(vault, caller, request.lease)
    if held.member.profile.provider != vault.settings.provider.destination:
        raise Unavailable("its provider is not the server's")
    if _is_outdated(vault, held):
        roster_of(vault).take_back(request.lease, caller.id)
        vault.store.jobs.release(held.job)
        raise Unavailable("its input has changed since it was leased")
    try:
        held.reservation = admit_call(vault, held.work.task.purpose, request.tokens)
    except ProviderOutage as outage:
        roster_of(vault).take_back(request.lease, caller.id)
        postpone(vault, held.job, outage)
        raise
    return Reply()


@handles(workers.SETTLE)
def settle_call(vault: OpenVault, caller: Caller, request: workers.SettleRequest) -> Reply:
    held = _held(vault, caller, request.lease)
    reservation, held.reservation = held.reservation, None
    if reservation:
        settle(vault, reservation, Usage(request.input_tokens, request.output_tokens))
    return Reply()


@handles(workers.FINISH)
def finish_job(vault: OpenVault, caller: Caller, request: workers.FinishRequest) -> workers.FinishReply:
    """An outcome that comes twice, or after its lease has ended, changes nothing."""
    committed = desk_of(vault).hand_in(request.lease, caller.id, request.outcome)
    if held := roster_of(vault).take_back(request.lease, caller.id):
        with attempt(vault, held.job):
            if isinstance(request.outcome, Failure):
                _take_failure(vault, held, request.outcome)
            else:
                committed = _take_result(vault, held, request.outcome)
        held.member.committed += committed
        vault.work_waiting.set()
    return workers.FinishReply(committed=committed)


@handles(workers.WORKERS)
def list_workers(vault: OpenVault, caller: Caller, request: Request) -> workers.WorkersReply:
    now = vault.steady_clock()
    listed = tuple(
        workers.WorkerInfo(
            name=member.profile.name,
            kinds=tuple(sorted(member.kinds(now))),
            running=tuple(roster_of(vault).running(member)),
            committed=member.committed,
            seen_at=member.seen_at - vault.steady_clock.ahead,
            notices=_notices(vault, member),
        )
        for member in roster_of(vault).members()
    )
    deaf = "No worker answers its calls, so the server runs the jobs. Does it reach their Redis?"
    return workers.WorkersReply(
        workers=listed, notices=(deaf,) if listed and roster_of(vault).unanswered() else ()
    )


def _take_result(vault: OpenVault, held: Assignment, text: str) -> bool:
    work = held.work
    try:
        result = work.task.received(text, models_of(vault, work.task))
    except WrongResult as wrong:
        roster_of(vault).rest(held.member, held.job.kind, str(wrong))
        raise
    return commit_job(vault, held.job, lambda write: work.commit(write, result))


def _take_failure(vault: OpenVault, held: Assignment, failure: Failure) -> None:
    if failure.fault is Fault.JOB:
        raise BadReply(failure.cause)
    if held.reservation:
        refund(vault, held.reservation)
    if failure.fault is Fault.PROVIDER:
        raise hold_off(vault, ProviderOutage(failure.cause, failure.retry_after))
    roster_of(vault).rest(held.member, held.job.kind, failure.cause)
    vault.store.jobs.release(held.job)


def _is_outdated(vault: OpenVault, held: Assignment) -> bool:
    """Text that was purged or restricted after its lease must not reach the provider."""
    if all(vault.ledger.last_of_kind(kind, held.job.workspace) <= held.read_at for kind in (Purge, Source)):
        return False
    again = prepare(vault, held.job)
    return not isinstance(again, Work) or again.task != held.work.task


def _held(vault: OpenVault, caller: Caller, lease: str) -> Assignment:
    if held := roster_of(vault).assignment(lease, caller.id):
        return held
    raise Unavailable("its lease has ended")


def _check_in(vault: OpenVault, profile: WorkerProfile) -> Member:
    return roster_of(vault).check_in(profile, WORKER_KINDS.difference(*_misfits(vault, profile).values()))


def _misfits(vault: OpenVault, profile: WorkerProfile) -> dict[str, frozenset[JobKind]]:
    """Why it gets no jobs of some kinds. Restricted text may be allowed for the chosen provider alone."""
    if not vault.settings.workers.broker_url:
        return {"The server has no `workers.broker_url`, so it wakes no worker.": WORKER_KINDS}
    if profile.version != _VERSION:
        return {f"It is given no job, since the server runs memvault {_VERSION}.": WORKER_KINDS}
    if not profile.reaches_broker:
        return {"It is not connected to Redis, so it cannot be woken.": WORKER_KINDS}
    misfits = {}
    if profile.embedder is None or vault.vector_model() not in (None, profile.embedder):
        misfits["It embeds nothing, since it lacks the server's embedder."] = frozenset({JobKind.EMBED})
    if profile.provider != vault.settings.provider.destination:
        cause = "It calls no provider: its `provider.kind`, `model` and `url` must be the server's."
        misfits[cause] = frozenset(PROVIDER_KINDS)
    return misfits


def _notices(vault: OpenVault, member: Member) -> tuple[str, ...]:
    rests = member.resting(vault.steady_clock()).items()
    resting = (f"It rests from {kind} jobs: {rest.cause.rstrip('.')}." for kind, rest in rests)
    return (*_misfits(vault, member.profile), *resting)


class Waker:
    """The chore that sends each idle worker a message while jobs are due.

    It works from the job table alone, so it makes good whatever Redis has lost.
    """

    def __init__(self, vault: OpenVault) -> None:
        self._vault = vault
        self._celery = open_broker(vault.settings.workers)
        self._was_reached = True

    def __call__(self) -> float:
        roster = roster_of(self._vault)
        calls = roster.call(self._vault.store.jobs.due_kinds(FOR_WORKERS)) if roster.members() else []
        calls += [Lane.READING] * desk_of(self._vault).untaken()
        if not calls:
            return LOOK_SECONDS
        try:
            self._send(Counter(calls))
        except Exception as error:  # Celery, Kombu and Redis each have their own family.
            if self._was_reached:
                logger.warning("Redis cannot be used (%s). The server runs the jobs.", type(error).__name__)
            self._was_reached = False
        else:
            self._was_reached = True
        return ANSWER_SECONDS

    def _send(self, messages: Counter[Lane]) -> None:
        with self._celery.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            for lane, count in messages.items():
                self._celery.amqp.queues[lane.value](connection).purge()  # Untaken calls must not pile up.
                for _ in range(count):
                    self._celery.send_task(WAKE_TASK, (lane.value,), queue=lane.value, connection=connection)
