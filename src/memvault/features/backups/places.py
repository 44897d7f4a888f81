"""Where copies of this vault's keys are, and which of those folders this home may write to."""

import secrets
from contextlib import suppress
from datetime import datetime
from enum import Enum, auto
from pathlib import Path

from memvault.domain.entry import Entry, IdKind
from memvault.domain.recovery import BackupFolder, PulledCopy
from memvault.errors import MemvaultError
from memvault.features.backups.contents import FolderKeys
from memvault.features.backups.folder import BackupDirectory, BackupFiles
from memvault.features.backups.residence import Keeper, Residence, residence_of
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


class FolderRight(Enum):
    """How this home stands to the one that writes to a folder."""

    KEEPER = auto()
    HEIR = auto()
    """It was restored, and its origin may be lost. A backup takes the folder over; a purge does not."""
    FORK = auto()
    BEHIND = auto()
    """The folder knows of writes that this vault lacks: it is an older copy of its home."""


def right_to(store: Store, folder: BackupDirectory, keeper: Keeper | None) -> FolderRight:
    own = residence_of(store)
    travels_along = is_in_home(store, folder.path)
    if keeper is None:
        is_a_copy = own.origin is not None or _came_later(store, folder)
        return FolderRight.FORK if is_a_copy and not travels_along else FolderRight.KEEPER
    theirs, follows = keeper.home, holds(store, keeper.position, keeper.chain_hash)
    is_seen = theirs.is_seen_apart_from(own.address)
    if travels_along or (_is_same_home(own, theirs) and not is_seen):
        return FolderRight.KEEPER if follows or own.restores > theirs.restores else FolderRight.BEHIND
    was_restored_since = own.restores > theirs.restores and not is_seen
    if theirs.id in own.succeeds and own.id not in theirs.succeeds and (follows or was_restored_since):
        return FolderRight.KEEPER
    if own.origin and own.origin.id == theirs.id and not is_seen:
        if own.origin.chain_hash and (follows or own.origin.chain_hash == keeper.chain_hash):
            return FolderRight.HEIR
        return FolderRight.FORK if follows else FolderRight.BEHIND
    return FolderRight.FORK


def _is_same_home(own: Residence, theirs: Residence) -> bool:
    """One that has lost its id goes by its place."""
    is_in_place = (own.address.machine, own.address.path) == (theirs.address.machine, theirs.address.path)
    return own.id == theirs.id or (is_in_place and not own.origin and own.id not in theirs.succeeds)


def _came_later(store: Store, folder: BackupDirectory) -> bool:
    """Format 1 names no keeper. A key file that is newer than the folder's keys was copied or restored."""
    return folder.has_keys and store.home.key_file.stat().st_ctime > folder.keys_written_at


def is_kept(store: Store, folder: BackupDirectory) -> bool:
    """Whether a backup folder of this vault is there, and is this home's to write to."""
    with suppress(MemvaultError, OSError):
        return right_to(store, folder, folder.keys().keeper) is FolderRight.KEEPER
    return False


def other_owner(store: Store, folder: BackupDirectory) -> str | None:
    """In words, if it is there and is not this home's."""
    with suppress(MemvaultError, OSError):
        keeper = folder.keys().keeper
        return None if right_to(store, folder, keeper) is FolderRight.KEEPER else owner_of(store, keeper)
    return None


def left_to_origin(store: Store) -> list[BackupDirectory]:
    """The folders in reach that a fork leaves alone, though their keeper is not seen and may be gone."""
    own, found = residence_of(store), []
    for folder in directories(store) if own.origin else ():
        with suppress(MemvaultError, OSError):
            keeper = folder.keys().keeper
            is_seen = keeper is not None and keeper.home.is_seen_apart_from(own.address)
            if not is_seen and right_to(store, folder, keeper) is not FolderRight.KEEPER:
                found.append(folder)
    return found


def continues(store: Store, folder: BackupDirectory, keys: FolderKeys) -> bool:
    """Whether this vault's history has all that the folder knows."""
    ends = [keys.keeper] if keys.keeper else folder.sound_manifests()
    return all(holds(store, end.position, end.chain_hash) for end in ends)


def holds(store: Store, position: int, chain_hash: str) -> bool:
    head = store.ledger.head(position)
    return (head.position, head.hash.hex()) == (position, chain_hash)


def owner_of(store: Store, keeper: Keeper | None) -> str:
    """In words, the home that a folder belongs to if not to this one."""
    own = residence_of(store)
    if keeper is None:
        return f"the home at {own.origin.path}" if own.origin else "another home"
    address = keeper.home.address
    if address.machine != own.address.machine:
        return f"the home at {address.path} on another machine"
    return "another copy of this home" if address.path == own.address.path else f"the home at {address.path}"
