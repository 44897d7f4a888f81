"""A restore that is asked of a server: checked at once, and carried out when the vault is closed."""

from pathlib import Path

from memvault.app.backups import backup_directory
from memvault.app.dispatch import handles
from memvault.app.restoring import restore
from memvault.app.settings import Settings
from memvault.app.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.errors import InvalidInput, MemvaultError, Unavailable
from memvault.protocol.base import Request
from memvault.protocol.restoring import (
    BACKUP_STANDING,
    RESTORE,
    BackupStanding,
    RestoreAttempt,
    RestoreRequest,
)
from memvault.store.backups.folder import BackupDirectory
from memvault.store.backups.places import directories
from memvault.store.files import replace_file


@handles(RESTORE)
def request_restore(vault: OpenVault, caller: Caller, request: RestoreRequest) -> RestoreAttempt:
    if request.confirm != request.id:
        raise InvalidInput("confirm: give the backup's id again, to replace the vault with it.")
    folder = BackupDirectory(backup_directory(request), vault.store.recovery_key)
    folder.check(folder.manifest(request.id), folder.keys().purged)
    if vault.restore_later is None:
        raise Unavailable("No server can close this vault. Run `memvault backup restore` on its machine.")
    attempt = RestoreAttempt(id=request.id, asked_at=vault.clock())
    _record(vault.settings, attempt)
    vault.restore_later(request)
    return attempt


@handles(BACKUP_STANDING)
def backup_standing(vault: OpenVault, caller: Caller, request: Request) -> BackupStanding:
    folders = tuple(str(folder.path) for folder in reversed(directories(vault.store)))
    return BackupStanding(folders=folders, last_restore=_recorded(vault.settings))


def carry_out(settings: Settings, request: RestoreRequest) -> None:
    """Call with the vault closed. A failure leaves the vault as it was, and is kept for the owner to read."""
    try:
        restored = restore(settings, backup_directory(request), request.id, request.confirm, None)
    except MemvaultError as error:
        _conclude(settings, problem=str(error))
    else:
        _conclude(settings, restored=restored)


def note_interruption(settings: Settings) -> None:
    """Call as a server starts."""
    _conclude(settings, problem="The server stopped meanwhile. The vault is either the old one or the new.")


def _conclude(settings: Settings, **outcome: object) -> None:
    attempt = _recorded(settings)
    if attempt and not (attempt.restored or attempt.problem):
        _record(settings, attempt.model_copy(update=outcome))


def _record(settings: Settings, attempt: RestoreAttempt) -> None:
    replace_file(_path(settings), attempt.model_dump_json().encode())


def _recorded(settings: Settings) -> RestoreAttempt | None:
    path = _path(settings)
    return RestoreAttempt.model_validate_json(path.read_bytes()) if path.exists() else None


def _path(settings: Settings) -> Path:
    return settings.home / "last-restore.json"
