"""The home's own `pages/`, which is synced like any other folder.

A server keeps the home's pages up in its spare time.
"""

import shutil
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from memvault.core.sources.api import Preview
from memvault.core.sources.staging import stage
from memvault.core.vault.dispatch import perform
from memvault.core.vault.vault import OpenVault
from memvault.disk import held_lock, sync_directory
from memvault.domain.contract import LOCAL_OWNER
from memvault.domain.operation import Operation, ReplyT, RequestT
from memvault.domain.reading import Format
from memvault.errors import MemvaultError
from memvault.features.pages.api import SyncReport
from memvault.features.pages.folder import PageFolder
from memvault.features.pages.plan import pages_of
from memvault.features.pages.syncing import SETTLE_SECONDS, SyncOptions, sync_folder

AT_ONCE = SyncOptions()

POLL_SECONDS = 2
PATIENCE_SECONDS = 60
"""The longest that it waits for writes to pause."""
BUSY_REST, IDLE_REST = 3, 20
"""Seconds of rest for each second of work, with and without pages left to write."""
_PACE = SyncOptions(settle_seconds=SETTLE_SECONDS, seconds_max=0.25)


class _OwnDoor:
    def __init__(self, vault: OpenVault) -> None:
        self._vault = vault

    def call(self, operation: Operation[RequestT, ReplyT], request: RequestT) -> ReplyT:
        return perform(self._vault, LOCAL_OWNER, operation, request)

    def stage(self, content: bytes, file_format: Format) -> Preview:
        return stage(self._vault, LOCAL_OWNER, content, file_format)


def home_folder(vault: OpenVault) -> PageFolder:
    return PageFolder(vault.home.path / "pages")


def export_folder(vault: OpenVault) -> Path:
    return vault.home.path / "export"


def sync_home(vault: OpenVault, pace: SyncOptions = AT_ONCE) -> SyncReport:
    """With pages switched off, it takes the last edits and removes the pages."""
    folder, switches = home_folder(vault), vault.policy.pages
    if not switches.enabled and not folder.load().pages:
        return SyncReport(folder=str(folder.path))
    options = replace(pace, restricted=switches.restricted, is_home=True, keep_none=not switches.enabled)
    return sync_folder(_OwnDoor(vault), folder.path, options)


def clear_readable_copies(vault: OpenVault) -> Iterator[str]:
    """After a purge, or new masks. Yields each copy that could not be cleared."""
    pages_of(vault).discard()
    if (folder := home_folder(vault)).is_in_use:
        try:
            is_cleared = sync_home(vault).is_cleared
        except MemvaultError:
            is_cleared = False
        if not is_cleared:
            yield f"The pages in {folder.path}; `memvault pages sync` says why. They are tried again."
    export = export_folder(vault)
    if export.exists():
        with export_lock(vault):
            shutil.rmtree(export, ignore_errors=True)  # The server writes it anew.
            sync_directory(export.parent)
        if export.exists():
            yield f"The export in {export}, which cannot be removed. It is tried again."


def export_lock(vault: OpenVault) -> AbstractContextManager[None]:
    return held_lock(vault.home.path / "exporting" / "lock")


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
