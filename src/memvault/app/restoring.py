"""Restoring a backup: the new vault is built and verified beside the old one, then swapped in."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from memvault.app.checkpoints import announce_restoration
from memvault.app.forgetting.erasing import reapply
from memvault.app.rebuild import rebuild
from memvault.app.settings import Settings
from memvault.app.vault import OpenVault
from memvault.app.verify import verify
from memvault.domain.contract import LOCAL_OWNER
from memvault.domain.errors import Damaged, InvalidInput, MemvaultError, Unavailable, WrongKey
from memvault.domain.limits import MIB
from memvault.protocol.backups import Restored
from memvault.protocol.base import Request
from memvault.store.backups.folder import BackupDirectory, FolderKeys
from memvault.store.backups.manifest import Manifest
from memvault.store.backups.places import known_copy, remember_copy, remember_folder
from memvault.store.backups.restoring import unpack
from memvault.store.backups.writing import refresh_keys, write_backup
from memvault.store.database import explained_storage_errors
from memvault.store.home import Home
from memvault.store.master_key import load_key
from memvault.store.store import LEDGER_FILE, SNAPSHOT_FOLDER, Store


def restore(
    settings: Settings, directory: Path, backup_id: str, confirm: str, key_file: Path | None
) -> Restored:
    if confirm != backup_id:
        raise InvalidInput("confirm: give the backup's id again, to replace the vault with it.")
    home = Home(settings.home)
    with explained_storage_errors(), home.alone():
        with _live_store(settings) as live:
            folder = open_folder(settings, directory, key_file, live)
            purged = folder.keys().purged
            manifest = folder.manifest(backup_id)
            folder.check(manifest, purged)
            is_same_vault = live is not None and folder.belongs_to(live.recovery_key)
            if live and is_same_vault:  # It may know of purges that the folder was out of reach for.
                with folder.locked():
                    refresh_keys(live, folder)
            reapplied = _build(settings, home.restoring, folder, manifest)
            safety_backup = _safety_backup(live, folder) if live and is_same_vault else None
            is_empty = not home.vault.exists() or (live is not None and live.ledger.head().position == 0)
        home.swap_in_restored(discard_old=is_empty or safety_backup is not None)
    kept = () if is_empty or safety_backup else home.set_aside()[-1:]
    return Restored(
        id=backup_id,
        entries=manifest.position,
        purges_reapplied=reapplied,
        safety_backup=safety_backup,
        notices=tuple(
            f"The vault that was here could not be backed up, and is kept in {path}." for path in kept
        ),
    )


def prove_restore(settings: Settings, scratch: Home, folder: BackupDirectory, backup_id: str) -> None:
    """Restores and verifies a backup in scratch space. Only the search index is not built."""
    home, manifest = Home(settings.home), folder.manifest(backup_id)
    needed_bytes = _size_bytes(home.vault) + settings.warnings.free_mib * MIB
    if shutil.disk_usage(home.path).free < needed_bytes:  # A trial must not fill the vault's own disk.
        raise Unavailable(f"A trial restore needs {needed_bytes // MIB:,} MiB free in {home.path}.")
    with _unpacked(settings, scratch, folder, manifest) as (vault, keys):
        _bring_up_to_date(vault, manifest, keys)


def open_folder(
    settings: Settings, directory: Path, key_file: Path | None, live: Store | None = None
) -> BackupDirectory:
    if key_file is None and not Home(settings.home).key_file.exists():
        raise WrongKey("This home has no key. Give the recovery key with --key-file.")
    if key_file is None and live:
        return BackupDirectory(directory, live.recovery_key)
    key = load_key(key_file or Home(settings.home).key_file, settings.passphrase_text)
    return BackupDirectory.opened_with(directory, key)


@contextmanager
def _live_store(settings: Settings) -> Iterator[Store | None]:
    """`None` when there is no vault, or none that opens."""
    store, home = None, Home(settings.home)
    if home.vault.exists():
        with suppress(MemvaultError), explained_storage_errors():
            store = Store(home, settings.passphrase_text)
    try:
        yield store
    finally:
        if store:
            store.close()


def _build(settings: Settings, scratch: Home, folder: BackupDirectory, manifest: Manifest) -> int:
    with _unpacked(settings, scratch, folder, manifest) as (vault, keys):
        reapplied = _bring_up_to_date(vault, manifest, keys)
        remember_folder(vault.store, str(folder.path))  # It may be a copy that was carried here.
        rebuild(vault, LOCAL_OWNER, Request())
        return reapplied


@contextmanager
def _unpacked(
    settings: Settings, scratch: Home, folder: BackupDirectory, manifest: Manifest
) -> Iterator[tuple[OpenVault, FolderKeys]]:
    shutil.rmtree(scratch.path, ignore_errors=True)
    try:
        with folder.locked():
            keys = folder.keys()
            unpack(folder, manifest, keys, scratch, settings.passphrase_text)
        with closing(OpenVault(settings.model_copy(update={"home": scratch.path}))) as vault:
            yield vault, keys
    except BaseException:
        shutil.rmtree(scratch.path, ignore_errors=True)
        raise


def _bring_up_to_date(vault: OpenVault, manifest: Manifest, keys: FolderKeys) -> int:
    with vault.ledger.writing("restoration", manifest.id) as write:
        announce_restoration(vault, write, manifest.id, manifest.position)
    reapplied = reapply(vault, keys.purges)
    for path in keys.folders:
        remember_folder(vault.store, path)
    for copy in keys.copies:
        if known_copy(vault.store, copy.client, copy.path) is None:
            remember_copy(vault.store, copy.but(knows_through=0))  # Its position was one in another history.
    for damage in verify(vault, LOCAL_OWNER, Request()).damage:
        raise Damaged(
            f"The backup is not restored, since it does not verify: {damage.what}: {damage.problem}"
        )
    return reapplied


def _size_bytes(vault: Path) -> int:
    size_bytes = 0
    for path in (vault / LEDGER_FILE, *vault.glob(f"{SNAPSHOT_FOLDER}/*/*")):
        with suppress(FileNotFoundError):  # It was purged a moment ago.
            size_bytes += path.stat().st_size
    return size_bytes


def _safety_backup(live: Store, folder: BackupDirectory) -> str | None:
    with suppress(Damaged), explained_storage_errors():
        return write_backup(live, folder.path, live.ledger.now()).manifest.id
    return None
