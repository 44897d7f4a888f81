"""The home's own `pages/`, which is synced like any other folder.

A server keeps the home's pages up in its spare time.
"""

import time
from dataclasses import replace
from functools import partial

from memvault.core.sources.staging import stage
from memvault.core.vault.dispatch import perform
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import LOCAL_OWNER
from memvault.features.pages.api import SyncReport
from memvault.features.pages.folder import PageFolder
from memvault.features.pages.syncing import SETTLE_SECONDS, SyncOptions, sync_folder

AT_ONCE = SyncOptions()

POLL_SECONDS = 2
PATIENCE_SECONDS = 60
"""The longest that it waits for writes to pause."""
BUSY_REST, IDLE_REST = 3, 20
"""Seconds of rest for each second of work, with and without pages left to write."""
_PACE = SyncOptions(settle_seconds=SETTLE_SECONDS, seconds_max=0.25)


def home_folder(vault: OpenVault) -> PageFolder:
    return PageFolder(vault.home.path / "pages")


def sync_home(vault: OpenVault, pace: SyncOptions = AT_ONCE) -> SyncReport:
    """With pages switched off, it takes the last edits and removes the pages."""
    folder, switches = home_folder(vault), vault.policy.pages
    if not switches.enabled and not folder.load().pages:
        return SyncReport(folder=str(folder.path))
    options = replace(pace, restricted=switches.restricted, is_home=True, keep_none=not switches.enabled)
    return sync_folder(
        partial(perform, vault, LOCAL_OWNER), partial(stage, vault, LOCAL_OWNER), folder.path, options
    )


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
