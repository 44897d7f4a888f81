"""The vault's side of `memvault readiness`."""

import stat
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from memvault.app.concerns import last_pull_at
from memvault.app.dispatch import handles
from memvault.app.doctor import CONFIGURATION_CHECKS
from memvault.app.saved_server import SAVED_SERVER_NAME
from memvault.app.settings import CONFIG_NAME, Settings
from memvault.app.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.errors import Unreadable
from memvault.domain.secrets import mask_secrets
from memvault.protocol.base import Request
from memvault.protocol.safeguards import SAFEGUARDS, Safeguards
from memvault.protocol.upkeep import Check
from memvault.readers.decoding import decode
from memvault.store.backups.coverage import KEY_EXPORTED_MARKER
from memvault.store.backups.places import directories


@handles(SAFEGUARDS)
def safeguards(vault: OpenVault, caller: Caller, request: Request) -> Safeguards:
    is_stack = vault.settings.workers.broker_url is not None
    # A server's second volume is often on its one disk, so only a client's copy counts there.
    off_disk = (last_pull_at(vault), *(() if is_stack else _on_other_devices(vault)))
    return Safeguards(
        configuration=(*(check(vault) for check in CONFIGURATION_CHECKS), secret_files(vault.settings)),
        is_stack=is_stack,
        off_disk_backup_at=max(filter(None, off_disk), default=None),
        recovery_key_exported=vault.store.markers.get(KEY_EXPORTED_MARKER) is not None,
    )


def secret_files(settings: Settings, name: str = "secret files") -> Check:
    paths = [settings.home / SAVED_SERVER_NAME, settings.home / "agents.json", *_files_named_in(settings)]
    with suppress(OSError, Unreadable):
        config = decode((settings.home / CONFIG_NAME).read_bytes()).text
        paths += [settings.home / CONFIG_NAME] if mask_secrets(config) != config else []
    if exposed := [str(path) for path in paths if _is_exposed(path)]:
        return Check(
            name=name, ok=False, detail=f"Others can read {', '.join(exposed)}. Run `chmod go-rwx` on each."
        )
    return Check(name=name, ok=True, detail="only their owner can read them")


def _files_named_in(settings: BaseModel) -> Iterator[Path]:
    for name, value in settings:
        if isinstance(value, BaseModel):
            yield from _files_named_in(value)
        elif isinstance(value, Path) and name.endswith(("token_file", "password_file", "key_file")):
            yield value


def _is_exposed(path: Path) -> bool:
    try:
        return bool(path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH))
    except OSError:
        return False


def _on_other_devices(vault: OpenVault) -> Iterator[datetime | None]:
    device = vault.home.path.stat().st_dev
    for folder in directories(vault.store):
        if folder.has_keys and folder.path.stat().st_dev != device:
            yield folder.newest_at()
