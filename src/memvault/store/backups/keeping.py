"""Whether this home may write to a backup folder. Two histories in one would ruin each other's keys."""

from contextlib import suppress
from enum import Enum, auto

from memvault.errors import MemvaultError
from memvault.store.backups.folder import BackupDirectory
from memvault.store.backups.manifest import FolderKeys
from memvault.store.backups.places import directories, is_in_home
from memvault.store.backups.residence import Keeper, Residence, residence_of
from memvault.store.store import Store


class Title(Enum):
    KEEPER = auto()
    HEIR = auto()
    """It was restored, and its origin may be lost. A backup takes the folder over; a purge does not."""
    FORK = auto()
    BEHIND = auto()
    """The folder knows of writes that this vault lacks: it is an older copy of its home."""


def title_to(store: Store, folder: BackupDirectory, keeper: Keeper | None) -> Title:
    own = residence_of(store)
    travels_along = is_in_home(store, folder.path)
    if keeper is None:
        is_a_copy = own.origin is not None or _came_later(store, folder)
        return Title.FORK if is_a_copy and not travels_along else Title.KEEPER
    theirs, follows = keeper.home, holds(store, keeper.position, keeper.chain_hash)
    is_seen = theirs.is_seen_apart_from(own.address)
    if travels_along or (_is_same_home(own, theirs) and not is_seen):
        return Title.KEEPER if follows or own.restores > theirs.restores else Title.BEHIND
    was_restored_since = own.restores > theirs.restores and not is_seen
    if theirs.id in own.succeeds and own.id not in theirs.succeeds and (follows or was_restored_since):
        return Title.KEEPER
    if own.origin and own.origin.id == theirs.id and not is_seen:
        if own.origin.chain_hash and (follows or own.origin.chain_hash == keeper.chain_hash):
            return Title.HEIR
        return Title.FORK if follows else Title.BEHIND
    return Title.FORK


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
        return title_to(store, folder, folder.keys().keeper) is Title.KEEPER
    return False


def other_owner(store: Store, folder: BackupDirectory) -> str | None:
    """In words, if it is there and is not this home's."""
    with suppress(MemvaultError, OSError):
        keeper = folder.keys().keeper
        return None if title_to(store, folder, keeper) is Title.KEEPER else owner_of(store, keeper)
    return None


def left_to_origin(store: Store) -> list[BackupDirectory]:
    """The folders in reach that a fork leaves alone, though their keeper is not seen and may be gone."""
    own, found = residence_of(store), []
    for folder in directories(store) if own.origin else ():
        with suppress(MemvaultError, OSError):
            keeper = folder.keys().keeper
            is_seen = keeper is not None and keeper.home.is_seen_apart_from(own.address)
            if not is_seen and title_to(store, folder, keeper) is not Title.KEEPER:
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
