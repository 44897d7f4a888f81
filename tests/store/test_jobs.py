import socket
import subprocess
from datetime import timedelta

import pytest

from memvault.domain.job import ATTEMPTS_MAX, JobKind, JobState, Priority
from memvault.store.home import Home
from memvault.store.jobs import EVERY_JOB, JobFilter
from memvault.store.store import Store
from tests.support.vaults import SetClock

MINUTE = timedelta(minutes=1)


@pytest.fixture
def clock():
    return SetClock()


@pytest.fixture
def store(home, clock):
    store = Store(Home(home), clock=clock)
    store.jobs.schedule(JobKind.EMBED, "ws", [1, 2], Priority.IMPORT)
    return store


def states(store):
    return {count.state: count.jobs for count in store.jobs.counts()}


def test_a_leased_job_goes_to_nobody_else(store):
    assert store.jobs.lease(EVERY_JOB, MINUTE).positions == (1, 2)
    assert store.jobs.lease(EVERY_JOB, MINUTE) is None


def test_only_the_newest_lease_can_finish_a_job(store, clock):
    slow = store.jobs.lease(EVERY_JOB, MINUTE)
    clock.advance(minutes=2)
    quick = store.jobs.lease(EVERY_JOB, MINUTE)
    assert (store.jobs.finish(slow), store.jobs.finish(quick), store.jobs.finish(quick)) == (
        False,
        True,
        False,
    )


def test_the_lease_of_a_dead_process_is_not_waited_out(store):
    store.jobs.lease(EVERY_JOB, MINUTE)
    with subprocess.Popen(["true"]) as ended:
        ended.wait()
    store.database.execute("UPDATE jobs SET holder = ?", (f"{ended.pid}@{socket.gethostname()}",))
    assert store.jobs.lease(EVERY_JOB, MINUTE) is not None


@pytest.mark.parametrize("reports_failure", [True, False])
def test_a_job_that_never_succeeds_ends_as_a_dead_letter_until_retried(store, clock, reports_failure):
    attempts = 0
    while job := store.jobs.lease(EVERY_JOB, MINUTE):
        attempts += 1
        if reports_failure:
            store.jobs.fail(job, "ValueError")
        clock.advance(hours=1)
    assert (attempts, states(store)) == (ATTEMPTS_MAX, {JobState.DEAD: 1})
    assert store.jobs.retry() == 1
    assert states(store) == {JobState.WAITING: 1}


def test_an_outage_uses_up_no_attempts(store, clock):
    for _ in range(2 * ATTEMPTS_MAX):
        store.jobs.postpone_kind(store.jobs.lease(EVERY_JOB, MINUTE), "offline", MINUTE)
        assert states(store) == {JobState.POSTPONED: 1}
        clock.advance(minutes=2)


def test_urgent_jobs_go_first_and_can_be_asked_for_alone(store):
    store.jobs.schedule(JobKind.EMBED, "ws", [3], Priority.AWAITED)
    assert store.jobs.lease(EVERY_JOB, MINUTE).positions == (3,)
    assert store.jobs.lease(JobFilter(priority=Priority.AWAITED), MINUTE) is None


def test_a_clock_that_is_set_back_lengthens_no_lease_and_no_pause(store, clock):
    store.jobs.schedule(JobKind.EXTRACT, "ws", [3], Priority.IMPORT)
    store.jobs.lease(EVERY_JOB, MINUTE)
    store.jobs.postpone_kind(store.jobs.lease(EVERY_JOB, MINUTE), "an outage", MINUTE)
    clock.advance(days=-30)
    assert store.jobs.lease(EVERY_JOB, MINUTE) is None
    clock.advance(minutes=1)
    assert [count.state for count in store.jobs.counts()] == [JobState.WAITING] * 2
