"""The sealed parts of an export that is being loaded. They lie among the staged files, and go with them."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

from memvault.disk import replace_file
from memvault.errors import Damaged
from memvault.store.sealing import BrokenSeal
from memvault.store.staging import STAGING_SUBJECT
from memvault.store.store import Store


class StagedExport:
    def __init__(self, store: Store, upload_id: str) -> None:
        self._directory = store.directory / "staging"
        self._id = upload_id
        self._key = store.keyring.disposable(STAGING_SUBJECT)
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
