"""What a server runs to keep Hindsight up."""

import time
from dataclasses import dataclass

from memvault.app.hindsight.forgetting import resume_purges
from memvault.app.hindsight.progress import last_change, progress_of
from memvault.app.hindsight.syncing import sync_of
from memvault.app.vault import OpenVault
from memvault.domain.errors import MemvaultError
from memvault.projections.hindsight.api import Overloaded

IDLE_SECONDS = 1
BETWEEN_BATCHES_SECONDS = 0.1
"""Lets a purge take the lock."""
AUDIT_EVERY_SECONDS = 10
PAUSE_SECONDS_MAX = 15
ASKED_PAUSE_SECONDS_MAX = 300


@dataclass
class HindsightKeeper:
    vault: OpenVault
    _audit_at: float = 0
    _pause_seconds: float = 0

    def __call__(self) -> float:
        progress = progress_of(self.vault)
        has_work = progress.is_under_way or progress.failure or progress.position != last_change(self.vault)
        if not has_work and time.monotonic() < self._audit_at:
            return IDLE_SECONDS
        sync = sync_of(self.vault)
        try:
            with sync.exclusively():
                sync.step()
        except MemvaultError as failure:  # The status shows it.
            self._pause_seconds = min(2 * self._pause_seconds or IDLE_SECONDS, PAUSE_SECONDS_MAX)
            asked = failure.seconds if isinstance(failure, Overloaded) else 0
            return max(self._pause_seconds, min(asked, ASKED_PAUSE_SECONDS_MAX))
        self._pause_seconds, self._audit_at = 0, time.monotonic() + AUDIT_EVERY_SECONDS
        progress = progress_of(self.vault)
        if not progress.is_under_way:
            resume_purges(self.vault)
        return (
            BETWEEN_BATCHES_SECONDS if progress.is_under_way and not progress.consolidation else IDLE_SECONDS
        )
