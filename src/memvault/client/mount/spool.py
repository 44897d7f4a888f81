"""A mount's changes that the vault does not hold yet, sealed under this client's key.

Bytes reach the disk before the journal names them, and one line of the journal holds all of one rename.
"""

from collections.abc import Mapping
from itertools import chain
from pathlib import Path

from pydantic import TypeAdapter

from memvault.client.hook.sealing import Seal
from memvault.client.mount.changes import Change
from memvault.disk import append_lines, padded, read_appended
from memvault.domain.errors import Damaged
from memvault.store.files import make_private_directory, replace_file
from memvault.store.flips import single_flips

Updates = Mapping[str, Change | None]

_LINE: TypeAdapter[Updates] = TypeAdapter(dict[str, Change | None])


class FileSpool:
    """Only whoever holds the mount's lock may change it."""

    def __init__(self, folder: Path, seal: Seal) -> None:
        self._journal, self._contents, self._seal = folder / "journal", folder / "contents", seal
        self._is_tidy = False
        self.changes: dict[str, Change] = {}
        self.lost_lines = 0
        """Of the journal, damaged by more than a flipped bit."""
        # What follows the last line end was cut short by a kill, and never acknowledged.
        for line in filter(None, read_appended(self._journal).split(b"\n")[:-1]):
            if content := self._opened(line):
                self._apply(_LINE.validate_json(content))
            else:
                self.lost_lines += 1

    def record(self, updates: Updates, *, durable: bool = True) -> None:
        """All or none. Call `tidy` once before the first."""
        with self._journal.open("a+b", buffering=0) as journal:
            append_lines(journal.fileno(), self._line(updates), durable=durable)
        self._apply(updates)
        self._is_tidy = False

    def put(self, sha256: str, content: bytes) -> None:
        if not self._path(sha256).exists():
            replace_file(self._path(sha256), self._seal.close(content))

    def content(self, sha256: str) -> bytes:
        path = self._path(sha256)
        content = self._opened(path.read_bytes() if path.exists() else b"")
        if content is None:
            raise Damaged(f"The spool file {path} is damaged. Save the file again, or remove it.")
        return content

    def tidy(self) -> None:
        """Leave nothing on disk of what was delivered, replaced or dropped."""
        if self._is_tidy:
            return
        line = self._line(self.changes) if self.changes else b""
        replace_file(self._journal, padded(make_private_directory(self._journal.parent), line))
        needed = {self._path(each.sha256 or "") for each in self.changes.values() if each.is_spooled}
        for path in set(make_private_directory(self._contents).iterdir()) - needed:
            path.unlink()
        self._is_tidy = True

    def _apply(self, updates: Updates) -> None:
        for path, change in updates.items():
            if change:
                self.changes[path] = change
            else:
                self.changes.pop(path, None)

    def _line(self, updates: Updates) -> bytes:
        return self._seal.close(_LINE.dump_json(dict(updates), exclude_defaults=True)) + b"\n"

    def _opened(self, sealed: bytes) -> bytes | None:
        """Through one flipped bit, since no backup holds a spool."""
        attempts = map(self._seal.open, chain([sealed], single_flips(sealed)))
        return next((content for content in attempts if content is not None), None)

    def _path(self, sha256: str) -> Path:
        return self._contents / self._seal.name(sha256)
