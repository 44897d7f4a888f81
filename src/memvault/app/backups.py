"""Making backups, and listing them with whatever is wrong with each."""

from collections.abc import Iterator
from pathlib import Path

from memvault.app.dispatch import handles
from memvault.app.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.damage import WAY_OUT
from memvault.domain.errors import Damaged, InvalidInput, NewerFormat
from memvault.protocol.backups import (
    CREATE_BACKUP,
    LIST_BACKUPS,
    BackupInfo,
    BackupRequest,
    BackupsReply,
    CreateBackupRequest,
    NewBackup,
)
from memvault.store.backups.coverage import KEY_EXPORTED_MARKER, note_backup
from memvault.store.backups.folder import BackupDirectory
from memvault.store.backups.manifest import Manifest
from memvault.store.backups.places import DAILY, in_home
from memvault.store.backups.writing import Written, take_over, write_backup

_SAVE_THE_KEY = (
    "Another machine can restore this only with the recovery key. Save it: `memvault key export FILE`."
)


@handles(CREATE_BACKUP)
def create_backup(vault: OpenVault, caller: Caller, request: CreateBackupRequest) -> NewBackup:
    store, directory = vault.store, backup_directory(request)
    is_daily = directory == in_home(store, DAILY).path
    if directory.is_relative_to(vault.home.path.resolve()) and not (is_daily and request.take_over):
        raise InvalidInput("directory: a backup inside the vault's home would be lost with it.")
    aside = take_over(store, directory, is_new=request.new) if request.take_over else None
    written = write_backup(store, directory, vault.clock(), is_new=request.new)
    manifest = written.manifest
    if not is_daily:
        note_backup(store.markers, manifest.position, manifest.created_at)
    return NewBackup(
        id=manifest.id,
        created_at=manifest.created_at,
        entries=manifest.position,
        problem=_problem(manifest),
        files_copied=written.files_copied,
        pruned=written.pruned,
        notices=(*_aside_notices(aside), *damage_notices(written), *key_notices(vault)),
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
            folder.require_standing()
        except (Damaged, NewerFormat) as problem:
            return BackupInfo(id=backup_id, problem=str(problem))
        return BackupInfo(
            id=backup_id,
            created_at=manifest.created_at,
            entries=manifest.position,
            problem=_problem(manifest),
        )

    return BackupsReply(backups=tuple(map(checked, folder.ids())))


def key_notices(vault: OpenVault) -> tuple[str, ...]:
    return (_SAVE_THE_KEY,) if vault.store.markers.get(KEY_EXPORTED_MARKER) is None else ()


def backup_directory(request: BackupRequest) -> Path:
    if not request.directory.startswith("/") or "\0" in request.directory:
        raise InvalidInput("directory: give an absolute path.")
    return Path(request.directory).resolve()


def damage_notices(written: Written) -> Iterator[str]:
    if written.damage:
        kept = "Earlier good copies are kept" if written.manifest.damage else "This backup has a good copy"
        yield f"The vault is damaged: {_first_of(written.damage)}. {kept}. {WAY_OUT}"


def _aside_notices(aside: Path | None) -> Iterator[str]:
    if aside:
        yield (
            f"The backups that were there are of another history, and are now in {aside}. Its writes, purges "
            "and revocations are not in this vault. Restore from there, or delete it."
        )


def _problem(manifest: Manifest) -> str | None:
    if not manifest.damage:
        return None
    return f"It restores, but with the damage that the vault had: {_first_of(manifest.damage)}."


def _first_of(damage: tuple[str, ...]) -> str:
    return damage[0] + (f", and {len(damage) - 1:,} more" if damage[1:] else "")
