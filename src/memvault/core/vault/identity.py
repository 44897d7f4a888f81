"""The name that this machine goes by in the identity of its files."""

import hashlib
import os
import socket
from contextlib import suppress
from pathlib import Path

from memvault.core.vault.settings import Settings
from memvault.disk import create_file_once
from memvault.store.database import explained_storage_errors


def client_id(settings: Settings) -> str:
    """Derived, so that a client set up again is the same one; then saved, so that a moved home is too."""
    if settings.client:
        return settings.client
    path = settings.home / "client-id"
    with explained_storage_errors():
        if not path.exists():
            digest = hashlib.sha256(f"memvault {machine_id()} {os.getuid()}".encode()).hexdigest()
            create_file_once(path, digest[:16].encode())
        return path.read_text("utf-8").strip()


def machine_id() -> str:
    with suppress(OSError):
        if machine := Path("/etc/machine-id").read_text("ascii").strip():
            return machine
    return socket.gethostname()
