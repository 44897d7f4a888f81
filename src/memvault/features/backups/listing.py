"""The places that hold this vault's keys: listing them, retiring one, and naming them after a purge."""

import secrets
from collections.abc import Iterator
from pathlib import Path

from memvault.core.vault.dispatch import handles
from memvault.core.vault.registry import OutstandingCopy
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry, Record
from memvault.domain.forgetting import Purge
from memvault.domain.job import JobKind
from memvault.domain.operation import Request
from memvault.domain.recovery import BackupFolder, PulledCopy
from memvault.errors import InvalidInput, NotFound
from memvault.features.backups.api import PLACES, RETIRE, Place, PlacesReply, RetireRequest
from memvault.features.backups.folder import BackupDirectory
from memvault.features.backups.keyrings import tell, told_through
from memvault.features.backups.places import (
    all_folders,
    directories,
    folder_id,
    holds,
    is_in_home,
    is_in_reach,
    is_kept,
    known_folders,
    other_owner,
    pulled_copies,
)
from memvault.store.jobs import JobFilter
from memvault.store.store import Store


@handles(PLACES)
def list_places(vault: OpenVault, caller: Caller, request: Request) -> PlacesReply:
    store = vault.store
    folders = (_folder_place(store, folder) for folder in all_folders(store))
    return PlacesReply(places=(*folders, *(_copy_place(store, entry) for entry in pulled_copies(store))))


@handles(RETIRE)
def retire_place(vault: OpenVault, caller: Caller, request: RetireRequest) -> Place:
    if request.confirm != request.place:
        raise InvalidInput("confirm: give the same name again, to say that every copy of it is destroyed.")
    places = list_places(vault, caller, Request()).places
    matches = [place for place in places if request.place in (place.id, place.path)]
    if not matches:
        raise NotFound(f"place: no backup folder is called {request.place}. See `memvault backup folders`.")
    if len(matches) > 1:
        raise InvalidInput(f"place: give one of the ids {', '.join(place.id for place in matches)}.")
    (place,) = matches
    if place.in_home or (place.in_reach and not place.belongs_to):
        raise InvalidInput(f"place: {place.path} still holds keys, and purges reach it. Delete it first.")
    known: list[Entry[Record]] = [*known_folders(vault.store), *pulled_copies(vault.store)]
    with vault.ledger.writing("retire", place.id, secrets.token_hex(16)) as write:
        for entry in (each for each in known if each.subject == place.id):
            write.revise(entry, entry.record.but(retired=True))
    vault.store.jobs.retry(JobFilter(kinds=(JobKind.CLEAN_UP,)))
    vault.work_waiting.set()
    return place


def unreached_folders(vault: OpenVault, purge: Entry[Purge]) -> Iterator[OutstandingCopy]:
    """Call once the folders in reach have been told of it."""
    store = vault.store
    for folder in all_folders(store):
        if told_through(store, folder) >= purge.position:
            continue
        place = _folder_place(store, folder)
        name = f"The backup folder {folder.path} ({place.id})"
        if place.belongs_to:
            yield OutstandingCopy(f"{name}, which belongs to {place.belongs_to}, and is left alone.", False)
        else:
            yield OutstandingCopy(f"{name}, which is out of reach. It is tried again.", True)


def unreached_copies(vault: OpenVault, purge: Entry[Purge]) -> Iterator[str]:
    """What no retry clears, as a certificate says it."""
    store = vault.store
    for copy in (entry.record for entry in pulled_copies(store)):
        if copy.knows_through < purge.position:
            yield f"The copy in {copy.path} on client {copy.client}, until its next `memvault backup pull`."
    for folder in (each for each in directories(store) if is_kept(store, each)):
        for path in folder.replaced():
            yield f"The backups that were set aside in {path}. Delete them."
        for manifest in folder.sound_manifests():
            if not holds(store, manifest.position, manifest.chain_hash):
                backup = f"The backup {manifest.id} in {folder.path}"
                yield f"{backup}, of a history that a restore left. Delete it."


def _folder_place(store: Store, record: BackupFolder) -> Place:
    folder, in_reach = BackupDirectory(Path(record.path), store.recovery_key), is_in_reach(record)
    return Place(
        id=folder_id(store, record),
        path=record.path,
        in_reach=in_reach,
        in_home=is_in_home(store, folder.path),
        belongs_to=other_owner(store, folder) if in_reach else None,
        newest_at=folder.newest_at() if in_reach else None,
        purges_behind=_purges_after(store, told_through(store, record)),
    )


def _copy_place(store: Store, entry: Entry[PulledCopy]) -> Place:
    copy = entry.record
    return Place(
        id=entry.subject,
        path=copy.path,
        client=copy.client,
        newest_at=copy.pulled_at,
        purges_behind=_purges_after(store, copy.knows_through),
    )


def _purges_after(store: Store, position: int) -> int:
    return sum(purge.position > position for purge in store.ledger.everywhere(Purge))


def clear_backups(vault: OpenVault, purge: Entry[Purge]) -> Iterator[OutstandingCopy]:
    for folder in directories(vault.store):
        tell(vault.store, folder)
    yield from unreached_folders(vault, purge)
    yield from (OutstandingCopy(name, is_retried=False) for name in unreached_copies(vault, purge))
