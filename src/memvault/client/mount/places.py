"""Where a home keeps each mount's spool, lock and record: one folder for each vault and workspace."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from memvault.client.hook.sealing import Seal
from memvault.client.mount.spool import FileSpool
from memvault.domain.errors import Unavailable
from memvault.domain.value import Value
from memvault.store.files import replace_file
from memvault.store.locks import open_lock

FOLDER = "mounts"


class MountRecord(Value):
    workspace: str
    url: str | None
    path: Path
    for_agent: bool = False
    made_folder: bool = False
    """The mount made the folder at `path`, and takes it away again."""
    socket: Path | None = None


@dataclass(frozen=True)
class Place:
    folder: Path
    seal: Seal

    @classmethod
    def of(cls, home: Path, mount: MountRecord) -> "Place":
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
        with self._lock(fcntl.LOCK_SH | fcntl.LOCK_NB) as is_free:
            return not is_free

    @contextmanager
    def held(self, *, wait: bool = False) -> Iterator[None]:
        if not wait and self.is_served():
            record = self.record()
            raise Unavailable(f"This workspace is mounted already, at {record.path if record else 'a path'}.")
        with self._lock(fcntl.LOCK_EX):
            yield

    @contextmanager
    def _lock(self, how: int) -> Iterator[bool]:
        descriptor = open_lock(self.folder)
        try:
            try:
                fcntl.flock(descriptor, how)
            except BlockingIOError:
                yield False
            else:
                yield True
        finally:
            os.close(descriptor)


def known_mounts(home: Path) -> Iterator[tuple[Place, MountRecord]]:
    """Those that are served, were killed, or have changes left."""
    for folder in sorted((home / FOLDER).glob("*/")):
        place = Place(folder, _seal(home))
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
