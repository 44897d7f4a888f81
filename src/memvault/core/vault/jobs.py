"""Running jobs, in three steps: prepare reads the vault, compute needs none, and commit is one write."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache
from typing import Any

from memvault.core.vault.api import RUN_JOBS, RunJobsReply, RunJobsRequest
from memvault.core.vault.dispatch import follow_the_clock, handles
from memvault.core.vault.projections import projections
from memvault.core.vault.provider import lift_hold
from memvault.core.vault.registry import Chore, features
from memvault.core.vault.roster import roster_of
from memvault.core.vault.tasks import WrongResult
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.work import Commit, Prepare, Work, models_of
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.contract import Caller, Right, Token
from memvault.domain.job import HOLD_MAX, LOCAL_KINDS, Job, JobKind, JobState, Lane, Priority
from memvault.errors import Damaged, MemvaultError, Unavailable, whereabouts
from memvault.models.providers.base import BadReply, ProviderOutage
from memvault.store.database import explained_storage_errors, is_full_disk
from memvault.store.jobs import EVERY_JOB, JobCount, JobFilter

OUTAGE_PAUSE = timedelta(minutes=5)
POLL_SECONDS = 0.02
STUCK = (JobState.POSTPONED, JobState.DEAD, JobState.PAUSED)

logger = logging.getLogger(__name__)

IDLE_SECONDS = 1
"""Other processes add jobs too, and cannot wake this one."""
STOP_SECONDS_MAX = 5
RETRY_SECONDS = 60


@handles(RUN_JOBS)
def run_jobs(vault: OpenVault, caller: Caller, request: RunJobsRequest) -> RunJobsReply:
    workspace = vault.store.workspace_id(request.workspace) if request.workspace else None
    wanted = JobFilter(request.kinds, workspace, through=0 if request.source else None, source=request.source)
    if request.retry:
        vault.store.jobs.retry(wanted)
        if JobKind.EXTRACT in request.kinds:
            lift_hold(vault)
    for feature in features():
        feature.adopt_models(vault)
        feature.when_idle(vault)
    reply = work_through(vault, wanted, request.seconds)
    if workspace and not reply.remaining:
        catch_up(vault, workspace)  # Saves the index now, so that the next question starts warm.
    return reply


def work_through(vault: OpenVault, wanted: JobFilter, seconds: float) -> RunJobsReply:
    """Run jobs, and wait for those that others hold, until none is left or the time is up."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if not run_next(vault, wanted):
            if not unfinished(vault.store.jobs.counts(wanted)):
                break
            time.sleep(POLL_SECONDS)
    counts = vault.store.jobs.counts(wanted)
    stuck = (count for count in counts if count.state in STUCK)
    return RunJobsReply(remaining=unfinished(counts), notices=tuple(map(describe_stuck, stuck)))


def run_next(vault: OpenVault, wanted: JobFilter = EVERY_JOB) -> bool:
    job = _lease_own(vault, wanted)
    if job is None:
        return False
    with attempt(vault, job):
        work = prepare(vault, job)
        if isinstance(work, Work):
            result = work.task.compute(models_of(vault, work.task))
            commit_job(vault, job, lambda write: work.commit(write, result))
        else:
            commit_job(vault, job, work)
    if vault.precedence.was_taken_lately:
        with suppress(Damaged):
            catch_up(vault, job.workspace)  # Or else the next question would have to catch up.
    return True


def prepare(vault: OpenVault, job: Job) -> Work[Any] | Commit:
    return _preparers()[job.kind](vault, job)


def catch_up(vault: OpenVault, workspace: str) -> None:
    for projection in projections():
        projection.catch_up(vault, workspace)


def commit_job(vault: OpenVault, job: Job, commit: Commit) -> bool:
    """The job's row goes in the same write, so a job commits once. False if its lease has passed on."""
    with vault.ledger.writing("job", str(job.id), job.lease) as write:
        if is_ours := vault.store.jobs.finish(job):
            commit(write)
    return is_ours


@contextmanager
def attempt(vault: OpenVault, job: Job) -> Iterator[None]:
    """Keeps the job's lease meanwhile, and turns whatever goes wrong into the job's state."""
    jobs, over = vault.store.jobs, threading.Event()
    threading.Thread(target=_keep_lease, args=(vault, job, over), name="lease", daemon=True).start()
    try:
        yield
    except Unavailable as outage:
        postpone(vault, job, outage)
    except (BadReply, WrongResult) as bad:
        jobs.fail(job, str(bad).rstrip("."))
    except Exception as error:
        if is_full_disk(error):  # No fault of the job's, so it must not use up its attempts.
            postpone(vault, job, Unavailable("the disk is full"))
        else:
            logger.error("Job %d (%s) failed with %s", job.id, job.kind, whereabouts(error))
            jobs.fail(job, whereabouts(error))
    except KeyboardInterrupt:
        jobs.release(job)
        raise
    finally:
        over.set()


def postpone(vault: OpenVault, job: Job, outage: Unavailable) -> None:
    asked_for = outage.retry_after if isinstance(outage, ProviderOutage) else None
    vault.store.jobs.postpone_kind(job, str(outage).rstrip("."), asked_for or OUTAGE_PAUSE)


def describe_stuck(count: JobCount) -> str:
    if count.state is JobState.PAUSED:
        return f"{count.jobs} {count.kind} job(s) are paused. `memvault provider resume` goes on."
    stuck = f"{count.jobs} {count.kind} job(s) {count.state}: {count.note}."
    loss = " Their text is found by keyword only." if count.kind is JobKind.EMBED else ""
    return f"{stuck}{loss} `memvault jobs --retry` tries again."


@cache
def _preparers() -> dict[JobKind, Prepare]:
    return {kind: prepare for feature in features() for kind, prepare in feature.jobs().items()}


def _lease_own(vault: OpenVault, wanted: JobFilter) -> Job | None:
    """A job that a request waits for, or else one that no worker will take."""
    jobs, lease = vault.store.jobs, vault.settings.workers.lease
    covered = roster_of(vault).covered() - {
        JobKind.COMPARE
    }  # Or a small import would wait out their backlog.
    if covered and (awaited := jobs.lease(wanted._replace(priority=Priority.AWAITED), lease)):
        return awaited
    return jobs.lease(wanted._replace(kinds=tuple(set(wanted.kinds) - covered)), lease)


def _keep_lease(vault: OpenVault, job: Job, over: threading.Event) -> None:
    settings = vault.settings.workers
    for _ in range(HOLD_MAX // settings.beat):
        if over.wait(settings.beat.total_seconds()):
            return
        with suppress(MemvaultError), explained_storage_errors():  # The commit will report it.
            vault.store.jobs.renew(job, settings.lease)


def unfinished(counts: list[JobCount]) -> int:
    return sum(count.jobs for count in counts if count.state in (JobState.WAITING, JobState.RUNNING))


class JobRunner:
    """A server's threads for jobs and chores. It warms the vault up, then works until it is stopped."""

    def __init__(self, vault: OpenVault) -> None:
        self.warm = threading.Event()
        self._vault = vault
        vault.has_runner = True
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._run, args=(JobFilter(lane.kinds),), name="jobs", daemon=True)
            for lane in Lane
            if lane.kinds
        ]
        self._threads += [
            threading.Thread(target=self._repeat, args=(chore,), name="chore", daemon=True)
            for feature in features()
            for chore in feature.chores(vault)
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._vault.work_waiting.set()
        for thread in self._threads:
            thread.join(STOP_SECONDS_MAX)

    def _run(self, wanted: JobFilter) -> None:
        while not self._stopping.is_set():
            self._vault.work_waiting.clear()
            follow_the_clock(self._vault)
            try:
                with explained_storage_errors():
                    if wanted.kinds == LOCAL_KINDS and not self.warm.is_set():
                        self._warm_up()
                    if run_next(self._vault, wanted):
                        continue
                    if wanted.kinds == LOCAL_KINDS:
                        for feature in features():
                            feature.when_idle(self._vault)
            except MemvaultError as error:
                logger.error("Jobs cannot run: %s", error)
            self._vault.work_waiting.wait(IDLE_SECONDS)

    def _repeat(self, chore: Chore) -> None:
        rest_seconds: float = IDLE_SECONDS
        while not self._stopping.wait(rest_seconds):
            try:
                with explained_storage_errors():
                    rest_seconds = chore() if self.warm.is_set() else IDLE_SECONDS
            except Exception as error:  # Its message could name a page.
                logger.error("%s failed with %s", type(chore).__name__, whereabouts(error))
                rest_seconds = RETRY_SECONDS

    def _warm_up(self) -> None:
        try:
            embedder = self._vault.embedder.fetch()
            embedder.embed_query("warm")
            self._vault.store.jobs.retry(JobFilter(LOCAL_KINDS))
        except Unavailable as cause:
            logger.warning("Recall is by keyword only: %s.", cause)
        for feature in features():
            with suppress(MemvaultError):
                feature.adopt_models(self._vault)
        for workspace in workspace_names(self._vault):
            with suppress(MemvaultError):  # One damaged workspace must not keep the others from being served.
                catch_up(self._vault, workspace)
                if self._vault.is_multilingual(workspace):
                    self._vault.multilingual.fetch()
        with suppress(MemvaultError):
            contracts = (token.record.contract for token in self._vault.ledger.current(Token, None))
            if any(Right.CAPTURE in each.rights and not each.is_owner for each in contracts):
                self._vault.session_model.get()  # An agent is set up, and its first prompt is not to wait.
        self.warm.set()
