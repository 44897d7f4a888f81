"""What a home keeps of each mount: its spool, lock and record, sealed under this client's key.

In the spool, bytes reach the disk before the journal names them, and one line holds all of one rename.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from pydantic import TypeAdapter

from memvault.client.mount.changes import PathChange
from memvault.disk import append_lines, held_lock, make_private_directory, padded, read_appended, replace_file
from memvault.domain.value import Value
from memvault.errors import Damaged, Unavailable
from memvault.hook.seal import Seal
from memvault.store.sealing import single_flips

Updates = Mapping[str, PathChange | None]

_LINE: TypeAdapter[Updates] = TypeAdapter(dict[str, PathChange | None])

FOLDER = "mounts"


class FileSpool:
    """A mount's changes that the vault does not hold yet.

    Only whoever holds the mount's lock may change it.
    """

    def __init__(self, folder: Path, seal: Seal) -> None:
        self._journal, self._contents, self._seal = folder / "journal", folder / "contents", seal
        self._is_tidy = False
        self.changes: dict[str, PathChange] = {}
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


class MountRecord(Value):
    """Where a workspace is mounted, and for whom."""

    workspace: str
    url: str | None
    path: Path
    for_agent: bool = False
    made_folder: bool = False
    """The mount made the folder at `path`, and takes it away again."""
    socket: Path | None = None


@dataclass(frozen=True)
class MountFolder:
    """The folder in the home for the mounts of one vault's workspace."""

    folder: Path
    seal: Seal

    @classmethod
    def of(cls, home: Path, mount: MountRecord) -> "MountFolder":
        """The agents' changes have their own, so that none is ever delivered as the owner's."""
        seal = _seal(home)
        return cls(home / FOLDER / seal.name(repr((mount.url, mount.workspace, mount.for_agent))), seal)

    def record(self) -> MountRecord | None:
        try:
            plain = self.seal.open((self.folder / "record").read_bytes())
        except FileNotFoundError:
            return None
        return MountRecord.model_validate_json(plain) if plain else None

    def keep(self, record: MountRecord) -> None:
        replace_file(self.folder / "record", self.seal.close(record.model_dump_json().encode()))

    def retire(self) -> None:
        (self.folder / "record").unlink(missing_ok=True)

    def spool(self) -> FileSpool:
        return FileSpool(self.folder, self.seal)

    def is_served(self) -> bool:
        with suppress(BlockingIOError), held_lock(self.folder / "lock", shared=True, wait_seconds=0):
            return False
        return True

    @contextmanager
    def held(self, *, wait: bool = False) -> Iterator[None]:
        if not wait and self.is_served():
            record = self.record()
            raise Unavailable(f"This workspace is mounted already, at {record.path if record else 'a path'}.")
        with held_lock(self.folder / "lock"):
            yield


def known_mounts(home: Path) -> Iterator[tuple[MountFolder, MountRecord]]:
    """Those that are served, were killed, or have changes left."""
    for folder in sorted((home / FOLDER).glob("*/")):
        place = MountFolder(folder, _seal(home))
        if record := place.record():
            yield place, record


def mount_around(home: Path, path: Path) -> MountRecord | None:
    """One that is served, if there is one. Asking any other says that it does not answer."""
    around = (each for each in known_mounts(home) if path.is_relative_to(each[1].path))
    return max(around, key=lambda each: each[0].is_served(), default=(None, None))[1]


def resolved(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Unlike `Path.resolve`, it never raises.


def _seal(home: Path) -> Seal:
    try:
        return Seal(str(home), "mount")
    except OSError as error:
        raise Unavailable(f"This client's files in {home} cannot be used: {error.strerror}.") from None
