"""Running jobs. The slow part holds no lock; the commit is one write that first rechecks the lease."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from memvault.app.claims.admitting import verify
from memvault.app.claims.extracting import extract_claims
from memvault.app.claims.rechecking import recheck, revalidate
from memvault.app.dispatch import handles
from memvault.app.embedding import adopt_model, embed
from memvault.app.forgetting.cleaning import clean_up
from memvault.app.forgetting.expiring import expire_once_a_day
from memvault.app.journal.summaries import summarise
from memvault.app.provider import lift_hold
from memvault.app.sessions.distilling import distil
from memvault.app.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.errors import Unavailable, whereabouts
from memvault.domain.job import Job, JobKind, JobState
from memvault.models.providers.base import BadReply, ProviderOutage
from memvault.protocol.upkeep import RUN_JOBS, RunJobsReply, RunJobsRequest
from memvault.store.jobs import EVERY_JOB, JobCount, JobFilter
from memvault.store.ledger import Write

LEASE = timedelta(minutes=10)
OUTAGE_PAUSE = timedelta(minutes=5)
POLL_SECONDS = 0.02
STUCK = (JobState.POSTPONED, JobState.DEAD, JobState.PAUSED)

Compute = Callable[[OpenVault, Job], Callable[[Write], None]]
COMPUTE: dict[JobKind, Compute] = {
    JobKind.EMBED: embed,
    JobKind.EXTRACT: extract_claims,
    JobKind.CLEAN_UP: clean_up,
    JobKind.SUMMARISE: summarise,
    JobKind.DISTIL: distil,
    JobKind.VERIFY: verify,
    JobKind.VERIFY_BY_PROVIDER: verify,
    JobKind.RECHECK: recheck,
    JobKind.REVALIDATE: revalidate,
}

logger = logging.getLogger(__name__)


@handles(RUN_JOBS)
def run_jobs(vault: OpenVault, caller: Caller, request: RunJobsRequest) -> RunJobsReply:
    workspace = vault.store.workspace_id(request.workspace) if request.workspace else None
    wanted = JobFilter(request.kinds, workspace)
    if request.retry:
        vault.store.jobs.retry(wanted)
        if JobKind.EXTRACT in request.kinds:
            lift_hold(vault)
    with suppress(Unavailable):  # The jobs that need the model report this.
        adopt_model(vault, vault.embedder.get().version)
    expire_once_a_day(vault)
    reply = work_through(vault, wanted, request.seconds)
    if workspace and not reply.remaining:
        vault.corpus(workspace)  # Saves the index now, so that the next question starts warm.
    return reply


def work_through(vault: OpenVault, wanted: JobFilter, seconds: float) -> RunJobsReply:
    """Run jobs, and wait for those that others hold, until none is left or the time is up."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if not run_next(vault, wanted):
            if not _unfinished(vault.store.jobs.counts(wanted)):
                break
            time.sleep(POLL_SECONDS)
    counts = vault.store.jobs.counts(wanted)
    stuck = (count for count in counts if count.state in STUCK)
    return RunJobsReply(remaining=_unfinished(counts), notices=tuple(map(describe_stuck, stuck)))


def run_next(vault: OpenVault, wanted: JobFilter = EVERY_JOB) -> bool:
    jobs = vault.store.jobs
    job = jobs.lease(wanted, LEASE)
    if job is None:
        return False
    try:
        commit = COMPUTE[job.kind](vault, job)
        with vault.ledger.writing("job", str(job.id), job.lease) as write:
            if jobs.finish(job):
                commit(write)
    except Unavailable as outage:
        asked_for = outage.retry_after if isinstance(outage, ProviderOutage) else None
        jobs.postpone_kind(job, str(outage).rstrip("."), asked_for or OUTAGE_PAUSE)
    except BadReply as bad:
        jobs.fail(job, str(bad).rstrip("."))
    except Exception as error:
        logger.error("Job %d (%s) failed with %s", job.id, job.kind, whereabouts(error))
        jobs.fail(job, whereabouts(error))
    except KeyboardInterrupt:
        jobs.release(job)
        raise
    return True


def describe_stuck(count: JobCount) -> str:
    if count.state is JobState.PAUSED:
        return f"{count.jobs} {count.kind} job(s) are paused. `memvault provider resume` goes on."
    stuck = f"{count.jobs} {count.kind} job(s) {count.state}: {count.note}."
    loss = " Their text is found by keyword only." if count.kind is JobKind.EMBED else ""
    return f"{stuck}{loss} `memvault jobs --retry` tries again."


def _unfinished(counts: list[JobCount]) -> int:
    return sum(count.jobs for count in counts if count.state in (JobState.WAITING, JobState.RUNNING))
