"""The places that hold this vault's keys: listing them, retiring one, and naming them after a purge."""

import secrets
from collections.abc import Iterator
from pathlib import Path

from memvault.app.dispatch import handles
from memvault.app.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.errors import InvalidInput, NotFound
from memvault.domain.forgetting import BackupFolder, PulledCopy, Purge
from memvault.domain.job import JobKind
from memvault.protocol.backups import PLACES, RETIRE, Place, PlacesReply, RetireRequest
from memvault.protocol.base import Request
from memvault.store.backups.folder import BackupFiles
from memvault.store.backups.places import known_folders, pulled_copies
from memvault.store.jobs import JobFilter

Known = Entry[BackupFolder] | Entry[PulledCopy]


@handles(PLACES)
def list_places(vault: OpenVault, caller: Caller, request: Request) -> PlacesReply:
    return PlacesReply(places=tuple(_shown(vault, entry) for entry in _known(vault)))


@handles(RETIRE)
def retire_place(vault: OpenVault, caller: Caller, request: RetireRequest) -> Place:
    if request.confirm != request.place:
        raise InvalidInput("confirm: give the same name again, to say that every copy of it is destroyed.")
    matches = [entry for entry in _known(vault) if request.place in (entry.subject, entry.record.path)]
    if not matches:
        raise NotFound(f"place: no backup folder is called {request.place}. See `memvault backup folders`.")
    if len(matches) > 1:
        raise InvalidInput(f"place: give one of the ids {', '.join(entry.subject for entry in matches)}.")
    place = _shown(vault, entry := matches[0])
    if place.in_reach:
        raise InvalidInput(f"place: {place.path} still holds keys, and purges reach it. Delete it first.")
    with vault.ledger.writing("retire", entry.subject, secrets.token_hex(16)) as write:
        write.revise(entry, entry.record.but(retired=True))
    vault.store.jobs.retry(JobFilter(kinds=(JobKind.CLEAN_UP,)))
    vault.work_waiting.set()
    return place


def unreached_copies(vault: OpenVault, purge: Entry[Purge]) -> Iterator[str]:
    """As a certificate says them."""
    for copy in (entry.record for entry in pulled_copies(vault.store)):
        if copy.knows_through < purge.position:
            yield f"The copy in {copy.path} on client {copy.client}, until its next `memvault backup pull`."


def _known(vault: OpenVault) -> list[Known]:
    return [*known_folders(vault.store), *pulled_copies(vault.store)]


def _shown(vault: OpenVault, entry: Known) -> Place:
    record = entry.record
    if isinstance(record, PulledCopy):
        behind = sum(purge.position > record.knows_through for purge in vault.ledger.everywhere(Purge))
        return Place(
            id=entry.subject,
            path=record.path,
            client=record.client,
            newest_at=record.pulled_at,
            purges_behind=behind,
        )
    files = BackupFiles(Path(record.path))
    return Place(
        id=entry.subject,
        path=record.path,
        in_reach=files.has_keys,
        in_home=files.path.is_relative_to(vault.home.path.resolve()),
        newest_at=files.newest_at(),
    )
