"""Backing up at intervals, and proving now and then that the newest backup restores."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import AwareDatetime

from memvault.core.vault.opening import open_vault
from memvault.core.vault.settings import Settings
from memvault.core.vault.vault import OpenVault
from memvault.domain.clock import Clock, system_clock
from memvault.domain.contract import LOCAL_OWNER
from memvault.domain.value import Value
from memvault.errors import MemvaultError, Unavailable, whereabouts
from memvault.features.backups.api import CreateBackupRequest
from memvault.features.backups.coverage import ScheduleState, note_schedule, schedule_state
from memvault.features.backups.create import create_backup
from memvault.features.backups.folder import BackupDirectory
from memvault.features.backups.places import is_kept
from memvault.features.backups.restore import prove_restore
from memvault.store.database import explained_storage_errors
from memvault.store.home import Home
from memvault.store.store import LEDGER_FILE

PROVE_EVERY = timedelta(weeks=1)
FIRST_RETRY_AFTER = timedelta(minutes=5)
LOOK_SECONDS = 5


class Round(Value):
    """What one round of the schedule did."""

    backup: str | None = None
    """None if none was due."""
    pruned: int = 0
    proved: bool = False
    failure: str | None = None
    next_at: AwareDatetime


class BackupSchedule:
    """The rounds of `backup schedule`. The vault is closed between them, so that a restore can have it."""

    def __init__(self, settings: Settings, directory: Path, clock: Clock = system_clock) -> None:
        self._settings = settings
        self._directory = directory.resolve()
        self._clock = clock
        self._every = timedelta(hours=settings.backups.every_hours)
        self._failures = 0

    @property
    def has_vault(self) -> bool:
        """Opening one that is not there would make an empty one."""
        return (Home(self._settings.home).vault / LEDGER_FILE).exists()

    def run(self, stop: threading.Event, report: Callable[[Round], None]) -> None:
        """A round that seems further off than one interval is due now: the clock was set back."""
        due = self._clock()
        while not stop.is_set():
            if self.has_vault and not due - self._every <= self._clock() < due:
                report(outcome := self.round())
                due = outcome.next_at
            stop.wait(min(LOOK_SECONDS, self._every.total_seconds()))

    def round(self, *, forced: bool = False) -> Round:
        """Does what is due, or with `forced` everything. A failure is returned, and kept for `status`."""
        try:
            if not self.has_vault:
                raise Unavailable(f"There is no vault in {self._settings.home}.")
            with closing(open_vault(self._settings, self._clock)) as vault, explained_storage_errors():
                return self._round(vault, forced)
        except MemvaultError as error:
            return self._failed(str(error))

    def _round(self, vault: OpenVault, forced: bool) -> Round:
        markers = vault.store.markers
        known = schedule_state(markers)
        proved_at = known.proved_at if known else None
        try:
            with explained_storage_errors(), vault.home.trial() as scratch:
                outcome = self._work(vault, scratch, proved_at, forced)
            self._failures = 0
        except MemvaultError as error:
            outcome = self._failed(str(error))
        except Exception as error:  # A fault in one round must not end the backups.
            outcome = self._failed(f"Unexpected {whereabouts(error)}.")
        state = ScheduleState(
            every_hours=self._settings.backups.every_hours,
            proved_at=self._clock() if outcome.proved else proved_at,
            failure=outcome.failure,
        )
        with suppress(MemvaultError), explained_storage_errors():  # The disk may be what failed.
            note_schedule(markers, state)
        return outcome

    def _work(self, vault: OpenVault, scratch: Home, proved_at: datetime | None, forced: bool) -> Round:
        folder, now = BackupDirectory(self._directory, vault.store.recovery_key), self._clock()
        made, newest_at = None, folder.newest_at(now)
        if forced or newest_at is None or now >= newest_at + self._every or not is_kept(vault.store, folder):
            made = create_backup(vault, LOCAL_OWNER, CreateBackupRequest(directory=str(folder.path)))
            newest_at = now
        is_proof_due = forced or not proved_at or not proved_at <= now < proved_at + PROVE_EVERY
        if is_proof_due:
            prove_restore(self._settings, scratch, folder, made.id if made else folder.ids()[-1])
        return Round(
            backup=made.id if made else None,
            pruned=made.pruned if made else 0,
            proved=is_proof_due,
            next_at=newest_at + self._every,
        )

    def _failed(self, failure: str) -> Round:
        pause = min(FIRST_RETRY_AFTER * 2 ** min(self._failures, 10), self._every)
        self._failures += 1
        return Round(failure=failure, next_at=self._clock() + pause)
