"""A workspace's files. `domain.files.errno_of` gives the errno for each error of these operations."""

from enum import StrEnum
from typing import Annotated

from pydantic import AwareDatetime, Field, StringConstraints

from memvault.domain.contract import Right
from memvault.domain.fields import MIB, RESULTS_MAX, Moment, Position, QueryText, Sha256
from memvault.domain.files import FILE_BYTES_MAX, ROOT
from memvault.domain.operation import Operation, Reply, WorkspaceRequest, WriteRequest
from memvault.domain.reading import Locator

WRITE_REQUEST_BYTES_MAX = FILE_BYTES_MAX * 4 // 3 + MIB
"""The content is in Base64."""
VERSIONS_SEEN_MAX = 100

PathText = Annotated[str, StringConstraints(max_length=16_000)]
VersionsSeen = Annotated[tuple[Sha256, ...], Field(max_length=VERSIONS_SEEN_MAX)]


class FileKind(StrEnum):
    """Whether it is a file or a folder."""

    FILE = "file"
    FOLDER = "folder"


class FileInfo(Reply):
    """What is known of a file or a folder without reading it."""

    path: str
    kind: FileKind
    size_bytes: int = 0
    """Of the stored bytes, which a masked reading differs from."""
    modified_at: AwareDatetime | None = None
    sha256: str | None = None
    source_id: str | None = None
    executable: bool = False
    read_only: bool = False
    is_memory: bool = False

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def is_folder(self) -> bool:
        return self.kind is FileKind.FOLDER


class PathRequest(WorkspaceRequest):
    """A request about one path among a workspace's files."""

    path: PathText = ROOT


class ListFilesRequest(PathRequest):
    """A request for what a folder holds."""

    recursive: bool = False
    unless_position: Position | None = None
    """The `position` of an earlier listing. If nothing has changed since, there are no entries."""


class FileListing(Reply):
    """What is in a folder."""

    entries: tuple[FileInfo, ...]
    """In order of path, without the folder itself."""
    position: int
    """Of the workspace's last ledger entry."""
    last_purge: int = 0
    """The position of its last purge."""


class ReadFileRequest(PathRequest):
    """A request for a file's content."""

    with_memories: bool = False


class FileContent(Reply):
    """A file, as the caller may read it."""

    file: FileInfo
    content: bytes
    is_masked: bool = False
    """Secrets, or passages that the caller may not read, were replaced."""
    memories: dict[str, str] = Field(default_factory=dict)
    """If asked for: the text of each memory in it, by its id."""


class ChangeRequest(WriteRequest):
    """A change at one path."""

    path: PathText


class WriteFileRequest(ChangeRequest):
    """A new version of a file."""

    content: bytes
    replaces: VersionsSeen | None = None
    """The SHA-256 of each version that the writer knows; none for a new file. Any other version is kept,
    and the content goes beside it. Left out, the content replaces whatever is there."""
    seen_position: Position | None = None
    """For a write that was put off: the `position` of the listing that it was made on."""
    modified_at: Moment | None = None
    executable: bool | None = None
    let_in: bool = False
    """The owner writes these bytes although they were forgotten."""
    as_agent: bool = False
    """An agent that holds the owner's token does not speak for the owner."""


class WrittenFile(Reply):
    """What a write left."""

    file: FileInfo
    is_conflict: bool = False
    """The file had changed, so `file` is a copy beside it."""
    notices: tuple[str, ...] = ()


class MoveFileRequest(ChangeRequest):
    """The move of a file or a folder."""

    to: PathText
    """The new path itself, not a folder to move into."""
    replace: bool = True
    """Whether a file or an empty folder at `to` gives way."""


class RemoveFileRequest(ChangeRequest):
    """The removal of a file or a folder."""

    recursive: bool = False
    """Without it, a folder must be empty."""
    replaces: tuple[Sha256, ...] | None = None
    """If given, nothing is removed unless each file is in one of these versions."""


class MakeFolderRequest(ChangeRequest):
    """The making of a folder."""

    exist_ok: bool = False


class SearchFilesRequest(PathRequest):
    """A search by meaning under some paths."""

    query: QueryText
    limit: int = Field(10, ge=1, le=RESULTS_MAX)


class FileMatch(Reply):
    """A line that a search found."""

    path: str
    line: int
    """From 1. In a PDF file, the page."""
    text: str
    """The line of the passage that is nearest to the query."""
    passage: str
    locator: Locator
    memory_id: str
    score: float

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.text}"


class Matches(Reply):
    """What a search found."""

    matches: tuple[FileMatch, ...]
    """Best first."""
    notices: tuple[str, ...] = ()


class SetMemoryPathsRequest(WriteRequest):
    """The choice of which files become memory."""

    paths: tuple[PathText, ...] = Field(max_length=200)
    """One that ends in a slash is a folder, and any other is one file. With none, files are only stored."""


class MemoryPathsReply(Reply):
    """The paths whose files become memory."""

    paths: tuple[str, ...]


_READING, _WRITING = "features.files.reading", "features.files.writing"
LIST_FILES = Operation(
    _READING, "POST", "/v1/files/list", Right.READ, ListFilesRequest, FileListing, "List a folder"
)
STAT_FILE = Operation(
    _READING, "POST", "/v1/files/stat", Right.READ, PathRequest, FileInfo, "Describe a file or folder"
)
READ_FILE = Operation(
    _READING, "POST", "/v1/files/read", Right.READ, ReadFileRequest, FileContent, "Read a file"
)
SEARCH_FILES = Operation(
    _READING, "POST", "/v1/files/search", Right.READ, SearchFilesRequest, Matches, "Search by meaning"
)
WRITE_FILE = Operation(
    _WRITING, "POST", "/v1/files/write", Right.WRITE, WriteFileRequest, WrittenFile, "Write a file"
)
MOVE_FILE = Operation(
    _WRITING, "POST", "/v1/files/move", Right.WRITE, MoveFileRequest, Reply, "Move a file or folder"
)
REMOVE_FILE = Operation(
    _WRITING, "POST", "/v1/files/remove", Right.WRITE, RemoveFileRequest, Reply, "Remove a file or folder"
)
MAKE_FOLDER = Operation(
    _WRITING, "POST", "/v1/files/make-folder", Right.WRITE, MakeFolderRequest, Reply, "Make a folder"
)
MEMORY_PATHS = Operation(
    _READING,
    "GET",
    "/v1/files/memory-paths",
    Right.MANAGE,
    WorkspaceRequest,
    MemoryPathsReply,
    "Which files become memory",
)
SET_MEMORY_PATHS = Operation(
    _WRITING,
    "POST",
    "/v1/files/memory-paths/set",
    Right.MANAGE,
    SetMemoryPathsRequest,
    MemoryPathsReply,
    "Choose which files become memory",
)
