from memvault.client.connection import Connection
from memvault.features.access.api import CREATE_TOKEN, NewToken
from memvault.features.workers.api import WORKERS, WorkersReply


class Workers(Connection):
    def create_worker_token(self, name: str) -> NewToken:
        """A token that leases jobs and reaches nothing else. Several workers may share one."""
        return self._call(CREATE_TOKEN, name=name, worker=True)

    def list_workers(self) -> WorkersReply:
        """The workers that report to the server, and what each is given."""
        return self._call(WORKERS)
