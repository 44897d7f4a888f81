"""A server keeps a complete export beside the pages, where `pages.export_hours` asks for one."""

import time

from memvault.client.local import LocalBackend
from memvault.core.sources.exports import MANIFEST
from memvault.core.vault.vault import OpenVault
from memvault.features.export.writing import write_export
from memvault.features.pages.home import export_folder, export_lock

POLL_SECONDS = 60


def export_when_due(vault: OpenVault) -> float:
    """Returns the seconds to rest before the next look."""
    hours, manifest = vault.settings.pages.export_hours, export_folder(vault) / MANIFEST
    if hours and not (manifest.exists() and 0 <= time.time() - manifest.stat().st_mtime < hours * 3_600):
        with export_lock(vault):
            write_export(LocalBackend(vault), manifest.parent)
            manifest.touch()  # An export that found nothing new leaves it as it was.
    return POLL_SECONDS
