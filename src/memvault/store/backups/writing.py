"""Making a backup while writes go on, and bringing a folder's keyring up to date."""

import secrets
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from memvault.domain.errors import Damaged, InvalidInput, WrongKey
from memvault.domain.forgetting import Purge
from memvault.domain.source import Snapshot
from memvault.store.backups import tables
from memvault.store.backups.folder import BackupDirectory, FolderKeys, ListedPurge
from memvault.store.backups.manifest import Manifest
from memvault.store.backups.places import known_folders, pulled_copies, remember_folder
from memvault.store.keyring import KeyRow, wrap
from memvault.store.migrations import format_version
from memvault.store.sealing import Key
from memvault.store.store import Store

STRETCH_ENTRIES = 5_000


class Written(NamedTuple):
    manifest: Manifest
    files_copied: int
    pruned: int


def write_backup(store: Store, path: Path, now: datetime) -> Written:
    folder = BackupDirectory(path, store.recovery_key)
    _require_usable(store, folder)
    with folder.locked():
        remember_folder(store, str(path))  # Before any key is written, so that every later purge reaches it.
        with store.database.writing():
            head, state = store.ledger.head(), tables.state_rows(store.database)
        if not store.ledger.head_is_signed():
            raise Damaged("The end of the ledger was altered, and is not backed up. Run `memvault verify`.")
        refresh_keys(store, folder)
        snapshots, copied = _copy_snapshots(store, folder, head.position)
        manifest = Manifest(
            id=f"{now:%Y%m%dT%H%M%S}Z-{secrets.token_hex(3)}",
            format=format_version(store.database),
            created_at=now,
            position=head.position,
            chain_hash=head.hash.hex(),
            ledger=_copy_ledger(store, folder, head.position),
            state=folder.put_sealed(tables.to_bytes(state)),
            snapshots=snapshots,
        )
        purged = refresh_keys(store, folder).purged
        folder.check(manifest, purged)
        folder.put_manifest(manifest)
        return Written(folder.manifest(manifest.id), copied, folder.prune(purged, manifest))


def refresh_keys(store: Store, folder: BackupDirectory) -> FolderKeys:
    """Call with the folder locked. Keys that only its older backups need stay, unless they were purged."""
    with store.database.writing():
        rows = {row.subject: row for row in store.keyring.rows()}
        purges = {
            entry.subject: ListedPurge(
                id=entry.subject,
                workspace=entry.workspace or "",
                recorded_at=entry.recorded_at,
                purge=entry.record,
            )
            for entry in store.ledger.everywhere(Purge)
        }
        folders = tuple(entry.record.path for entry in known_folders(store))
        copies = tuple(entry.record for entry in pulled_copies(store))
    master = store.keyring.master
    if folder.has_keys:
        known = folder.keys()
        purges = {listed.id: listed for listed in known.purges} | purges
        old_master = Key(known.master)
        for subject, wrapped, since in (row for row in known.keys if row.subject not in rows):
            key = wrapped and Key(old_master.unseal(wrapped, f"key {subject}"))
            rows[subject] = KeyRow(subject, wrap(master, subject, key) if key else None, since)
    keys = FolderKeys(
        master=master.material,
        keys=tuple(rows.values()),
        purges=tuple(purges.values()),
        folders=folders,
        copies=copies,
    )
    folder.replace_keys(keys)
    return keys


def _require_usable(store: Store, folder: BackupDirectory) -> None:
    if folder.has_keys:
        try:
            folder.keys()
        except WrongKey:
            raise InvalidInput(
                f"directory: {folder.path} is another vault's, or its keyring is damaged. "
                "Choose another folder."
            ) from None
    elif any(folder.path.glob("objects/*")) or folder.ids():
        raise InvalidInput(
            f"directory: {folder.path} holds backups or objects, but no keyring. Choose another folder."
        )


def _copy_ledger(store: Store, folder: BackupDirectory, through: int) -> dict[str, str]:
    """The ledger only grows, so a stretch that ends in the same hash is the same stretch."""
    known = {end: name for manifest in folder.sound_manifests() for end, name in manifest.ledger.items()}
    stretches = {}
    for after in range(0, through, STRETCH_ENTRIES):
        last = min(after + STRETCH_ENTRIES, through)
        end = store.ledger.head(last).hash.hex()
        if end not in known or not folder.holds(known[end]):
            for what, problem in store.chain_problems(after, last):
                raise Damaged(f"The vault is damaged, and is not backed up: {what}: {problem}.")
            known[end] = folder.put_sealed(tables.to_bytes(tables.entry_rows(store.database, after, last)))
        stretches[end] = known[end]
    return stretches


def _copy_snapshots(store: Store, folder: BackupDirectory, through: int) -> tuple[dict[str, str], int]:
    names, copied = {}, 0
    for entry in store.ledger.everywhere(Snapshot, through):
        try:
            files = store.snapshots.sealed_files(entry.subject, entry.record.reader)
        except Damaged:
            if store.keyring.was_destroyed(entry.subject):  # It was purged a moment ago.
                continue
            raise
        for file, content in files.items():
            names[file], is_new = folder.put(content)
            copied += is_new
    return names, copied
