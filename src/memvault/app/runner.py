"""The job runner of an embedded server: one thread that warms the vault up, then works until stopped."""

import logging
import threading
from contextlib import suppress

from memvault.app.embedding import adopt_model
from memvault.app.jobs import run_next
from memvault.app.vault import OpenVault
from memvault.app.workspaces import workspace_names
from memvault.domain.errors import MemvaultError, Unavailable
from memvault.store.database import explained_storage_errors

IDLE_SECONDS = 1
"""Other processes add jobs too, and cannot wake this one."""
STOP_SECONDS_MAX = 10

logger = logging.getLogger(__name__)


class JobRunner:
    def __init__(self, vault: OpenVault) -> None:
        self.warm = threading.Event()
        self._vault = vault
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="jobs", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._vault.work_waiting.set()
        self._thread.join(STOP_SECONDS_MAX)

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._vault.work_waiting.clear()
            try:
                with explained_storage_errors():
                    if not self.warm.is_set():
                        self._warm_up()
                    if run_next(self._vault):
                        continue
            except MemvaultError as error:
                logger.error("Jobs cannot run: %s", error)
            self._vault.work_waiting.wait(IDLE_SECONDS)

    def _warm_up(self) -> None:
        try:
            embedder = self._vault.embedder.fetch()
            embedder.embed_query("warm")
            adopt_model(self._vault, embedder.version)
            self._vault.store.jobs.retry()
        except Unavailable as cause:
            logger.warning("Recall is by keyword only: %s.", cause)
        for workspace in workspace_names(self._vault):
            with suppress(MemvaultError):  # One damaged workspace must not keep the others from being served.
                self._vault.corpus(workspace)
        self.warm.set()
