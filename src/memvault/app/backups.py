"""Making backups, and listing them with whatever is wrong with each."""

from pathlib import Path

from memvault.app.dispatch import handles
from memvault.app.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.errors import Damaged, InvalidInput, NewerFormat
from memvault.protocol.backups import (
    CREATE_BACKUP,
    LIST_BACKUPS,
    BackupInfo,
    BackupRequest,
    BackupsReply,
    NewBackup,
)
from memvault.store.backups.coverage import note_backup
from memvault.store.backups.folder import BackupDirectory
from memvault.store.backups.writing import write_backup

KEY_EXPORTED_MARKER = "recovery key exported"
_SAVE_THE_KEY = (
    "Another machine can restore this only with the recovery key. Save it: `memvault key export FILE`."
)


@handles(CREATE_BACKUP)
def create_backup(vault: OpenVault, caller: Caller, request: BackupRequest) -> NewBackup:
    directory = backup_directory(request)
    if directory.is_relative_to(vault.home.path.resolve()):
        raise InvalidInput("directory: a backup inside the vault's home would be lost with it.")
    manifest, copied, pruned = write_backup(vault.store, directory, vault.clock())
    note_backup(vault.store.markers, manifest.position, manifest.created_at)
    return NewBackup(
        id=manifest.id,
        created_at=manifest.created_at,
        entries=manifest.position,
        files_copied=copied,
        pruned=pruned,
        notices=key_notices(vault),
    )


@handles(LIST_BACKUPS)
def list_backups(vault: OpenVault, caller: Caller, request: BackupRequest) -> BackupsReply:
    return survey(BackupDirectory(backup_directory(request), vault.store.recovery_key))


def survey(folder: BackupDirectory) -> BackupsReply:
    purged = folder.keys().purged

    def checked(backup_id: str) -> BackupInfo:
        try:
            manifest = folder.manifest(backup_id)
            folder.check(manifest, purged)
        except (Damaged, NewerFormat) as problem:
            return BackupInfo(id=backup_id, problem=str(problem))
        return BackupInfo(id=backup_id, created_at=manifest.created_at, entries=manifest.position)

    return BackupsReply(backups=tuple(map(checked, folder.ids())))


def key_notices(vault: OpenVault) -> tuple[str, ...]:
    return (_SAVE_THE_KEY,) if vault.store.markers.get(KEY_EXPORTED_MARKER) is None else ()


def backup_directory(request: BackupRequest) -> Path:
    if not request.directory.startswith("/") or "\0" in request.directory:
        raise InvalidInput("directory: give an absolute path.")
    return Path(request.directory).resolve()
