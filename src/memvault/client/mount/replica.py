"""The files as this machine has them: the vault's last listing, with the spooled changes on top.

Of the vault's files nothing is written to disk, so a purge leaves no copy to be found here.
"""

import hashlib
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from memvault.client.mount.changes import PathChange
from memvault.client.mount.places import FileSpool, Updates
from memvault.domain.fields import MIB
from memvault.domain.files import ROOT, folders_above, moved
from memvault.features.files.api import FileInfo, FileKind, FileListing

CACHE_BYTES_MAX = 128 * MIB


class Times(NamedTuple):
    """When a path first and last changed, on the monotonic clock."""

    first: float
    last: float


class Cache:
    """Contents by the SHA-256 that the vault lists. The oldest make room."""

    def __init__(self) -> None:
        self.contents: dict[str | None, bytes] = {}
        self.size_bytes = 0

    def put(self, sha256: str | None, content: bytes) -> None:
        if sha256 not in self.contents:
            self.contents[sha256] = content
            self.size_bytes += len(content)
        while self.size_bytes > CACHE_BYTES_MAX:
            self.size_bytes -= len(self.contents.pop(next(iter(self.contents))))

    def keep_only(self, versions: Iterable[str | None]) -> None:
        for sha256 in self.contents.keys() - set(versions):
            self.size_bytes -= len(self.contents.pop(sha256))


class Replica:
    """The files as this machine has them. Hold `lock` for any use, and never while waiting for the vault."""

    def __init__(self, spool: FileSpool) -> None:
        spool.tidy()
        self.lock = threading.RLock()
        self.spool = spool
        self.changes = spool.changes
        self.remote: dict[str, FileInfo] = {}
        self.position: int | None = None
        self.cache = Cache()
        self.last_read: dict[str | None, str | None] = {}
        """By source. An editor saves the version that it read, whatever has arrived since."""
        self.changed_at: dict[str, Times] = {}
        """Since each path was last pushed."""
        self._children: defaultdict[str, set[str]] = defaultdict(set)
        """Also paths that are gone by now."""
        self._index(self.changes)

    def look_up(self, path: str) -> FileInfo | None:
        if change := self.changes.get(path):
            return change.shown_at(path)
        if path in self.remote:
            return self.remote[path]
        is_folder = path == ROOT or any(self.children(path))
        return FileInfo(path=path, kind=FileKind.FOLDER) if is_folder else None

    def children(self, folder: str) -> Iterator[FileInfo]:
        return filter(None, map(self.look_up, self._children.get(folder, ())))

    def state_of(self, path: str) -> PathChange:
        """What a change at `path` starts from."""
        if change := self.changes.get(path):
            return change
        nothing, info = PathChange(seen_position=self.position or 0), self.look_up(path)
        if info is None:
            return nothing
        shown = info.model_dump(include={"kind", "sha256", "size_bytes", "modified_at", "executable"})
        return nothing.but(**shown, origin=info.source_id).knowing(
            self.last_read.get(info.source_id, info.sha256)
        )

    def origin_of(self, path: str) -> FileInfo | None:
        """Where the vault has the bytes of a file that is not spooled."""
        if change := self.changes.get(path):
            return next((info for info in self.remote.values() if info.source_id == change.origin), None)
        return self.remote.get(path)

    def spooled(self, change: PathChange, content: bytes) -> PathChange:
        sha256 = hashlib.sha256(content).hexdigest()
        self.spool.put(sha256, content)
        return change.but(kind=FileKind.FILE, sha256=sha256, size_bytes=len(content), is_spooled=True)

    def save(self, path: str, change: PathChange, content: bytes) -> None:
        earlier = self.changes.get(path)
        self._change({path: self.spooled(change.over(earlier or change), content)})

    def make_folder(self, path: str) -> None:
        self._change({path: self.state_of(path).but(kind=FileKind.FOLDER, refusal=None)})

    def remove(self, path: str) -> None:
        listed = self.remote.get(path)
        self._change({path: self.state_of(path).removed().knowing(listed.sha256 if listed else None)})

    def rename(self, old: str, new: str) -> None:
        updates = {}
        for path in list(self.within(old)):
            state, listed, to = self.state_of(path), self.remote.get(path), moved(path, old, new)
            origin = state.origin or (listed.source_id if listed and state.kind is FileKind.FILE else None)
            updates[path], updates[to] = state.removed(), state.but(origin=origin).over(self.state_of(to))
        self._change(updates)

    def within(self, path: str) -> Iterator[str]:
        yield path
        for child in self.children(path):
            yield from self.within(child.path)

    def follow(self, listing: FileListing) -> None:
        self.remote, self.position = {info.path: info for info in listing.entries}, listing.position
        sources = {info.source_id for info in listing.entries if info.source_id}
        self.last_read = {source: self.last_read[source] for source in self.last_read.keys() & sources}
        self.cache.keep_only(info.sha256 for info in listing.entries)
        self._children.clear()
        self._index((*self.remote, *self.changes))

    def note(self, info: FileInfo) -> None:
        """The vault has it now, and so the folders above it."""
        for folder in folders_above(info.path):
            self.remote.setdefault(folder, FileInfo(path=folder, kind=FileKind.FOLDER))
        self.remote[info.path] = info
        self._index([info.path])

    def _change(self, updates: Updates) -> None:
        # A folder that stood only because of what is in it must outlast that.
        above = {folder for path in updates for folder in folders_above(path)}
        implied = (each for each in above if each not in self.remote and each not in self.changes)
        folder = PathChange(kind=FileKind.FOLDER, seen_position=self.position or 0)
        self.spool.record({**dict.fromkeys(implied, folder), **updates})
        now = time.monotonic()
        for path in updates:
            self.changed_at[path] = self.changed_at.get(path, Times(now, now))._replace(last=now)
        self._index(updates)

    def _index(self, paths: Iterable[str]) -> None:
        for path in paths:
            for child, folder in pairwise((path, *folders_above(path), ROOT)):
                self._children[folder].add(child)
