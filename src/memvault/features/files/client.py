"""The library's methods for a workspace's own files."""

from collections.abc import Sequence

from memvault.client.connection import Connection
from memvault.client.methods import Method
from memvault.domain.files import require_room
from memvault.features.files import api


def _as_bytes(_: Connection, content: bytes | str) -> bytes:
    encoded = content.encode(errors="replace") if isinstance(content, str) else content
    require_room(len(encoded))
    return encoded


class FileMethods(Connection):
    """The part of `Vault` that keeps files. `domain.files.errno_of` gives the errno for any error here."""

    list_files = Method(api.LIST_FILES, "path")
    stat_file = Method(api.STAT_FILE, "path")
    read_file = Method(api.READ_FILE, "path", "But for the owner, what recall would withhold is masked.")
    write_file = Method(api.WRITE_FILE, "path content", "Returns once it is recallable.", content=_as_bytes)
    move_file = Method(api.MOVE_FILE, "path to", "A file that is replaced keeps its history.")
    remove_file = Method(api.REMOVE_FILE, "path", "Its memories are suspended, and its history stays.")
    make_folder = Method(api.MAKE_FOLDER, "path", "Those above it are made too.")
    search_files = Method(api.SEARCH_FILES, "query path", "Each match has a path, a line and its text.")

    def memory_paths(self) -> tuple[str, ...]:
        """Which files become memory."""
        return self.call(api.MEMORY_PATHS).paths

    def set_memory_paths(self, paths: Sequence[str]) -> tuple[str, ...]:
        """Choose them, for present files too: `"/notes/"` is a folder, and `"/journal.md"` one file."""
        return self.call(api.SET_MEMORY_PATHS, paths=paths).paths
