"""A server keeps the home's pages up in its spare time."""

import time

from memvault.app.pages.home import sync_home
from memvault.app.vault import OpenVault
from memvault.projections.pages.syncing import SETTLE_SECONDS, SyncOptions

POLL_SECONDS = 2
PATIENCE_SECONDS = 60
"""The longest that it waits for writes to pause."""
BUSY_REST, IDLE_REST = 3, 20
"""Seconds of rest for each second of work, with and without pages left to write."""
_PACE = SyncOptions(settle_seconds=SETTLE_SECONDS, seconds_max=0.25)


class PageKeeper:
    def __init__(self, vault: OpenVault) -> None:
        self._vault = vault
        self._position = -1
        self._last_round = time.monotonic()

    def __call__(self) -> float:
        """One short round. Returns the seconds to rest before the next."""
        started, position = time.monotonic(), self._vault.ledger.head().position
        is_quiet, self._position = position == self._position, position
        if not is_quiet and started - self._last_round < PATIENCE_SECONDS:
            return POLL_SECONDS
        report = sync_home(self._vault, _PACE)
        self._last_round = time.monotonic()
        seconds = self._last_round - started
        if report.remaining and (report.written or report.taken):
            return seconds * BUSY_REST
        return min(max(POLL_SECONDS, seconds * IDLE_REST), PATIENCE_SECONDS)
