"""The server's side of a pull. Nothing leaves here that is not sealed under the recovery key."""

import hashlib

from memvault.app.backups import damage_notices, key_notices
from memvault.app.dispatch import handles
from memvault.app.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.errors import InvalidInput, NotFound
from memvault.domain.forgetting import PulledCopy, Purge
from memvault.domain.ids import IdKind
from memvault.domain.limits import MIB
from memvault.protocol.pulling import (
    BEGIN_PULL,
    FINISH_PULL,
    PULL_OBJECTS,
    BeginPullRequest,
    Finished,
    FinishPullRequest,
    Objects,
    ObjectsRequest,
    Offer,
)
from memvault.store.backups.coverage import covered_position, note_backup
from memvault.store.backups.folder import BackupDirectory
from memvault.store.backups.keeping import holds, is_kept
from memvault.store.backups.places import (
    OUTGOING,
    directories,
    in_home,
    is_in_home,
    known_copy,
    remember_copy,
)
from memvault.store.backups.residence import residence_of
from memvault.store.backups.writing import write_backup

REPLY_BYTES_MAX = 8 * MIB


@handles(BEGIN_PULL)
def begin_pull(vault: OpenVault, caller: Caller, request: BeginPullRequest) -> Offer:
    _admit(vault, request)  # First, so that every purge from now on names this copy.
    folder = _outgoing(vault)
    written = write_backup(vault.store, folder.path, vault.clock())
    with folder.locked():
        keyring, purged = folder.keyring_bytes(), folder.keys().purged
        standing = folder.standing_bytes()
    return Offer(
        manifest=folder.manifest_bytes(written.manifest.id),
        keyring=keyring,
        keyring_sha256=hashlib.sha256(keyring).hexdigest(),
        standing=standing,
        standing_sha256=hashlib.sha256(standing).hexdigest() if standing else None,
        purged=tuple(sorted(subject for subject in purged if subject.startswith(IdKind.SNAPSHOT))),
        notices=(*damage_notices(written), *key_notices(vault)),
    )


@handles(PULL_OBJECTS)
def pull_objects(vault: OpenVault, caller: Caller, request: ObjectsRequest) -> Objects:
    folder, offset, room = _outgoing(vault), request.offset, REPLY_BYTES_MAX
    contents: list[bytes] = []
    for name in request.names:
        part = folder.read_part(name, offset, room + 1)
        if len(part) > room:
            return Objects(contents=(*contents, part[:room]), last_is_cut=True)
        contents.append(part)
        offset, room = 0, room - len(part)
    return Objects(contents=tuple(contents), last_is_cut=False)


@handles(FINISH_PULL)
def finish_pull(vault: OpenVault, caller: Caller, request: FinishPullRequest) -> Finished:
    store, position = vault.store, request.position
    known = known_copy(store, request.client, request.path)
    if known is None or not holds(store, position, request.chain_hash):
        raise NotFound("No such pull was begun. Pull again.")
    now = vault.clock()
    remember_copy(store, known.but(knows_through=position, pulled_at=now))
    if position >= covered_position(store.markers):
        note_backup(store.markers, position, now)
    return Finished(purges_since=sum(entry.position > position for entry in vault.ledger.everywhere(Purge)))


def _admit(vault: OpenVault, request: BeginPullRequest) -> None:
    """A pull replaces the copy's keyring, and with it the only keys to any backup of another history."""
    if not all(holds(vault.store, *end) for end in request.holds.items()):
        raise InvalidInput(
            f"{request.path} holds backups of another vault, or of a history that a restore left. "
            "It was left as it is. Restore from it, or pull into a new folder."
        )
    origin = residence_of(vault.store).origin
    if origin and request.holds and max(request.holds) <= origin.position:
        raise InvalidInput(
            f"{request.path} holds backups of the home at {origin.path}, and this server runs a copy of it. "
            "Pull into a new folder. If it is to take that home's place, run "
            "`memvault backup create DIR --take-over`."
        )
    known = known_copy(vault.store, request.client, request.path)
    if known and known.pulled_at and not request.holds:
        raise InvalidInput(
            f"{request.path} held a copy, and is empty now. Is its drive mounted? "
            "If you deleted the copy, say so with `memvault backup retire`, and pull again."
        )
    if known is None:
        through = 0 if request.holds else vault.ledger.head().position
        remember_copy(
            vault.store, PulledCopy(client=request.client, path=request.path, knows_through=through)
        )


def _outgoing(vault: OpenVault) -> BackupDirectory:
    """The folder that was last backed up to, so that no second one takes up the disk."""
    store = vault.store
    outside = (folder for folder in directories(store) if not is_in_home(store, folder.path))
    own = [folder for folder in outside if folder.is_writable and is_kept(store, folder)]
    return max(own, key=lambda folder: folder.ids()[-1:], default=in_home(store, OUTGOING))
