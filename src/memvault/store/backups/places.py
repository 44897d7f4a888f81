"""Where copies of this vault's keys are: folders on its machine, and copies that clients pulled."""

import secrets
from datetime import datetime
from pathlib import Path

from memvault.domain.entry import Entry
from memvault.domain.forgetting import BackupFolder, PulledCopy
from memvault.domain.ids import IdKind
from memvault.store.backups.folder import BackupDirectory, BackupFiles
from memvault.store.store import Store

DAILY, OUTGOING, BEFORE_MIGRATION = IN_HOME = ("backups", "outgoing", "before-migration")
"""These go wherever the home goes, so they are known by name, and the ledger has no record of them."""


def in_home(store: Store, name: str) -> BackupDirectory:
    return BackupDirectory(store.home.path.resolve() / name, store.recovery_key)


def is_in_home(store: Store, path: Path) -> bool:
    return path.name in IN_HOME and path.parent == store.home.path.resolve()


def known_folders(store: Store) -> list[Entry[BackupFolder]]:
    """Those outside the home."""
    entries = store.ledger.current(BackupFolder, None)
    return [e for e in entries if not e.record.retired and not is_in_home(store, Path(e.record.path))]


def all_folders(store: Store) -> list[BackupFolder]:
    own = (folder for name in IN_HOME if (folder := in_home(store, name)).has_keys)
    return [*(as_found(folder) for folder in own), *(entry.record for entry in known_folders(store))]


def directories(store: Store) -> list[BackupDirectory]:
    """Each path once, whichever drive is there now. Those in the home come first."""
    paths = dict.fromkeys(folder.path for folder in all_folders(store))
    return [BackupDirectory(Path(path), store.recovery_key) for path in paths]


def as_found(folder: BackupFiles) -> BackupFolder:
    return BackupFolder(path=str(folder.path), identity=folder.identity, inode=folder.inode)


def is_in_reach(folder: BackupFolder) -> bool:
    files = BackupFiles(Path(folder.path))
    return files.has_keys and files.identity == folder.identity


def folder_id(store: Store, folder: BackupFolder) -> str:
    return store.id_for(IdKind.BACKUP_FOLDER, *filter(None, (folder.path, folder.identity)))


def recognise_folder(store: Store, files: BackupFiles) -> None:
    """Call with the folder locked, before any key is written there, so that every later purge reaches it."""
    if is_in_home(store, files.path):
        return
    files.give_identity()
    found, known = as_found(files), [entry.record for entry in known_folders(store)]
    if any(folder_id(store, each) == folder_id(store, found) for each in known):
        return
    with store.database.writing():
        for each in known:
            was_nameless = each.identity is None and each.path == found.path and files.has_keys
            has_moved = (each.identity, each.inode) == (found.identity, found.inode) and not is_in_reach(each)
            if was_nameless or has_moved:
                remember_folder(store, each.but(retired=True))
        remember_folder(store, found)


def remember_folder(store: Store, folder: BackupFolder) -> None:
    subject = folder_id(store, folder)
    with store.ledger.writing("backup folder", subject, secrets.token_hex(16)) as write:
        known = store.ledger.latest(BackupFolder, subject)
        if (known is None or known.record != folder) and not store.keyring.is_damaged(subject):
            write.append(subject, folder)


def pulled_copies(store: Store) -> list[Entry[PulledCopy]]:
    return [entry for entry in store.ledger.current(PulledCopy, None) if not entry.record.retired]


def known_copy(store: Store, client: str, path: str) -> PulledCopy | None:
    entry = store.ledger.latest(PulledCopy, _subject(store, client, path))
    return entry.record if entry and not entry.record.retired else None


def remember_copy(store: Store, copy: PulledCopy) -> None:
    subject = _subject(store, copy.client, copy.path)
    with store.ledger.writing("pulled copy", subject, secrets.token_hex(16)) as write:
        write.append(subject, copy)


def _subject(store: Store, client: str, path: str) -> str:
    return store.id_for(IdKind.BACKUP_FOLDER, "pulled", client, path)


def last_pull_at(store: Store) -> datetime | None:
    return max(filter(None, (entry.record.pulled_at for entry in pulled_copies(store))), default=None)
