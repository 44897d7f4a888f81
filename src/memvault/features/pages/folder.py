"""A folder of pages on disk, and what it remembers between syncs. No link in it is followed."""

import os
import shutil
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from pydantic import AwareDatetime, BaseModel, ValidationError

from memvault.disk import (
    DRAFT_PREFIX,
    held_lock,
    make_private_directory,
    replace_file,
    replace_file_untorn,
    sync_directory,
)
from memvault.features.pages.markup import AUDIT_LOG
from memvault.folders import remove_emptied_folders

TRASH = ".trash"
OWN_FOLDER = ".memvault"

Signature = tuple[int, int]
"""A file's size and time of change."""


class WrittenPage(NamedTuple):
    """A page as a sync left it."""

    page: str
    checksum: str
    stamp: str
    signature: Signature


class OwnFile(NamedTuple):
    """A file of the owner's, as it was last taken in."""

    sha256: str
    signature: Signature


class FolderState(BaseModel):
    """What a folder remembers. Losing it loses nothing: each page says itself whether it was edited."""

    vault: str | None = None
    restricted: bool = False
    cursor: str | None = None
    position: int = 0
    withheld: str | None = None
    synced_at: AwareDatetime | None = None
    notices: list[str] = []
    pages: dict[str, WrittenPage] = {}
    files: dict[str, OwnFile] = {}
    marks: dict[str, str] = {}
    """By page id, with spaces between. They outlast their page, which Git may bring back."""


class FileOnDisk(NamedTuple):
    """A file as a scan found it."""

    file: Path
    signature: Signature

    @property
    def is_unchanged(self) -> bool:
        return signature_of(self.file) == self.signature


class PageFolder:
    """A folder of pages, with its trash and its state."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._state_file = path / OWN_FOLDER / "state.json"

    @property
    def is_in_use(self) -> bool:
        return (self.path / OWN_FOLDER).is_dir()

    @property
    def is_foreign(self) -> bool:
        """It holds someone's notes, and no pages. A purge must never empty that `.trash`."""
        if self.is_in_use or not self.path.is_dir() or (self.path / AUDIT_LOG).exists():
            return False
        return any(each.name == TRASH or not each.name.startswith(".") for each in self.path.iterdir())

    @contextmanager
    def locked(self) -> Iterator[None]:
        with held_lock(self.path / OWN_FOLDER / "lock"):
            # Git must not carry the state, and an import must not take the pages for new evidence.
            for ignore_file in (self.path / OWN_FOLDER / ".gitignore", self.path / ".memvaultignore"):
                if not ignore_file.exists():
                    replace_file(ignore_file, b"*\n")
            if not (self.path / ".gitignore").exists():
                replace_file(self.path / ".gitignore", f"{TRASH}/\n".encode())
            yield

    def load(self) -> FolderState:
        try:
            return FolderState.model_validate_json(self._state_file.read_bytes())
        except (FileNotFoundError, ValidationError):
            return FolderState()

    def save(self, state: FolderState) -> None:
        replace_file(self._state_file, state.model_dump_json().encode())

    def scan(self) -> dict[str, FileOnDisk]:
        """Call while locked. A folder that cannot be listed raises, and is never taken for empty."""
        found, pending = {}, [(self.path, "")]
        while pending:
            folder, prefix = pending.pop()
            for entry in list(os.scandir(folder)):
                path = prefix + unicodedata.normalize("NFC", entry.name)
                if entry.name.startswith(DRAFT_PREFIX):  # Of a sync that was killed.
                    Path(entry.path).unlink(missing_ok=True)
                elif entry.name.startswith("."):
                    continue
                elif entry.is_dir(follow_symlinks=False):
                    pending.append((Path(entry.path), f"{path}/"))
                elif entry.is_file(follow_symlinks=False):
                    with suppress(FileNotFoundError):
                        status = entry.stat()
                        found[path] = FileOnDisk(Path(entry.path), (status.st_size, status.st_mtime_ns))
        return dict(sorted(found.items()))

    def write(self, path: str, text: str) -> FileOnDisk:
        file = self.path / path
        replace_file_untorn(file, text.encode())  # A torn page would pass for the owner's edit.
        status = file.stat()
        return FileOnDisk(file, (status.st_size, status.st_mtime_ns))

    def remove(self, file: Path, *, to_trash: bool) -> None:
        if to_trash:
            place = unused(self.path / TRASH / file.relative_to(self.path))
            file.rename(make_private_directory(place.parent) / place.name)
        else:
            file.unlink(missing_ok=True)
        remove_emptied_folders(self.path, file)

    def empty_trash(self) -> None:
        if (self.path / TRASH).exists():
            shutil.rmtree(self.path / TRASH)

    def make_removals_last(self) -> None:
        """Or a power cut could bring back a page that was removed or replaced."""
        for parent, folders, _ in os.walk(self.path):
            folders[:] = [name for name in folders if not name.startswith(".")]
            with suppress(FileNotFoundError):
                sync_directory(parent)


def unused(file: Path) -> Path:
    names = (file if number == 1 else file.with_stem(f"{file.stem} ({number})") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def signature_of(file: Path) -> Signature | None:
    try:
        status = file.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_size, status.st_mtime_ns
