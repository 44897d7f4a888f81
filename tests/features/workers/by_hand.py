from importlib.metadata import version

from memvault.client.local import LocalBackend
from memvault.core.vault.api import WorkerProfile
from memvault.core.vault.tasks import TASK_BY_PURPOSE, Models
from memvault.domain.contract import WORKER_CONTRACT, Caller
from memvault.domain.job import Lane
from memvault.features.workers import api as workers
from tests.support.vaults import opened


class ByHand:
    """A worker's calls, one at a time."""

    def __init__(self, vault, name, **profile):
        self.vault = opened(vault)
        self.api = LocalBackend(self.vault, Caller(name, WORKER_CONTRACT, name))
        alike = {
            "version": version("memvault"),
            "embedder": self.vault.embedder.get().version,
            "provider": self.vault.settings.provider.destination,
        }
        self.profile = WorkerProfile(name=name, **alike | profile)

    def beat(self, *leases):
        request = workers.BeatRequest(worker=self.profile, leases=[lease.id for lease in leases])
        return self.api.call(workers.BEAT, request)

    def lease(self, lane=Lane.LOCAL):
        return self.api.call(workers.LEASE, workers.LeaseRequest(worker=self.profile, lane=lane)).lease

    def compute(self, lease):
        models = Models(
            self.vault.embedder,
            self.vault.multilingual,
            self.vault.entailer,
            self.vault.session_model,
            lambda: self.vault.provider,
        )
        task = TASK_BY_PURPOSE[lease.purpose].model_validate_json(lease.task)
        return task.compute(models).model_dump_json()

    def reserve(self, lease, tokens=100):
        self.api.call(workers.RESERVE, workers.ReserveRequest(lease=lease.id, tokens=tokens))

    def finish(self, lease, outcome=None):
        outcome = self.compute(lease) if outcome is None else outcome
        return self.api.call(workers.FINISH, workers.FinishRequest(lease=lease.id, outcome=outcome)).committed
