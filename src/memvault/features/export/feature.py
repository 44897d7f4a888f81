"""What exports register: the one that a server keeps in its home, where `pages.export_hours` asks for it."""

import shutil
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from memvault.core.vault.dispatch import perform
from memvault.core.vault.registry import Chore, Feature, OutstandingCopy
from memvault.core.vault.vault import OpenVault
from memvault.disk import held_lock, sync_directory
from memvault.domain.contract import LOCAL_OWNER

POLL_SECONDS = 60


class Exports(Feature):
    """The home's export, which is written on a schedule and removed by every purge."""

    def chores(self, vault: OpenVault) -> Iterator[Chore]:
        if vault.settings.pages.export_hours:
            yield partial(_export_when_due, vault)

    def clear_copies(self, vault: OpenVault) -> Iterator[OutstandingCopy]:
        folder = export_folder(vault)
        if folder.exists():
            with _locked(vault):
                shutil.rmtree(folder, ignore_errors=True)  # The server writes it anew.
                sync_directory(folder.parent)
        if folder.exists():
            kept = f"The export in {folder}, which cannot be removed. It is tried again."
            yield OutstandingCopy(kept, is_retried=True)


def export_folder(vault: OpenVault) -> Path:
    return vault.home.path / "export"


def _export_when_due(vault: OpenVault) -> float:
    from memvault.core.sources.exports import MANIFEST
    from memvault.features.export.writing import write_export

    seconds, manifest = (vault.settings.pages.export_hours or 0) * 3_600, export_folder(vault) / MANIFEST
    if not (manifest.exists() and 0 <= time.time() - manifest.stat().st_mtime < seconds):
        with _locked(vault):
            write_export(partial(perform, vault, LOCAL_OWNER), manifest.parent)
            manifest.touch()  # An export that found nothing new leaves it as it was.
    return POLL_SECONDS


def _locked(vault: OpenVault) -> AbstractContextManager[None]:
    return held_lock(vault.home.path / "exporting" / "lock")


FEATURE = Exports()
