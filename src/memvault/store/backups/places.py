"""Where copies of this vault's keys are: folders on its machine, and copies that clients pulled."""

import secrets
from pathlib import Path

from memvault.domain.entry import Entry
from memvault.domain.forgetting import BackupFolder, PulledCopy
from memvault.domain.ids import IdKind
from memvault.store.backups.folder import BackupDirectory
from memvault.store.store import Store


def known_folders(store: Store) -> list[Entry[BackupFolder]]:
    return [entry for entry in store.ledger.current(BackupFolder, None) if not entry.record.retired]


def directories(store: Store) -> list[BackupDirectory]:
    return [BackupDirectory(Path(entry.record.path), store.recovery_key) for entry in known_folders(store)]


def pulled_copies(store: Store) -> list[Entry[PulledCopy]]:
    return [entry for entry in store.ledger.current(PulledCopy, None) if not entry.record.retired]


def remember_folder(store: Store, path: str) -> None:
    subject = store.id_for(IdKind.BACKUP_FOLDER, path)
    with store.ledger.writing("backup folder", path, secrets.token_hex(16)) as write:
        known = store.ledger.latest(BackupFolder, subject)
        if known is None or known.record.retired:
            write.append(subject, BackupFolder(path=path))


def known_copy(store: Store, client: str, path: str) -> PulledCopy | None:
    entry = store.ledger.latest(PulledCopy, _subject(store, client, path))
    return entry.record if entry and not entry.record.retired else None


def remember_copy(store: Store, copy: PulledCopy) -> None:
    subject = _subject(store, copy.client, copy.path)
    with store.ledger.writing("pulled copy", subject, secrets.token_hex(16)) as write:
        write.append(subject, copy)


def _subject(store: Store, client: str, path: str) -> str:
    return store.id_for(IdKind.BACKUP_FOLDER, "pulled", client, path)
