"""A source's exact bytes at one time, and the reading made of them, sealed side by side."""

import hashlib
from pathlib import Path

from memvault.domain.errors import Damaged
from memvault.domain.ids import IdKind, id_from_bytes
from memvault.domain.reading import Reading
from memvault.store.files import replace_file
from memvault.store.keyring import Keyring
from memvault.store.sealing import BrokenSeal

_ORIGINAL = "original"


class Snapshots:
    def __init__(self, directory: Path, keyring: Keyring) -> None:
        self._directory = directory
        self._keyring = keyring
        self._names = keyring.key_for_purpose("snapshot names")

    def id_of(self, source: str, sha256: str) -> str:
        """Addressed by content, but within one source: purging it must take nothing from another."""
        return id_from_bytes(IdKind.SNAPSHOT, self._names.fingerprint(source, sha256))

    def put(self, snapshot: str, content: bytes, reading: Reading) -> None:
        """Call inside the write that records it. A crash before that commits leaves only an orphan."""
        key = self._keyring.get_or_create(snapshot)
        for part, plain in (
            (_ORIGINAL, content),
            (_reading_part(reading.reader), reading.model_dump_json().encode()),
        ):
            replace_file(self._path(snapshot, part), key.seal(plain, f"{part} {snapshot}"))

    def original(self, source: str, sha256: str) -> bytes:
        content = self._unseal(source, sha256, _ORIGINAL)
        if hashlib.sha256(content).hexdigest() != sha256:
            raise Damaged(f"The original of snapshot {sha256[:12]} fails its checksum.")
        return content

    def reading(self, source: str, sha256: str, reader: str) -> Reading:
        return Reading.model_validate_json(self._unseal(source, sha256, _reading_part(reader)))

    def _unseal(self, source: str, sha256: str, part: str) -> bytes:
        snapshot = self.id_of(source, sha256)
        path = self._path(snapshot, part)
        name = f"The file {path.name} of snapshot {sha256[:12]}"
        key = self._keyring.get(snapshot)
        if key is None:
            raise Damaged(f"{name} has no key.")
        try:
            return key.unseal(path.read_bytes(), f"{part} {snapshot}")
        except FileNotFoundError:
            raise Damaged(f"{name} is missing.") from None
        except BrokenSeal:
            raise Damaged(f"{name} was altered or cut short.") from None

    def _path(self, snapshot: str, part: str) -> Path:
        return self._directory / snapshot[-2:] / f"{snapshot}.{part}"


def _reading_part(reader: str) -> str:
    """One for each reader that has read these bytes, since older memories quote the older reading."""
    return f"{reader.replace('/', '-')}.reading"
