"""A backup folder: objects by SHA-256, a manifest for each backup, and one replaceable keyring."""

import fcntl
import hashlib
import hmac
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import AwareDatetime, ValidationError

from memvault.domain.errors import Damaged, NewerFormat, NotFound, WrongKey
from memvault.domain.forgetting import Purge
from memvault.domain.value import Value
from memvault.store.backups.manifest import Manifest
from memvault.store.files import DRAFT_PREFIX, replace_file
from memvault.store.home import open_lock
from memvault.store.keyring import KeyRow
from memvault.store.migrations import FORMAT_VERSION
from memvault.store.sealing import BrokenSeal, Key

_ID = re.compile(r"\d{8}T\d{6}Z-[0-9a-f]{6}")
_SEALED_KEY_BYTES = 60


class ListedPurge(Value):
    id: str
    workspace: str
    recorded_at: AwareDatetime
    purge: Purge


class FolderKeys(Value):
    """Outside every manifest, so that a purge can replace it and leave the backups whole."""

    master: bytes
    keys: tuple[KeyRow, ...]
    purges: tuple[ListedPurge, ...]
    folders: tuple[str, ...]

    @property
    def purged(self) -> set[str]:
        return {row.subject for row in self.keys if row.wrapped is None}


class BackupDirectory:
    def __init__(self, path: Path, recovery_key: Key) -> None:
        self.path = path
        self._key = recovery_key

    @classmethod
    def opened_with(cls, path: Path, key: Key) -> "BackupDirectory":
        """`key` is the recovery key, or the master key as it was when the folder was last written."""
        with suppress(BrokenSeal):
            key = Key(key.unseal(_keyring_bytes(path)[:_SEALED_KEY_BYTES], "recovery"))
        return cls(path, key)

    @property
    def has_keys(self) -> bool:
        return (self.path / "keyring").is_file()

    def belongs_to(self, recovery_key: Key) -> bool:
        return hmac.compare_digest(self._key.material, recovery_key.material)

    @contextmanager
    def locked(self) -> Iterator[None]:
        descriptor = open_lock(self.path)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    def keys(self) -> FolderKeys:
        content = _keyring_bytes(self.path)
        header, sealed = content[:_SEALED_KEY_BYTES], content[_SEALED_KEY_BYTES:]
        try:
            return FolderKeys.model_validate_json(self._key.unseal(sealed, f"keyring {header.hex()}"))
        except BrokenSeal:
            raise WrongKey(
                f"The key does not open {self.path}: it is another vault's, or its keyring is damaged."
            ) from None

    def replace_keys(self, keys: FolderKeys) -> None:
        header = Key(keys.master).seal(self._key.material, "recovery")
        replace_file(
            self.path / "keyring",
            header + self._key.seal(keys.model_dump_json().encode(), f"keyring {header.hex()}"),
        )
        for draft in self.path.glob(f"{DRAFT_PREFIX}*"):  # A killed writer's draft holds keys too.
            draft.unlink()

    def put(self, content: bytes) -> tuple[str, bool]:
        """Its name, and whether it had to be written. A damaged copy is mended."""
        name = hashlib.sha256(content).hexdigest()
        if is_new := not self.holds(name):
            replace_file(self._object(name), content)
        return name, is_new

    def put_sealed(self, plain: bytes) -> str:
        return self.put(self._key.seal(plain, "backup"))[0]

    def get(self, name: str) -> bytes:
        with suppress(FileNotFoundError):
            content = self._object(name).read_bytes()
            if hashlib.sha256(content).hexdigest() == name:
                return content
        raise Damaged(f"The backup's file {self._object(name)} is missing or fails its checksum.")

    def get_sealed(self, name: str) -> bytes:
        return self._key.unseal(self.get(name), "backup")

    def holds(self, name: str) -> bool:
        try:
            self.get(name)
        except Damaged:
            return False
        return True

    def ids(self) -> list[str]:
        return sorted(path.stem for path in self.path.glob("manifests/*.json") if _ID.fullmatch(path.stem))

    def manifest(self, backup_id: str) -> Manifest:
        if backup_id not in self.ids():
            raise NotFound(f"{self.path} has no backup {backup_id}. See `memvault backup list`.")
        content = self._manifest(backup_id).read_bytes()
        with suppress(ValidationError):
            manifest = Manifest.model_validate_json(content, extra="ignore")
            if manifest.format > FORMAT_VERSION:
                raise NewerFormat(f"The backup {backup_id} has format {manifest.format}. Upgrade memvault.")
            if manifest.id == backup_id and hmac.compare_digest(
                manifest.signature.encode(), self._signature(manifest).encode()
            ):
                return manifest
        raise Damaged(f"The manifest of backup {backup_id} was altered or cut short.")

    def sound_manifests(self) -> list[Manifest]:
        manifests = []
        for backup_id in self.ids():
            with suppress(Damaged, NewerFormat):
                manifests.append(self.manifest(backup_id))
        return manifests

    def put_manifest(self, manifest: Manifest) -> None:
        signed = manifest.model_copy(update={"signature": self._signature(manifest)})
        replace_file(self._manifest(manifest.id), signed.model_dump_json().encode())

    def remove_manifest(self, backup_id: str) -> None:
        self._manifest(backup_id).unlink()

    def check(self, manifest: Manifest, purged: set[str]) -> None:
        for name in needed_objects(manifest, purged):
            self.get(name)

    def remove_unneeded(self, purged: set[str]) -> None:
        manifests = self.sound_manifests()
        if len(manifests) == len(self.ids()):  # What an unreadable manifest needs cannot be known.
            needed = set().union(*(needed_objects(manifest, purged) for manifest in manifests))
            for path in self.path.glob("objects/*/*"):
                if path.name not in needed:
                    path.unlink()

    def _signature(self, manifest: Manifest) -> str:
        return self._key.fingerprint("manifest", manifest.signed_text()).hex()

    def _manifest(self, backup_id: str) -> Path:
        return self.path / "manifests" / f"{backup_id}.json"

    def _object(self, name: str) -> Path:
        return self.path / "objects" / name[:2] / name


def live_snapshots(manifest: Manifest, purged: set[str]) -> dict[str, str]:
    return {file: name for file, name in manifest.snapshots.items() if file.partition(".")[0] not in purged}


def needed_objects(manifest: Manifest, purged: set[str]) -> set[str]:
    return {*manifest.ledger.values(), manifest.state, *live_snapshots(manifest, purged).values()}


def _keyring_bytes(path: Path) -> bytes:
    try:
        return (path / "keyring").read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        raise NotFound(f"{path} is not a backup folder: it has no keyring.") from None
