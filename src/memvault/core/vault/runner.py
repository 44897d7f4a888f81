"""The job runner of an embedded server: it warms the vault up, then works until stopped."""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress

from memvault.core.vault.dispatch import follow_the_clock
from memvault.core.vault.jobs import catch_up, run_next
from memvault.core.vault.registry import Chore, features
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.contract import Right, Token
from memvault.domain.job import LOCAL_KINDS, Lane
from memvault.errors import MemvaultError, Unavailable, whereabouts
from memvault.store.database import explained_storage_errors
from memvault.store.jobs import JobFilter

IDLE_SECONDS = 1
"""Other processes add jobs too, and cannot wake this one."""
STOP_SECONDS_MAX = 5
RETRY_SECONDS = 60

logger = logging.getLogger(__name__)


class JobRunner:
    def __init__(self, vault: OpenVault, chores: Sequence[Chore] = ()) -> None:
        self.warm = threading.Event()
        self._vault = vault
        vault.has_runner = True
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._run, args=(JobFilter(lane.kinds),), name="jobs", daemon=True)
            for lane in Lane
            if lane.kinds
        ]
        chores = [*(chore for feature in features() for chore in feature.chores(vault)), *chores]
        self._threads += [
            threading.Thread(target=self._repeat, args=(chore,), name="chore", daemon=True)
            for chore in chores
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
