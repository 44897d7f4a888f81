"""Pulling a backup from the server: objects, then the keyring, then the manifest that needs both."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from memvault.client.backend import Backend
from memvault.errors import Damaged, InvalidInput, NotFound, Unavailable
from memvault.features.backups.api import (
    BEGIN_PULL,
    FINISH_PULL,
    OBJECTS_MAX,
    PULL_OBJECTS,
    BeginPullRequest,
    FinishPullRequest,
    NewBackup,
    ObjectsRequest,
)
from memvault.features.backups.contents import BackupManifest
from memvault.features.backups.folder import BackupFiles
from memvault.store.database import explained_storage_errors

_PURGED_MEANWHILE = "Something was purged during this pull. Pull again, for the copy to forget it."


def pull(backend: Backend, client: str, directory: Path) -> NewBackup:
    with explained_storage_errors():
        try:
            return _pull(backend, client, BackupFiles(directory))
        except NotFound:  # A purge took a file away meanwhile. What has arrived is not fetched again.
            return _pull(backend, client, BackupFiles(directory))


def _pull(backend: Backend, client: str, copy: BackupFiles) -> NewBackup:
    held, path = copy.sound_manifests(), str(copy.path)
    if not held:
        _require_unused(copy)
    ends = {each.position: each.chain_hash for each in held}
    offer = backend.call(BEGIN_PULL, BeginPullRequest(client=client, path=path, holds=ends))
    manifest, purged = BackupManifest.model_validate_json(offer.manifest, extra="ignore"), set(offer.purged)
    needed = manifest.needed_objects(purged)
    with copy.locked():
        if copy.sound_manifests() != held:  # Its keyring may be newer than the one on offer.
            raise Unavailable(f"Another pull has just written {path}. Pull again, if it is still needed.")
        keyring = _checked(offer.keyring, offer.keyring_sha256)
        if not held:  # So that a first pull that is cut short leaves a folder that is plainly ours.
            copy.put_keyring_bytes(keyring)
        lacking = sorted(name for name in needed if not copy.holds(name))
        for name, content in _fetched(backend, lacking):
            copy.put(_checked(content, name))
            copy.get(name)  # Read back, as the rest were a moment ago.
        if offer.standing and offer.standing_sha256:
            copy.put_standing_bytes(_checked(offer.standing, offer.standing_sha256))
        copy.put_keyring_bytes(keyring)
        copy.put_manifest_bytes(manifest.id, offer.manifest)
        pruned = copy.prune(purged, manifest)
        problems = list(_older_damage(copy, purged, checked=needed))
    end = FinishPullRequest(
        client=client, path=path, position=manifest.position, chain_hash=manifest.chain_hash
    )
    late = (_PURGED_MEANWHILE,) if backend.call(FINISH_PULL, end).purges_since else ()
    return NewBackup(
        id=manifest.id,
        created_at=manifest.created_at,
        entries=manifest.position,
        files_copied=len(lacking),
        pruned=pruned,
        notices=(*problems, *late, *offer.notices),
    )


def _require_unused(copy: BackupFiles) -> None:
    """A pull replaces `keyring` and prunes `objects/`, and other programs use those names too."""
    is_ours = copy.has_keys and (copy.path / "lock").exists()
    if copy.ids() or (not is_ours and (copy.has_keys or any(copy.path.glob("objects/*")))):
        raise InvalidInput(
            f"{copy.path} holds files that are no backup that can be read. Choose another folder."
        )


def _fetched(backend: Backend, names: list[str]) -> Iterator[tuple[str, bytes]]:
    done, begun = 0, b""
    while done < len(names):
        asked = ObjectsRequest(names=tuple(names[done : done + OBJECTS_MAX]), offset=len(begun))
        reply = backend.call(PULL_OBJECTS, asked)
        contents = [begun + reply.contents[0], *reply.contents[1:]]
        begun = contents.pop() if reply.last_is_cut else b""
        yield from zip(asked.names, contents, strict=False)
        done += len(contents)


def _older_damage(copy: BackupFiles, purged: set[str], checked: set[str]) -> Iterator[str]:
    needs = {manifest.id: manifest.needed_objects(purged) for manifest in copy.sound_manifests()}
    damaged = {name for name in set().union(*needs.values()) - checked if not copy.holds(name)}
    for backup_id in copy.ids():
        if backup_id not in needs or needs[backup_id] & damaged:
            yield f"The older backup {backup_id} in this copy is damaged. Delete its manifest."


def _checked(content: bytes, sha256: str) -> bytes:
    if hashlib.sha256(content).hexdigest() != sha256:
        raise Damaged(
            "A file from the server fails its checksum. The backups that were here are as they were."
        )
    return content
