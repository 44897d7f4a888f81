"""A workspace's files for the length of one command.

What is written is held here and saved whole, so that a file that is emptied and then filled line by line gets
one new version. It is saved at the end, and before anything that builds on it: a move, a removal, a search.
"""

import posixpath
import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from memvault.client.shell.wire import ShellLimits, Status, Stopped
from memvault.domain.fields import MIB
from memvault.domain.files import (
    ROOT,
    FileChanged,
    IsAFolder,
    NotAFolder,
    PathExists,
    changeable_path,
    plain_path,
    require_room,
)
from memvault.errors import Forbidden, InvalidInput, MemvaultError, NotFound
from memvault.features.files.api import FileInfo
from memvault.features.files.client import FileMethods


@dataclass
class FileNode:
    """What a command knows of a file without reading it."""

    size_bytes: int = 0
    modified: float = field(default_factory=time.time)
    executable: bool = False
    read_only: bool = False
    sha256: str | None = None
    """Of the version in the vault, if there is one."""

    @classmethod
    def of(cls, info: FileInfo) -> "FileNode":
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
class FolderNode:
    """What a command knows of a folder."""

    children: dict[str, "FileNode | FolderNode"] = field(default_factory=dict)
    modified: float = field(default_factory=time.time)

    @property
    def status(self) -> Status:
        return stat.S_IFDIR | 0o755, 0, self.modified

    @property
    def versions(self) -> set[str]:
        """Of all the files under it."""
        return {version for child in self.children.values() for version in child.versions}


class NodeTree:
    """The names and sizes of a workspace's files, as one command sees them.

    Paths are plain. Errors are worded as the commands that print them would word them.
    """

    def __init__(self, entries: Iterable[FileInfo]) -> None:
        self._root = FolderNode()
        for info in entries:
            self.make_folders(posixpath.dirname(info.path))
            self.put(info.path, FolderNode() if info.is_folder else FileNode.of(info))

    def find(self, path: str) -> FileNode | FolderNode | None:
        """None if it is not there, though its folder is."""
        folder, name = posixpath.split(path)
        return self.folder(folder).children.get(name) if name else self._root

    def at(self, path: str) -> FileNode | FolderNode:
        if found := self.find(path):
            return found
        raise NotFound("No such file or directory")

    def file(self, path: str) -> FileNode:
        if isinstance(found := self.at(path), FileNode):
            return found
        raise IsAFolder("Is a directory")

    def folder(self, path: str) -> FolderNode:
        found = self._root
        for name in filter(None, path.split("/")):
            if name not in found.children:
                raise NotFound("No such file or directory")
            if not isinstance(child := found.children[name], FolderNode):
                raise NotAFolder("Not a directory")
            found = child
        return found

    def put(self, path: str, node: FileNode | FolderNode) -> None:
        folder, name = posixpath.split(path)
        self.folder(folder).children[name] = node

    def take(self, path: str) -> FileNode | FolderNode:
        folder, name = posixpath.split(path)
        return self.folder(folder).children.pop(name)

    def make_folders(self, path: str) -> None:
        folder = self._root
        for name in filter(None, path.split("/")):
            if not isinstance(child := folder.children.setdefault(name, FolderNode()), FolderNode):
                raise NotAFolder("Not a directory")
            folder = child


class CommandFiles:
    """The file operations that one command can ask for."""

    def __init__(self, vault: FileMethods, limits: ShellLimits, *, read_only: bool, as_agent: bool) -> None:
        self._vault, self._read_only, self._as_agent = vault, read_only, as_agent
        self._limits, self._saved_bytes = limits, 0
        self._unsaved: dict[str, bytearray] = {}
        self.tree = NodeTree(vault.list_files(recursive=True).entries)
        self.changes: list[str] = []
        """What has reached the vault, in words."""
        self.notices: list[str] = []
        self.memories_read: dict[str, str] = {}
        """Their texts, by id."""

    @property
    def unsaved_paths(self) -> list[str]:
        return list(self._unsaved)

    def stat(self, given: str) -> Status:
        return self.tree.at(_plain(given)).status

    def entries(self, given: str) -> dict[str, Status]:
        return {name: node.status for name, node in self.tree.folder(_plain(given)).children.items()}

    def read(self, given: str) -> bytes:
        self.tree.file(path := _plain(given))
        if path in self._unsaved:
            return bytes(self._unsaved[path])
        read = self._vault.read_file(path, with_memories=True)
        self.memories_read |= read.memories
        return read.content

    def write(self, given: str, content: bytes) -> None:
        path = self._changeable(given)
        file = self.tree.file(path) if self.tree.find(path) else FileNode()
        self._require_room(path, len(content))
        self._unsaved[path] = bytearray(content)
        file.size_bytes, file.modified = len(content), time.time()
        self.tree.put(path, file)

    def append(self, given: str, content: bytes) -> None:
        path = self._changeable(given)
        if path not in self._unsaved:
            self.write(path, (self.read(path) if self.tree.find(path) else b"") + content)
            return
        file = self.tree.file(path)
        self._require_room(path, file.size_bytes + len(content))
        self._unsaved[path] += content
        file.size_bytes += len(content)

    def set_mode(self, given: str, mode: int) -> None:
        """Of a mode, a workspace keeps only whether a file is executable."""
        node, executable = self.tree.at(path := self._changeable(given)), bool(mode & 0o100)
        if isinstance(node, FileNode) and node.executable != executable:
            self.append(path, b"")
            node.executable = executable

    def make_folder(self, given: str, recursive: bool) -> None:
        with suppress(NotFound):
            found = self.tree.at(_plain(given))
            if recursive and isinstance(found, FolderNode):
                return
            raise PathExists("File exists")
        path = self._changeable(given)
        if not recursive:
            self.tree.folder(posixpath.dirname(path))
        self._require_change()
        self._vault.make_folder(path, exist_ok=True)
        self.tree.make_folders(path)
        self.changes.append(f"made {path}")

    def remove(self, given: str, recursive: bool) -> None:
        path = self._changeable(given)
        if self._is_new(path):
            del self._unsaved[path]
        else:
            self.save()
            self._require_change()
            self._vault.remove_file(path, recursive=recursive, replaces=list(self.tree.at(path).versions))
            self.changes.append(f"removed {path}")
        self.tree.take(path)

    def move(self, given: str, given_to: str) -> None:
        path, to = self._changeable(given), self._changeable(given_to)
        is_new = self._is_new(path)
        if self.tree.find(to) is self.tree.at(path):
            return
        if is_new:  # As `sed -i` saves: the vault need never hear of the temporary file.
            self._move_new(path, to)
            return
        self.save()
        self._require_change()
        self._vault.move_file(path, to)
        self.tree.put(to, self.tree.take(path))
        self.changes.append(f"moved {path} to {to}")

    def save(self) -> None:
        """A refusal stops the command, which has gone on in the belief that the file was written."""
        refusals = []
        for path in self.unsaved_paths:
            try:
                self._save(path)
            except (Forbidden, InvalidInput) as error:
                refusals.append(str(error))
            except MemvaultError as error:  # The vault is out of reach, so the others would only wait too.
                refusals.append(f"{error} The write of {path} may have arrived.")
                break
        if refusals:
            raise Stopped(" ".join(dict.fromkeys(refusals)), exit_code=1)

    def _save(self, path: str) -> None:
        file = self.tree.file(path)
        written = self._vault.write_file(
            path,
            bytes(self._unsaved[path]),
            replaces=[file.sha256] if file.sha256 else [],
            executable=file.executable,
            as_agent=self._as_agent,
        )
        self.changes.append(f"wrote {written.file.path}")
        self.notices += (f"{written.file.path}: {notice}" for notice in written.notices)
        if written.is_conflict:
            raise FileChanged(f"{path} was changed meanwhile, so this version is in {written.file.path}.")
        file.sha256 = written.file.sha256
        self._saved_bytes += len(self._unsaved.pop(path))

    def _move_new(self, path: str, to: str) -> None:
        file = self.tree.file(path)
        file.sha256 = self.tree.file(to).sha256 if self.tree.find(to) else None
        self.tree.put(to, self.tree.take(path))
        self._unsaved[to] = self._unsaved.pop(path)

    def _is_new(self, path: str) -> bool:
        """A file that the vault has not heard of."""
        return isinstance(node := self.tree.at(path), FileNode) and node.sha256 is None

    def _changeable(self, given: str) -> str:
        if self._read_only:
            raise Forbidden("Permission denied: this shell is read-only.")
        if (path := _plain(given)) == ROOT:
            raise Forbidden("The root folder cannot be changed.")
        return changeable_path(path)

    def _require_room(self, path: str, size_bytes: int) -> None:
        require_room(size_bytes)
        if path not in self._unsaved:
            self._require_change()
        others_bytes = sum(len(content) for each, content in self._unsaved.items() if each != path)
        if self._saved_bytes + others_bytes + size_bytes > self._limits.written_mib * MIB:
            raise Stopped(f"it wrote more than {self._limits.written_mib} MiB")

    def _require_change(self) -> None:
        if len(self.changes) + len(self._unsaved) >= self._limits.changes:
            raise Stopped(f"it made more than {self._limits.changes:,} changes")


def _plain(given: str) -> str:
    """As on any filesystem, `..` of the root is the root."""
    return plain_path(posixpath.normpath(given))
