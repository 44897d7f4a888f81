"""Uploads that wait, sealed, for their commit. Nothing here is canonical."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from memvault.disk import replace_file
from memvault.domain.reading import Format, Reading
from memvault.errors import Damaged
from memvault.store.keyring import Keyring
from memvault.store.sealing import BrokenSeal, Key

KEEP_SECONDS = 24 * 60 * 60
STAGING_SUBJECT = "staging"
"""Every purge destroys this key."""
SWEEP_SECONDS = 60 * 60
_LENGTH_BYTES = 8


@dataclass(frozen=True)
class Staged:
    """A file's bytes, with the reading made of them."""

    content: bytes
    reading: Reading


class Staging:
    """The folder of staged files. It drops those that nobody commits."""

    def __init__(self, directory: Path, keyring: Keyring) -> None:
        self._directory = directory
        self._keyring = keyring
        self._names = keyring.key_for_purpose("staging names")
        self._next_sweep = 0.0

    def put(self, sha256: str, file_format: Format, staged: Staged) -> None:
        if time.time() > self._next_sweep:
            self._next_sweep = time.time() + SWEEP_SECONDS
            self._discard_abandoned()
        path = self._path(sha256, file_format)
        length = len(staged.content).to_bytes(_LENGTH_BYTES)
        plain = b"".join((length, staged.content, staged.reading.model_dump_json().encode()))
        replace_file(path, self._keyring.disposable(STAGING_SUBJECT).seal(plain, path.name), durable=False)

    def get(self, sha256: str, file_format: Format) -> Staged | None:
        """`None` when it is absent or torn; the client then stages the file again."""
        path = self._path(sha256, file_format)
        try:
            plain = self._keyring.disposable(STAGING_SUBJECT).unseal(path.read_bytes(), path.name)
        except (FileNotFoundError, BrokenSeal):
            return None
        end = _LENGTH_BYTES + int.from_bytes(plain[:_LENGTH_BYTES])
        return Staged(plain[_LENGTH_BYTES:end], Reading.model_validate_json(plain[end:]))

    def export(self, upload_id: str) -> "StagedExport":
        return StagedExport(self._directory, self._keyring.disposable(STAGING_SUBJECT), upload_id)

    def discard(self, sha256: str, file_format: Format) -> None:
        self._path(sha256, file_format).unlink(missing_ok=True)

    def discard_all(self) -> None:
        for path in self._directory.glob("[0-9a-f]*"):
            path.unlink(missing_ok=True)

    def _discard_abandoned(self) -> None:
        for path in self._directory.glob("*"):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - KEEP_SECONDS:
                    path.unlink()

    def _path(self, sha256: str, file_format: Format) -> Path:
        return self._directory / self._names.fingerprint(sha256, file_format)[:16].hex()


class StagedExport:
    """The sealed parts of an export that is being loaded. They go when the staged files do."""

    def __init__(self, directory: Path, key: Key, upload_id: str) -> None:
        self._directory = directory
        self._id = upload_id
        self._key = key
        self._parts = self._read_parts()
        self._unread = bytearray()

    def put(self, number: int, content: bytes) -> None:
        path = self._path(number)
        replace_file(path, self._key.seal(content, path.name), durable=False)

    def read(self, size: int) -> bytes:
        """The next bytes of the joined parts."""
        while len(self._unread) < size:
            self._unread += next(self._parts)
        content = bytes(memoryview(self._unread)[:size])
        del self._unread[:size]
        return content

    def discard(self, *, others_too: bool = False) -> None:
        for path in self._directory.glob(f"{'*' if others_too else self._id}.*.part"):
            path.unlink(missing_ok=True)

    def _read_parts(self) -> Iterator[bytes]:
        for path in map(self._path, count()):
            try:
                yield self._key.unseal(path.read_bytes(), path.name)
            except (FileNotFoundError, BrokenSeal):
                raise Damaged("a part of the upload is missing") from None

    def _path(self, number: int) -> Path:
        return self._directory / f"{self._id}.{number}.part"
