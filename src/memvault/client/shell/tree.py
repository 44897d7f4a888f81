"""The names and sizes of a workspace's files, as one command sees them."""

import posixpath
import stat
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from memvault.client.shell.wire import Status
from memvault.domain.errors import NotFound
from memvault.domain.paths import IsAFolder, NotAFolder
from memvault.protocol.files import FileInfo


@dataclass
class File:
    size_bytes: int = 0
    modified: float = field(default_factory=time.time)
    executable: bool = False
    read_only: bool = False
    sha256: str | None = None
    """Of the version in the vault, if there is one."""

    @classmethod
    def of(cls, info: FileInfo) -> "File":
        modified = info.modified_at.timestamp() if info.modified_at else time.time()
        return cls(info.size_bytes, modified, info.executable, info.read_only, info.sha256)

    @property
    def status(self) -> Status:
        mode = 0o444 | 0o200 * (not self.read_only) | 0o111 * self.executable
        return stat.S_IFREG | mode, self.size_bytes, self.modified

    @property
    def versions(self) -> set[str]:
        return {self.sha256} if self.sha256 else set()


@dataclass
class Folder:
    children: dict[str, "File | Folder"] = field(default_factory=dict)
    modified: float = field(default_factory=time.time)

    @property
    def status(self) -> Status:
        return stat.S_IFDIR | 0o755, 0, self.modified

    @property
    def versions(self) -> set[str]:
        """Of all the files under it."""
        return {version for child in self.children.values() for version in child.versions}


class Tree:
    """Paths are plain. Errors are worded as the commands that print them would word them."""

    def __init__(self, entries: Iterable[FileInfo]) -> None:
        self._root = Folder()
        for info in entries:
            self.make_folders(posixpath.dirname(info.path))
            self.put(info.path, Folder() if info.is_folder else File.of(info))

    def find(self, path: str) -> File | Folder | None:
        """None if it is not there, though its folder is."""
        folder, name = posixpath.split(path)
        return self.folder(folder).children.get(name) if name else self._root

    def at(self, path: str) -> File | Folder:
        if found := self.find(path):
            return found
        raise NotFound("No such file or directory")

    def file(self, path: str) -> File:
        if isinstance(found := self.at(path), File):
            return found
        raise IsAFolder("Is a directory")

    def folder(self, path: str) -> Folder:
        found = self._root
        for name in filter(None, path.split("/")):
            if name not in found.children:
                raise NotFound("No such file or directory")
            if not isinstance(child := found.children[name], Folder):
                raise NotAFolder("Not a directory")
            found = child
        return found

    def put(self, path: str, node: File | Folder) -> None:
        folder, name = posixpath.split(path)
        self.folder(folder).children[name] = node

    def take(self, path: str) -> File | Folder:
        folder, name = posixpath.split(path)
        return self.folder(folder).children.pop(name)

    def make_folders(self, path: str) -> None:
        folder = self._root
        for name in filter(None, path.split("/")):
            if not isinstance(child := folder.children.setdefault(name, Folder()), Folder):
                raise NotAFolder("Not a directory")
            folder = child
