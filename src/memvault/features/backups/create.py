"""Making and listing backups, and the server's side of a pull, which sends only what is sealed."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.entry import IdKind
from memvault.domain.fields import MIB
from memvault.domain.forgetting import Purge
from memvault.domain.recovery import WAY_OUT, PulledCopy
from memvault.errors import Damaged, InvalidInput, NewerFormat, NotFound
from memvault.features.backups.api import (
    BEGIN_PULL,
    CREATE_BACKUP,
    FINISH_PULL,
    LIST_BACKUPS,
    PULL_OBJECTS,
    BackupInfo,
    BackupRequest,
    BackupsReply,
    BeginPullRequest,
    CreateBackupRequest,
    Finished,
    FinishPullRequest,
    NewBackup,
    Objects,
    ObjectsRequest,
    Offer,
)
from memvault.features.backups.contents import BackupManifest
from memvault.features.backups.coverage import KEY_EXPORTED_MARKER, note_backup
from memvault.features.backups.folder import BackupDirectory
from memvault.features.backups.places import (
    DAILY,
    OUTGOING,
    directories,
    holds,
    in_home,
    is_in_home,
    is_kept,
    known_copy,
    remember_copy,
)
from memvault.features.backups.residence import residence_of
from memvault.features.backups.writing import WrittenBackup, take_over, write_backup
from memvault.store.markers import covered_position

_SAVE_THE_KEY = (
    "Another machine can restore this only with the recovery key. Save it: `memvault key export FILE`."
)

REPLY_BYTES_MAX = 8 * MIB


@handles(CREATE_BACKUP)
def create_backup(vault: OpenVault, caller: Caller, request: CreateBackupRequest) -> NewBackup:
    store, directory = vault.store, backup_directory(request)
    is_daily = directory == in_home(store, DAILY).path
    if directory.is_relative_to(vault.home.path.resolve()) and not (is_daily and request.take_over):
        raise InvalidInput("directory: a backup inside the vault's home would be lost with it.")
    aside = take_over(store, directory, is_new=request.new) if request.take_over else None
    written = write_backup(store, directory, vault.clock(), is_new=request.new)
    manifest = written.manifest
    if not is_daily:
        note_backup(store.markers, manifest.position, manifest.created_at)
    return NewBackup(
        id=manifest.id,
        created_at=manifest.created_at,
        entries=manifest.position,
        problem=_problem(manifest),
        files_copied=written.files_copied,
        pruned=written.pruned,
        notices=(*_aside_notices(aside), *damage_notices(written), *key_notices(vault)),
    )


@handles(LIST_BACKUPS)
def list_backups(vault: OpenVault, caller: Caller, request: BackupRequest) -> BackupsReply:
    return survey(BackupDirectory(backup_directory(request), vault.store.recovery_key))


def survey(folder: BackupDirectory) -> BackupsReply:
    purged = folder.keys().purged

    def checked(backup_id: str) -> BackupInfo:
        try:
            manifest = folder.manifest(backup_id)
            folder.check(manifest, purged)
            folder.require_standing()
        except (Damaged, NewerFormat) as problem:
            return BackupInfo(id=backup_id, problem=str(problem))
        return BackupInfo(
            id=backup_id,
            created_at=manifest.created_at,
            entries=manifest.position,
            problem=_problem(manifest),
        )

    return BackupsReply(backups=tuple(map(checked, folder.ids())))


def key_notices(vault: OpenVault) -> tuple[str, ...]:
    return (_SAVE_THE_KEY,) if vault.store.markers.get(KEY_EXPORTED_MARKER) is None else ()


def backup_directory(request: BackupRequest) -> Path:
    if not request.directory.startswith("/") or "\0" in request.directory:
        raise InvalidInput("directory: give an absolute path.")
    return Path(request.directory).resolve()


def damage_notices(written: WrittenBackup) -> Iterator[str]:
    if written.damage:
        kept = "Earlier good copies are kept" if written.manifest.damage else "This backup has a good copy"
        yield f"The vault is damaged: {_first_of(written.damage)}. {kept}. {WAY_OUT}"


def _aside_notices(aside: Path | None) -> Iterator[str]:
    if aside:
        yield (
            f"The backups that were there are of another history, and are now in {aside}. Its writes, purges "
            "and revocations are not in this vault. Restore from there, or delete it."
        )


def _problem(manifest: BackupManifest) -> str | None:
    if not manifest.damage:
        return None
    return f"It restores, but with the damage that the vault had: {_first_of(manifest.damage)}."


def _first_of(damage: tuple[str, ...]) -> str:
    return damage[0] + (f", and {len(damage) - 1:,} more" if damage[1:] else "")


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
