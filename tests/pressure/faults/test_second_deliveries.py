from collections import Counter

import pytest

from memvault.client.local import LocalBackend
from memvault.core.vault import jobs
from memvault.core.vault.api import RUN_JOBS
from memvault.core.vault.operations import OPERATIONS
from memvault.domain.job import JobKind
from memvault.domain.operation import WriteRequest
from memvault.errors import MemvaultError
from memvault.store.jobs import JobFilter
from tests.support.vaults import SetClock

pytestmark = pytest.mark.xdist_group("faults")

REFUSED_AGAIN = {"/v1/actions/redeem", "/v1/tokens/create", "/v1/tokens/revoke"}
"""They take no key. A secret is shown once, and an action is taken once."""
ONLY_LOOK = {"/v1/import/describe", "/v1/import/screen", "/v1/import/estimate"}


class Twice(LocalBackend):
    """The first reply is lost, so the caller goes on with the second."""

    def __init__(self, vault):
        super().__init__(vault)
        self.keyed, self.refused, self.doubled, self.requests = [], set(), set(), 0

    def call(self, operation, request):
        self.requests += 1
        first = super().call(operation, request)
        if isinstance(request, WriteRequest):
            self.keyed.append((operation, request))
        return self.again(operation, request) or first

    def again(self, operation, request):
        head = self.vault.ledger.head()
        try:
            return super().call(operation, request)
        except MemvaultError:
            self.refused.add(operation.path)
        finally:
            if self.vault.ledger.head() != head and operation is not RUN_JOBS:  # That goes on with the rest.
                self.doubled.add(operation.path)


class JobsTwice:
    """Each lease ends just before its commit. Another runner does the job, and then both hand it in again."""

    def __init__(self):
        self.kinds, self.doubled = Counter(), set()
        self._commit_job, self._is_second = jobs.commit_job, False

    def __call__(self, vault, job, commit):
        if self._is_second:
            self._commit_job(vault, job, commit)
        else:
            vault.store.jobs.release(job)
            self._is_second = True
            while jobs.run_next(vault, JobFilter((job.kind,), job.workspace)):
                self.kinds[job.kind] += 1
            self._is_second = False
        head = vault.ledger.head()
        if self._commit_job(vault, job, commit) or vault.ledger.head() != head:
            self.doubled.add(job.kind)


def test_requests_and_jobs_that_come_twice_are_carried_out_once(
    workday, undisturbed, pressure, chance, monkeypatch
):
    monkeypatch.setattr(jobs, "commit_job", runners := JobsTwice())
    day = workday(SetClock(), Twice)
    day.run()
    day.run_jobs()
    found, backend = day.outcome_months_later(), day.vault.backend
    assert (backend.doubled, runners.doubled, backend.refused) == (set(), set(), REFUSED_AGAIN)
    assert found == undisturbed["later"] | {"backups": [None, None]}  # A backup takes no key.
    with_a_key = {each.path for each in OPERATIONS if issubclass(each.request, WriteRequest)}
    assert with_a_key - ONLY_LOOK - {operation.path for operation, _ in backend.keyed} == set()
    assert set(JobKind) - set(runners.kinds) == {JobKind.VERIFY_BY_PROVIDER, JobKind.CLEAN_UP}

    rounds = pressure.size(quick=1, full=10)
    for _ in range(rounds):
        for late in chance.sample(backend.keyed, len(backend.keyed)):
            backend.again(*late)
    assert backend.doubled == set()
    print(
        f"{backend.requests} requests and {runners.kinds.total()} jobs came twice; "
        f"{rounds * len(backend.keyed)} more deliveries came late"
    )
