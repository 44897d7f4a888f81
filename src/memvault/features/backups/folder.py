"""A backup folder: objects by SHA-256, a manifest for each backup, and one replaceable keyring."""

import hashlib
import hmac
import os
import re
import secrets
from contextlib import AbstractContextManager, suppress
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from memvault.disk import held_lock, make_private_directory, remove_drafts, replace_file, sync_directory
from memvault.errors import Damaged, NewerFormat, NotFound, WrongKey
from memvault.features.backups.contents import (
    BackupManifest,
    FolderKeys,
    FolderStanding,
    Keep,
    survivors,
    worth_keeping,
)
from memvault.store.migrations import FORMAT_VERSION
from memvault.store.sealing import BrokenSeal, Key

_ID = re.compile(r"\d{8}T\d{6}Z-[0-9a-f]{6}")
_SEALED_KEY_BYTES = 60


class BackupFiles:
    """A backup folder without its key, as a client that pulls has it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @property
    def has_keys(self) -> bool:
        return os.access(self.path / "keyring", os.F_OK)

    @property
    def keys_written_at(self) -> float:
        return (self.path / "keyring").stat().st_mtime

    @property
    def identity(self) -> str | None:
        with suppress(OSError):
            return (self.path / "identity").read_text("ascii", "replace").strip() or None
        return None

    @property
    def inode(self) -> int | None:
        return (self.path / "identity").stat().st_ino if self.identity else None

    def give_identity(self) -> None:
        if self.identity is None:
            replace_file(self.path / "identity", f"{secrets.token_hex(4)}\n".encode())

    def set_aside(self) -> Path:
        """Moves its backups into a backup folder of their own, inside it. Each step can be taken again."""
        name = f"replaced-{hashlib.sha256(self.keyring_bytes()).hexdigest()[:8]}"
        aside = make_private_directory(self.path / name)
        for part in ("manifests", "objects", "standing", "keyring"):
            with suppress(FileNotFoundError):
                (self.path / part).rename(aside / part)
        sync_directory(aside)
        sync_directory(self.path)
        return aside

    def replaced(self) -> list[Path]:
        """The folders that `set_aside` made."""
        return sorted(path.parent for path in self.path.glob("replaced-*/keyring"))

    @property
    def is_writable(self) -> bool:
        """An unmounted drive's mount point must not be written to."""
        return self.has_keys and os.access(self.path, os.W_OK)

    def locked(self) -> AbstractContextManager[None]:
        return held_lock(self.path / "lock")

    def keyring_bytes(self) -> bytes:
        try:
            return (self.path / "keyring").read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            raise NotFound(f"{self.path} is not a backup folder: it has no keyring.") from None

    def put_keyring_bytes(self, content: bytes) -> None:
        remove_drafts(self.path)  # A killed writer's draft holds keys too.
        replace_file(self.path / "keyring", content)

    def standing_bytes(self) -> bytes | None:
        with suppress(FileNotFoundError):
            return (self.path / "standing").read_bytes()
        return None

    def put_standing_bytes(self, content: bytes) -> None:
        replace_file(self.path / "standing", content)

    def put(self, content: bytes) -> tuple[str, bool]:
        """Its name, and whether it had to be written. A damaged copy is mended."""
        name = hashlib.sha256(content).hexdigest()
        if is_new := not self.holds(name):
            replace_file(self._object(name), content)
        return name, is_new

    def get(self, name: str) -> bytes:
        with suppress(FileNotFoundError):
            content = self._object(name).read_bytes()
            if hashlib.sha256(content).hexdigest() == name:
                return content
        raise Damaged(f"The backup's file {self._object(name)} is missing or fails its checksum.")

    def read_part(self, name: str, offset: int, size_bytes: int) -> bytes:
        """Whoever puts the parts together checks them."""
        try:
            with self._object(name).open("rb") as file:
                file.seek(min(offset, os.fstat(file.fileno()).st_size))
                return file.read(size_bytes)
        except FileNotFoundError:
            raise NotFound(f"The backup folder has no file {name}.") from None

    def holds(self, name: str) -> bool:
        try:
            self.get(name)
        except Damaged:
            return False
        return True

    def ids(self) -> list[str]:
        return sorted(path.stem for path in self.path.glob("manifests/*.json") if _ID.fullmatch(path.stem))

    def newest_at(self, not_after: datetime | None = None) -> datetime | None:
        times = (datetime.fromisoformat(backup_id.partition("-")[0]) for backup_id in self.ids())
        return max((time for time in times if not_after is None or time <= not_after), default=None)

    def manifest_bytes(self, backup_id: str) -> bytes:
        if backup_id not in self.ids():
            raise NotFound(f"{self.path} has no backup {backup_id}. See `memvault backup list`.")
        return self._manifest(backup_id).read_bytes()

    def put_manifest_bytes(self, backup_id: str, content: bytes) -> None:
        if not _ID.fullmatch(backup_id):
            raise Damaged(f"{backup_id!r} is not the id of a backup.")
        replace_file(self._manifest(backup_id), content)

    def sound_manifests(self) -> list[BackupManifest]:
        """Those that can be read. Only the key can check a signature."""
        manifests = []
        for backup_id in self.ids():
            with suppress(ValidationError):
                manifests.append(
                    BackupManifest.model_validate_json(self.manifest_bytes(backup_id), extra="ignore")
                )
        return manifests

    def check(self, manifest: BackupManifest, purged: set[str]) -> None:
        for name in manifest.needed_objects(purged):
            self.get(name)

    def prune(self, purged: set[str], just_made: BackupManifest, keep: Keep = worth_keeping) -> int:
        manifests = self.sound_manifests()
        unwanted = {manifest.id for manifest in manifests} - survivors(manifests, just_made, keep)
        for backup_id in unwanted.intersection(self.ids()):
            self._manifest(backup_id).unlink()
        if unwanted:  # Or a power cut could bring a manifest back without its objects.
            sync_directory(self.path / "manifests")
        self.remove_unneeded(purged)
        return len(unwanted)

    def remove_unneeded(self, purged: set[str]) -> None:
        manifests = self.sound_manifests()
        if len(manifests) == len(self.ids()):  # What an unreadable manifest needs cannot be known.
            needed = set().union(*(manifest.needed_objects(purged) for manifest in manifests))
            for path in self.path.glob("objects/*/*"):
                if path.name not in needed:
                    path.unlink()

    def _manifest(self, backup_id: str) -> Path:
        return self.path / "manifests" / f"{backup_id}.json"

    def _object(self, name: str) -> Path:
        return self.path / "objects" / name[:2] / name


class BackupDirectory(BackupFiles):
    """A backup folder with its key, which opens the keyring and signs the manifests."""

    def __init__(self, path: Path, recovery_key: Key) -> None:
        super().__init__(path)
        self._key = recovery_key

    @classmethod
    def opened_with(cls, path: Path, key: Key) -> "BackupDirectory":
        """`key` is the recovery key, or the master key as it was when the folder was last written."""
        with suppress(BrokenSeal):
            key = Key(key.unseal(BackupFiles(path).keyring_bytes()[:_SEALED_KEY_BYTES], "recovery"))
        return cls(path, key)

    def at(self, path: Path) -> "BackupDirectory":
        """Another folder of the same vault."""
        return BackupDirectory(path, self._key)

    def belongs_to(self, recovery_key: Key) -> bool:
        return hmac.compare_digest(self._key.material, recovery_key.material)

    def keys(self) -> FolderKeys:
        content = self.keyring_bytes()
        header, sealed = content[:_SEALED_KEY_BYTES], content[_SEALED_KEY_BYTES:]
        try:
            keys = FolderKeys.model_validate_json(self._key.unseal(sealed, f"keyring {header.hex()}"))
        except BrokenSeal:
            raise WrongKey(
                f"The key does not open {self.path}: it is another vault's, or its keyring is damaged. "
                "To list or restore its backups, give their recovery key with --key-file."
            ) from None
        return keys.model_copy(update=dict(self._standing()))

    def _standing(self) -> FolderStanding:
        """Empty where it is damaged, so that the next backup writes it anew. A restore asks for more."""
        with suppress(BrokenSeal):
            return FolderStanding.model_validate_json(
                self._key.unseal(self.standing_bytes() or b"", "standing")
            )
        return FolderStanding()

    def require_standing(self) -> None:
        if (self.identity or self.standing_bytes() is not None) and self._standing().keeper is None:
            raise Damaged(
                f"The file `standing` in {self.path} is missing or damaged, so a restore would undo later "
                "revocations. A new backup writes it again. To restore without it, delete it and `identity`."
            )

    def replace_keys(self, keys: FolderKeys) -> None:
        header = Key(keys.master).seal(self._key.material, "recovery")
        if keys.keeper:
            standing = keys.model_dump_json(include=set(FolderStanding.model_fields)).encode()
            self.put_standing_bytes(self._key.seal(standing, "standing"))
        plain = keys.model_dump_json(exclude=set(FolderStanding.model_fields), exclude_defaults=True).encode()
        self.put_keyring_bytes(header + self._key.seal(plain, f"keyring {header.hex()}"))

    def put_sealed(self, plain: bytes) -> str:
        return self.put(self._key.seal(plain, "backup"))[0]

    def get_sealed(self, name: str) -> bytes:
        return self._key.unseal(self.get(name), "backup")

    def manifest(self, backup_id: str) -> BackupManifest:
        content = self.manifest_bytes(backup_id)
        with suppress(ValidationError):
            manifest = BackupManifest.model_validate_json(content, extra="ignore")
            if manifest.format > FORMAT_VERSION:
                raise NewerFormat(f"The backup {backup_id} has format {manifest.format}. Upgrade memvault.")
            if manifest.id == backup_id and hmac.compare_digest(
                manifest.signature.encode(), self._signature(manifest).encode()
            ):
                return manifest
        raise Damaged(f"The manifest of backup {backup_id} was altered or cut short.")

    def sound_manifests(self) -> list[BackupManifest]:
        manifests = []
        for backup_id in self.ids():
            with suppress(Damaged, NewerFormat):
                manifests.append(self.manifest(backup_id))
        return manifests

    def put_manifest(self, manifest: BackupManifest) -> None:
        signed = manifest.model_copy(update={"signature": self._signature(manifest)})
        self.put_manifest_bytes(manifest.id, signed.model_dump_json(exclude_defaults=True).encode())

    def _signature(self, manifest: BackupManifest) -> str:
        return self._key.fingerprint("manifest", manifest.signed_text()).hex()
