"""A server keeps a complete export beside the pages, where `pages.export_hours` asks for one."""

import time

from memvault.app.pages.home import export_folder, export_lock
from memvault.app.vault import OpenVault
from memvault.client.exporting.layout import MANIFEST
from memvault.client.exporting.writing import write_export
from memvault.client.local import LocalBackend

POLL_SECONDS = 60


def export_when_due(vault: OpenVault) -> float:
    """Returns the seconds to rest before the next look."""
    hours, manifest = vault.settings.pages.export_hours, export_folder(vault) / MANIFEST
    if hours and not (manifest.exists() and 0 <= time.time() - manifest.stat().st_mtime < hours * 3_600):
        with export_lock(vault):
            write_export(LocalBackend(vault), manifest.parent)
            manifest.touch()  # An export that found nothing new leaves it as it was.
    return POLL_SECONDS
