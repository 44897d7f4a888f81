"""A source's exact bytes at one time, and the reading made of them, sealed side by side."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memvault.disk import replace_file
from memvault.domain.entry import SHA256_PADDING, IdKind, id_from_bytes
from memvault.domain.reading import Reading
from memvault.domain.recovery import WAY_OUT
from memvault.errors import Damaged
from memvault.store.damage import DamageLog
from memvault.store.keyring import SNAPSHOT_NAMES, Keyring
from memvault.store.markers import Markers
from memvault.store.sealing import BrokenSeal
from memvault.store.secret_records import remarked

_ORIGINAL = "original"
_OUTDATED = "outdated reading "


class Snapshots:
    """The snapshot files. Each has its own key, and one that fails to open is noted as damage."""

    def __init__(self, directory: Path, keyring: Keyring, damage: DamageLog, markers: Markers) -> None:
        self._directory = directory
        self._keyring = keyring
        self._damage = damage
        self._markers = markers

    def id_of(self, source: str, sha256: str) -> str:
        """Addressed by content, but within one source: purging it must take nothing from another."""
        if sha256.startswith(SHA256_PADDING):
            return f"{IdKind.SNAPSHOT}_{sha256.removeprefix(SHA256_PADDING)}"
        names = self._keyring.naming_key(SNAPSHOT_NAMES)
        return id_from_bytes(IdKind.SNAPSHOT, names.fingerprint(source, sha256))

    def put(self, snapshot: str, content: bytes, reading: Reading) -> None:
        """Call inside the write that records it. A crash before that commits leaves only an orphan."""
        key = self._keyring.get_or_create(snapshot)
        for part, plain in (
            (_ORIGINAL, content),
            (_reading_part(reading.reader), reading.model_dump_json().encode()),
        ):
            self._write(self._path(snapshot, part), key.seal(plain, f"{part} {snapshot}"))

    def put_back(self, file_name: str, sealed: bytes) -> bool:
        """False, with nothing written, unless its key opens it as that file."""
        snapshot, _, part = file_name.partition(".")
        with suppress(Damaged, BrokenSeal):
            if key := self._keyring.get(snapshot):
                key.unseal(sealed, f"{part} {snapshot}")
                self._write(self._path(snapshot, part), sealed)
                return True
        return False

    def is_sound(self, snapshot: str, reader: str) -> bool:
        """Reads both files, so that each damaged one is noted."""
        return self._opens(snapshot, _ORIGINAL) & self._opens(snapshot, _reading_part(reader))

    def is_lost(self, source: str, sha256: str) -> bool:
        """Whether damage is known to have taken it, for now or for good."""
        findings = self._damage.findings()
        if not (findings.files or findings.withheld or findings.given_up):
            return False
        snapshot = self.id_of(source, sha256)
        is_keyless = self._keyring.is_damaged(snapshot) or not self._keyring.wrapped(snapshot)
        return is_keyless or snapshot in self.damaged_snapshots()

    def damaged_snapshots(self) -> set[str]:
        return {name.partition(".")[0] for name in self.damaged_files()}

    def damaged_files(self) -> list[str]:
        """Those that have been noted, and not purged since."""
        return [
            name for name in self._damage.findings().files if self._keyring.wrapped(name.partition(".")[0])
        ]

    def original(self, source: str, sha256: str) -> bytes:
        content = self._unseal(source, sha256, _ORIGINAL)
        if hashlib.sha256(content).hexdigest() != sha256:
            raise Damaged(f"The original of snapshot {sha256[:12]} fails its checksum.")
        return content

    def reading(self, source: str, sha256: str, reader: str) -> Reading:
        reading = self.written_reading(source, sha256, reader)
        is_outdated = self._markers.get(_OUTDATED + self.id_of(source, sha256)) is not None
        return remarked(reading) if is_outdated else reading

    def mark_outdated(self, snapshot: str) -> None:
        """Its readings miss a secret, and are searched for secrets again whenever they are read."""
        self._markers.set(_OUTDATED + snapshot, b"")

    def written_reading(self, source: str, sha256: str, reader: str) -> Reading:
        return Reading.model_validate_json(self._unseal(source, sha256, _reading_part(reader)))

    def sealed_files(self, snapshot: str, reader: str) -> dict[str, bytes]:
        """By file name, as they are on disk. Each is checked, so that no damage is copied into a backup."""
        files = {
            self._path(snapshot, part).name: self._read(snapshot, part)
            for part in (_ORIGINAL, _reading_part(reader))
        }
        return {name: sealed for name, (sealed, _) in files.items()}

    def was_purged(self, source: str, sha256: str) -> bool:
        return self._keyring.was_destroyed(self.id_of(source, sha256))

    def shown_sha256(self, source: str, sha256: str) -> str:
        """That of purged bytes would confirm a guess at them. In its place is a name that `id_of` knows."""
        return self.shown_sha256s([(source, sha256)])[source, sha256]

    def shown_sha256s(self, cited: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
        """As `shown_sha256`, for each source and SHA-256."""
        snapshots = {each: self.id_of(*each) for each in cited}
        purged = self._keyring.destroyed_among(snapshots.values())
        return {
            (source, sha256): SHA256_PADDING + snapshot.partition("_")[2] if snapshot in purged else sha256
            for (source, sha256), snapshot in snapshots.items()
        }

    def remove(self, snapshot: str) -> None:
        for path in self._path(snapshot, _ORIGINAL).parent.glob(f"{snapshot}.*"):
            path.unlink(missing_ok=True)

    def _unseal(self, source: str, sha256: str, part: str) -> bytes:
        return self._read(self.id_of(source, sha256), part)[1]

    def _read(self, snapshot: str, part: str) -> tuple[bytes, bytes]:
        """Sealed, and plain."""
        path = self._path(snapshot, part)
        name = f"The snapshot file {path.name}"
        key = self._keyring.get(snapshot)
        if key is None:
            raise Damaged(f"{name} has no key.")
        try:
            sealed = path.read_bytes()
            plain = key.unseal(sealed, f"{part} {snapshot}")
        except (FileNotFoundError, BrokenSeal) as error:
            self._damage.note_file(path.name, is_damaged=True)
            problem = "was altered or cut short" if isinstance(error, BrokenSeal) else "is missing"
            raise Damaged(f"{name} {problem}. {WAY_OUT}") from None
        self._damage.note_file(path.name, is_damaged=False)
        return sealed, plain

    def _opens(self, snapshot: str, part: str) -> bool:
        try:
            self._read(snapshot, part)
        except Damaged:
            return False
        return True

    def _write(self, path: Path, sealed: bytes) -> None:
        replace_file(path, sealed)
        self._damage.note_file(path.name, is_damaged=False)

    def _path(self, snapshot: str, part: str) -> Path:
        return snapshot_path(self._directory, f"{snapshot}.{part}")


def snapshot_path(directory: Path, file_name: str) -> Path:
    return directory / file_name.partition(".")[0][-2:] / file_name


def _reading_part(reader: str) -> str:
    """One for each reader that has read these bytes, since older memories quote the older reading."""
    return f"{reader.replace('/', '-')}.reading"
