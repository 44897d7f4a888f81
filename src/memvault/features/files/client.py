from collections.abc import Sequence
from typing import TYPE_CHECKING

from memvault.client.connection import Connection, Time
from memvault.domain.contract import Right
from memvault.domain.fields import checked_input
from memvault.domain.files import ROOT, require_room
from memvault.features.access.api import WHOAMI
from memvault.features.files import api as files
from memvault.features.files.api import FileContent, FileInfo, FileListing, Matches, WrittenFile

if TYPE_CHECKING:
    from memvault.client.shell.shell import Shell


class Files(Connection):
    """The workspace's own files. `memvault.domain.files.errno_of` gives the errno for any error here."""

    def list_files(self, path: str = ROOT, *, recursive: bool = False) -> FileListing:
        """The files and folders in a folder."""
        return self._call(files.LIST_FILES, path=path, recursive=recursive)

    def stat_file(self, path: str) -> FileInfo:
        """Describe a file or a folder."""
        return self._call(files.STAT_FILE, path=path)

    def read_file(self, path: str, *, with_memories: bool = False) -> FileContent:
        """The owner gets the exact bytes. For any other token, what recall would withhold is masked."""
        return self._call(files.READ_FILE, path=path, with_memories=with_memories)

    def write_file(
        self,
        path: str,
        content: bytes | str,
        *,
        replaces: Sequence[str] | None = None,
        modified_at: Time | None = None,
        executable: bool | None = None,
        let_in: bool = False,
        as_agent: bool = False,
    ) -> WrittenFile:
        """Make a file, with the folders above it, or give it a new version. Returns once it is recallable.

        With `replaces`, the SHA-256s of the versions that the writer knows, any other version is kept,
        and the content goes beside it.
        """
        encoded = content.encode(errors="replace") if isinstance(content, str) else content
        require_room(len(encoded))
        return self._call(
            files.WRITE_FILE,
            path=path,
            content=encoded,
            replaces=replaces,
            modified_at=modified_at,
            executable=executable,
            let_in=let_in,
            as_agent=as_agent,
        )

    def move_file(self, path: str, to: str, *, replace: bool = True) -> None:
        """Rename a file or a folder. A file that is replaced gets a new version, and keeps its history."""
        self._call(files.MOVE_FILE, path=path, to=to, replace=replace)

    def remove_file(
        self, path: str, *, recursive: bool = False, replaces: Sequence[str] | None = None
    ) -> None:
        """Remove a file or a folder. Its memories are suspended, and its history stays: `forget` purges.

        With `replaces`, the SHA-256s of the versions that the caller knows, any other version stops it.
        """
        self._call(files.REMOVE_FILE, path=path, recursive=recursive, replaces=replaces)

    def make_folder(self, path: str, *, exist_ok: bool = False) -> None:
        """Make a folder, with those above it."""
        self._call(files.MAKE_FOLDER, path=path, exist_ok=exist_ok)

    def search_files(self, query: str, path: str = ROOT, *, limit: int = 10) -> Matches:
        """Search a file or a folder by meaning. Each match has a path, a line and its text."""
        return self._call(files.SEARCH_FILES, query=query, path=path, limit=limit)

    def memory_paths(self) -> tuple[str, ...]:
        """Which files become memory."""
        return self._call(files.MEMORY_PATHS).paths

    def set_memory_paths(self, paths: Sequence[str]) -> tuple[str, ...]:
        """Choose them, for present files too: `"/notes/"` is a folder, and `"/journal.md"` one file."""
        return self._call(files.SET_MEMORY_PATHS, paths=paths).paths


class Shells(Files):
    def shell(self, *, read_only: bool = False, as_agent: bool = True, **limits: float) -> "Shell":
        """A virtual bash over the workspace's files. A token that may not write gets a read-only one.

        What it writes is an agent's word, even under the owner's token, unless `as_agent` is false.
        The `limits` are `seconds`, `memory_mib`, `commands`, `changes`, `written_mib` and `output_chars`.
        """
        from memvault.client.shell.shell import Shell
        from memvault.client.shell.wire import ShellLimits

        with checked_input():
            checked = ShellLimits.model_validate(limits)
        may_write = Right.WRITE in self._call(WHOAMI).contract.rights
        return Shell(self, checked, read_only=read_only or not may_write, as_agent=as_agent)
