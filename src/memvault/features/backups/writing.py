"""Making a backup while writes go on, and unpacking one into a home that is not in use."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from memvault.disk import make_private_directory, replace_file
from memvault.domain.forgetting import Purge
from memvault.domain.source import Snapshot
from memvault.errors import Damaged, InvalidInput, WrongKey
from memvault.features.backups.contents import BackupManifest, FolderKeys, Keep, worth_keeping
from memvault.features.backups.coverage import forget_schedule, note_backup
from memvault.features.backups.folder import BackupDirectory
from memvault.features.backups.keyrings import refresh_keys
from memvault.features.backups.places import (
    BEFORE_MIGRATION,
    FolderRight,
    continues,
    directories,
    holds,
    in_home,
    is_in_home,
    known_folders,
    owner_of,
    recognise_folder,
    right_to,
)
from memvault.features.backups.residence import succeed
from memvault.store.database import Database
from memvault.store.home import Home
from memvault.store.keyring import KeyRow
from memvault.store.markers import Markers
from memvault.store.migrations import MIGRATIONS, format_version, is_outdated, migrate
from memvault.store.rows import (
    entry_rows,
    insert,
    insert_bytes,
    live_subjects,
    positions_by_subject,
    state_rows,
    to_bytes,
)
from memvault.store.sealing import Key, key_file_content
from memvault.store.snapshots import snapshot_path
from memvault.store.store import LEDGER_FILE, SNAPSHOT_FOLDER, Store

STRETCH_ENTRIES = 5_000


class WrittenBackup(NamedTuple):
    """A backup that was just written, and what that took."""

    manifest: BackupManifest
    files_copied: int
    pruned: int
    damage: tuple[str, ...]
    """What is damaged in the vault. The manifest names the part that the folder had no good copy of."""


class _Snapshots(NamedTuple):
    names: dict[str, str]
    copied: int
    damage: list[str]
    lacking: list[str]


def write_backup(
    store: Store, path: Path, now: datetime, keep: Keep = worth_keeping, *, is_new: bool = False
) -> WrittenBackup:
    folder = BackupDirectory(path, store.recovery_key)
    if not is_new:
        _require_mounted(store, folder)
    _require_ours(folder)
    with folder.locked():
        _claim(store, folder)
        if not is_outdated(store.database, MIGRATIONS):  # Its own version could not read the record.
            recognise_folder(store, folder)
        with store.database.writing():
            head, state = store.ledger.head(), state_rows(store.database)
        if not store.ledger.head_is_signed():
            raise Damaged("The end of the ledger was altered, and is not backed up. Run `memvault verify`.")
        refresh_keys(store, folder)
        earlier = folder.sound_manifests()
        snapshots = _copy_snapshots(store, folder, earlier, head.position)
        stretches, broken = _copy_ledger(store, folder, earlier, head.position)
        manifest = BackupManifest(
            id=f"{now:%Y%m%dT%H%M%S}Z-{secrets.token_hex(3)}",
            format=format_version(store.database),
            created_at=now,
            position=head.position,
            chain_hash=head.hash.hex(),
            ledger=stretches,
            state=folder.put_sealed(to_bytes(state)),
            snapshots=snapshots.names,
            damage=(*broken, *snapshots.lacking),
        )
        purged = refresh_keys(store, folder).purged
        folder.check(manifest, purged)
        folder.put_manifest(manifest)
        # What a restore left behind is in no later backup.
        left = {each.id for each in earlier if not holds(store, each.position, each.chain_hash)}
        pruned = folder.prune(purged, manifest, lambda manifests: keep(manifests) | left)
        return WrittenBackup(
            folder.manifest(manifest.id), snapshots.copied, pruned, (*broken, *snapshots.damage)
        )


def take_over(store: Store, path: Path, *, is_new: bool) -> Path | None:
    """Makes this home the folder's keeper. Returns where backups of another history were set aside."""
    folder, aside = BackupDirectory(path, store.recovery_key), None
    if not is_new:
        _require_mounted(store, folder)
    _require_ours(folder)
    if not folder.has_keys:
        succeed(store, None)
        return None
    with folder.locked():
        keys = folder.keys()
        if right_to(store, folder, keys.keeper) in (FolderRight.FORK, FolderRight.BEHIND) and not continues(
            store, folder, keys
        ):
            aside = folder.set_aside()
        recognise_folder(store, folder)
        succeed(store, keys.keeper)
        refresh_keys(store, folder)
    return aside


def vault_bytes(home: Home) -> int:
    """About what a first backup of it takes, or a restore."""
    size_bytes = 0
    for path in (home.vault / LEDGER_FILE, *home.vault.glob(f"{SNAPSHOT_FOLDER}/*/*")):
        with suppress(FileNotFoundError):  # It was purged a moment ago.
            size_bytes += path.stat().st_size
    return size_bytes


def _require_mounted(store: Store, folder: BackupDirectory) -> None:
    is_known = any(entry.record.path == str(folder.path) for entry in known_folders(store))
    if is_known and not folder.has_keys and folder.identity is None:
        raise InvalidInput(
            f"{folder.path} held backups, and has none now. Is its drive mounted? If this is a second drive, "
            "start it with `memvault backup create DIR --new`. If you deleted them, say so with "
            "`memvault backup retire`."
        )


def _require_ours(folder: BackupDirectory) -> None:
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


def _claim(store: Store, folder: BackupDirectory) -> None:
    if not folder.has_keys:
        return
    keeper = folder.keys().keeper
    taking_over = f"`memvault backup create {folder.path} --take-over`"
    match right_to(store, folder, keeper):
        case FolderRight.HEIR:
            succeed(store, keeper)
        case FolderRight.FORK:
            raise InvalidInput(
                f"{folder.path} belongs to {owner_of(store, keeper)}, and the backups of two copies of a "
                "vault must not mix. Choose another folder. If this home was moved here, or is to take "
                f"that one's place, run {taking_over}."
            )
        case FolderRight.BEHIND:
            raise InvalidInput(
                f"{folder.path} knows of later writes than this vault has, as when a home is put back from "
                "an older copy. Restore the folder's newest backup. Or, to go on without those writes, "
                f"run {taking_over}."
            )


def _copy_ledger(
    store: Store, folder: BackupDirectory, earlier: list[BackupManifest], through: int
) -> tuple[dict[str, str], list[str]]:
    """The ledger only grows, so a stretch that ends in the same hash is the same stretch, if it was sound."""
    known = {end: name for each in earlier if not each.damage for end, name in each.ledger.items()}
    stretches, damage = {}, []
    for after in range(0, through, STRETCH_ENTRIES):
        last = min(after + STRETCH_ENTRIES, through)
        end = store.ledger.head(last).hash.hex()
        if end not in known or not folder.holds(known[end]):
            damage += [f"{what}: {problem}" for what, problem in store.chain_problems(after, last)]
            known[end] = folder.put_sealed(to_bytes(entry_rows(store.database, after, last)))
        stretches[end] = known[end]
    return stretches, damage


def _copy_snapshots(
    store: Store, folder: BackupDirectory, earlier: list[BackupManifest], through: int
) -> _Snapshots:
    """In place of one that is damaged, or whose entry is, the folder's good copy is carried forward."""
    names: dict[str, str] = {}
    copied, damaged = 0, {}
    for entry in store.ledger.everywhere(Snapshot, through):
        try:
            files = store.snapshots.sealed_files(entry.subject, entry.record.reader)
        except Damaged as damage:
            if not store.keyring.was_destroyed(entry.subject):  # Or it was purged a moment ago.
                damaged[entry.subject] = str(damage).rstrip(".")
            continue
        for file, content in files.items():
            names[file], is_new = folder.put(content)
            copied += is_new
    unread = live_subjects(store.database, Snapshot.entry_kind, through) - _subjects(names)
    wanted = unread | damaged.keys()
    for manifest in earlier if wanted else ():
        for file, name in manifest.snapshots.items():
            if file.partition(".")[0] in wanted and folder.holds(name):
                names[file] = name
    held = _subjects(names)
    lacking = [problem for subject, problem in damaged.items() if subject not in held]
    return _Snapshots(names, copied, list(damaged.values()), lacking)


def _subjects(files: dict[str, str]) -> set[str]:
    return {file.partition(".")[0] for file in files}


def unpack(
    folder: BackupDirectory, manifest: BackupManifest, keys: FolderKeys, home: Home, passphrase: str | None
) -> None:
    """In the backup's own format, and then migrated: this vault needs no other backup first."""
    database = Database(make_private_directory(home.vault) / LEDGER_FILE)
    try:
        migrate(database, MIGRATIONS[: manifest.format])
        with database.writing():
            for name in (*manifest.ledger.values(), manifest.state):
                insert_bytes(database, folder.get_sealed(name))
            insert(database, "keyring", _key_rows(database, manifest, keys))
            note_backup(Markers(database), manifest.position, manifest.created_at)
            forget_schedule(Markers(database))  # It may have been another machine's.
        migrate(database)
    finally:
        database.close()
    for file, name in manifest.live_snapshots(keys.purged).items():
        replace_file(snapshot_path(home.vault / SNAPSHOT_FOLDER, file), folder.get(name))
    replace_file(home.key_file, key_file_content(Key(keys.master), passphrase))


def _key_rows(database: Database, manifest: BackupManifest, keys: FolderKeys) -> Iterator[KeyRow]:
    """A key that was replaced after the backup opens nothing in it.

    A purge that a restore applied again lies at another position in each history, so the backup's own counts.
    """
    position_by_purge, later = positions_by_subject(database, Purge), manifest.position + 1
    purges = sorted((position_by_purge.get(each.id, later), each.purge.subjects) for each in keys.purges)
    since_by_subject = {subject: position for position, subjects in purges for subject in subjects}
    for row in keys.keys:
        since = since_by_subject.get(row.subject, row.since)
        yield row._replace(since=since) if since < later else KeyRow(row.subject, None, later)


def back_up_before_migration(store: Store) -> None:
    """An ordinary backup, and no copy of the file, so that later purges reach it."""
    for folder in reversed(directories(store)):
        if folder.is_writable and not is_in_home(store, folder.path):
            with suppress(InvalidInput, OSError):
                write_backup(store, folder.path, store.ledger.now())
                return
    write_backup(store, in_home(store, BEFORE_MIGRATION).path, store.ledger.now())
