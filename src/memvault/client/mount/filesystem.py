"""What a program expects of files, carried out on a replica. It knows nothing of FUSE.

An open file is held whole in memory, and goes to the spool when it is closed or synced.
"""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from posixpath import dirname

from memvault.client.mount.changes import PathChange
from memvault.client.mount.syncing import Syncer
from memvault.domain.clock import system_clock
from memvault.domain.contract import Right
from memvault.domain.files import ROOT, changeable_path, is_within, moved, plain_path, require_room
from memvault.errors import NotFound
from memvault.features.files.api import FileContent, FileInfo, FileKind

MARKER = "/.memvault-mount"
"""Empty and unlisted. The shell function looks for it."""
TROUBLES = "/SYNC-ERRORS.txt"
"""There only while it has something to say. Removing it dismisses its notices."""


@dataclass(eq=False)
class OpenFile:
    """A file's content, shared by all who have it open."""

    path: str | None
    """None once it was removed or replaced."""
    content: bytearray
    state: PathChange
    is_masked: bool = False
    is_dirty: bool = False


@dataclass(frozen=True)
class Handle:
    """One opening of a file."""

    file: OpenFile
    flags: int

    @property
    def writes(self) -> bool:
        return self.flags & os.O_ACCMODE != os.O_RDONLY


class Filesystem:
    """The file operations of one mount. Raises `OSError` or `MemvaultError`."""

    def __init__(self, syncer: Syncer) -> None:
        self._syncer = syncer
        self._replica = syncer.replica
        self._lock = syncer.replica.lock
        self._handles: dict[int, Handle] = {}
        self._numbers = count(1)

    def is_being_written(self, path: str) -> bool:
        return any(handle.writes and handle.file.path == path for handle in self._handles.values())

    def stat(self, path: str) -> FileInfo:
        path = plain_path(path)
        with self._lock:
            if made := self._made_here(path):
                return made.file
            info = self._existing(path)
            if file := self._open_at(path):
                state = file.state.model_dump(include={"modified_at", "executable"})
                return info.model_copy(update={"size_bytes": len(file.content), **state})
            return info

    def entries(self, folder: str) -> list[FileInfo]:
        folder = plain_path(folder)
        with self._lock:
            troubles = self._made_here(TROUBLES) if folder == ROOT else None
            return [*self._replica.children(folder), *([troubles.file] if troubles else [])]

    def open(self, path: str, flags: int) -> int:
        writes = flags & os.O_ACCMODE != os.O_RDONLY
        path = self._changeable(path) if writes else plain_path(path)
        is_emptied = writes and bool(flags & os.O_TRUNC)
        fetched = None if is_emptied else self._fetch(path)
        with self._lock:
            file = self._open_at(path) or self._opened(path, fetched, is_emptied=is_emptied)
            if is_emptied:
                self._resize(file, 0)
            elif writes and file.is_masked:
                raise _error(errno.EACCES)
            return self._new_handle(file, flags)

    def create(self, path: str, flags: int, *, executable: bool) -> int:
        path = self._changeable(path)
        with self._lock:
            self._require_vacant(path)
            state = self._replica.state_of(path).but(executable=executable, modified_at=system_clock())
            file = OpenFile(path, bytearray(), state, is_dirty=True)
            self._save(file)
            return self._new_handle(file, flags)

    def read(self, number: int, size: int, offset: int) -> bytes:
        with self._lock:
            return bytes(self._handles[number].file.content[offset : offset + size])

    def write(self, number: int, data: bytes, offset: int) -> None:
        with self._lock:
            handle = self._handles[number]
            file = handle.file
            offset = len(file.content) if handle.flags & os.O_APPEND else offset
            self._resize(file, max(len(file.content), offset + len(data)))
            file.content[offset : offset + len(data)] = data

    def truncate(self, path: str, length: int) -> None:
        with self._editing(path, os.O_TRUNC if length == 0 else 0) as file:
            self._resize(file, length)

    def set_attributes(
        self, path: str, *, executable: bool | None = None, modified_at: datetime | None = None
    ) -> None:
        """A folder has neither."""
        info = self.stat(path)
        given = {"executable": executable, "modified_at": modified_at}
        changed = {name: value for name, value in given.items() if value not in (None, getattr(info, name))}
        if changed and not info.is_folder:
            with self._editing(path) as file:
                file.state, file.is_dirty = file.state.but(**changed), True

    def require_writable(self, info: FileInfo) -> None:
        if Right.WRITE not in self._syncer.contract.rights:
            raise _error(errno.EROFS)
        if info.read_only:
            raise _error(errno.EACCES)

    def sync(self, number: int, *, whoever_wrote: bool = False) -> None:
        with self._lock:
            if (handle := self._handles[number]).writes or whoever_wrote:
                self._save(handle.file)

    def close(self, number: int) -> None:
        with self._lock:
            try:
                self.sync(number)
            finally:
                del self._handles[number]

    def make_folder(self, path: str) -> None:
        path = self._changeable(path)
        with self._lock:
            self._require_vacant(path)
            self._replica.make_folder(path)

    def remove(self, path: str) -> None:
        with self._lock:
            if path == TROUBLES and self._syncer.notices:
                self._syncer.notices.clear()
                return
            path = self._changeable(path)
            self._existing(path)
            self._require_empty(path)
            self._replica.remove(path)
            self._rename_open(path, None)

    def rename(self, old: str, new: str) -> None:
        old, new = self._changeable(old), self._changeable(new)
        with self._lock:
            info, there = self._existing(old), self._replica.look_up(new)
            if old == new:
                return
            if there and there.kind is not info.kind:
                raise _error(errno.EISDIR if there.is_folder else errno.ENOTDIR)
            if is_within(new, old):
                raise _error(errno.EINVAL)
            self._require_empty(new)
            for path in self._replica.within(old):
                changeable_path(moved(path, old, new))
            self._replica.rename(old, new)
            self._rename_open(new, None)
            self._rename_open(old, new)

    @contextmanager
    def _editing(self, path: str, flags: int = 0) -> Iterator[OpenFile]:
        """Whoever else has it open for writing is going to save it."""
        number = self.open(path, os.O_WRONLY | flags)
        with self._lock:
            file = self._handles.pop(number).file
            yield file
            if not any(handle.writes and handle.file is file for handle in self._handles.values()):
                self._save(file)

    def _fetch(self, path: str) -> FileContent | None:
        """Without the lock. None where this machine has the bytes."""
        with self._lock:
            if made := self._made_here(path):
                return made
            if self._existing(path).is_folder:
                raise _error(errno.EISDIR)
            if self._open_at(path) or self._replica.state_of(path).is_spooled:
                return None
            origin = self._replica.origin_of(path)
        if origin is None:
            raise _error(errno.ENOENT)
        try:
            return self._syncer.fetch(origin)
        except NotFound:  # Its move may have just been carried out.
            return self._syncer.fetch(origin.model_copy(update={"path": path}))

    def _opened(self, path: str, fetched: FileContent | None, *, is_emptied: bool) -> OpenFile:
        replica = self._replica
        if path in (MARKER, TROUBLES) and fetched:
            return OpenFile(None, bytearray(fetched.content), PathChange())
        info, state = self._existing(path), replica.state_of(path)
        if is_emptied:
            return OpenFile(path, bytearray(), state)
        if state.is_spooled:
            return OpenFile(path, bytearray(replica.spool.content(state.sha256 or "")), state)
        if fetched is None:  # It was delivered a moment ago.
            fetched = self._syncer.fetch(info)
        if fetched.file.path == path and path not in replica.changes:
            replica.note(fetched.file)
            replica.last_read[fetched.file.source_id] = fetched.file.sha256
        state = replica.state_of(path).knowing(fetched.file.sha256)
        return OpenFile(path, bytearray(fetched.content), state, fetched.is_masked)

    def _open_at(self, path: str) -> OpenFile | None:
        """One whose file has since changed in the vault goes on alone."""
        files = [handle.file for handle in self._handles.values() if handle.file.path == path]
        info = self._replica.look_up(path) if files else None
        return next((f for f in files if info and (f.is_dirty or f.state.sha256 == info.sha256)), None)

    def _new_handle(self, file: OpenFile, flags: int) -> int:
        number = next(self._numbers)
        self._handles[number] = Handle(file, flags)
        return number

    def _resize(self, file: OpenFile, length: int) -> None:
        require_room(length)
        file.content[length:] = bytes(max(0, length - len(file.content)))
        file.state, file.is_dirty, file.is_masked = file.state.but(modified_at=system_clock()), True, False

    def _save(self, file: OpenFile) -> None:
        if file.is_dirty and file.path:
            self._replica.save(file.path, file.state, bytes(file.content))
            file.state, file.is_dirty = self._replica.state_of(file.path), False

    def _rename_open(self, old: str, new: str | None) -> None:
        for file in {handle.file for handle in self._handles.values()}:
            if file.path and is_within(file.path, old):
                file.path = new and moved(file.path, old, new)

    def _made_here(self, path: str) -> FileContent | None:
        lines = list(self._syncer.backlog().troubles()) if path == TROUBLES else []
        if path != MARKER and not lines:
            return None
        content = "".join(f"{line}\n" for line in lines).encode()
        info = FileInfo(path=path, kind=FileKind.FILE, size_bytes=len(content), read_only=True)
        return FileContent(file=info, content=content)

    def _changeable(self, path: str) -> str:
        if Right.WRITE not in self._syncer.contract.rights:
            raise _error(errno.EROFS)
        if path in (MARKER, TROUBLES):
            raise _error(errno.EACCES)
        return changeable_path(path)

    def _existing(self, path: str) -> FileInfo:
        info = self._replica.look_up(path)
        if info is None:
            raise _error(errno.ENOENT)
        return info

    def _require_vacant(self, path: str) -> None:
        if self._replica.look_up(path):
            raise _error(errno.EEXIST)
        if not self._existing(dirname(path)).is_folder:
            raise _error(errno.ENOTDIR)

    def _require_empty(self, path: str) -> None:
        if any(self._replica.children(path)):
            raise _error(errno.ENOTEMPTY)


def _error(number: int) -> OSError:
    return OSError(number, os.strerror(number))
