"""Looking through a workspace a page at a time: its memories, its sources, and their text."""

from enum import StrEnum

from pydantic import Field

from memvault.domain.contract import Right
from memvault.domain.fields import Line, Moment, Name, Position
from memvault.domain.reading import Locator
from memvault.domain.value import Value
from memvault.protocol.base import Operation, Reply, WorkspaceRequest
from memvault.protocol.memories import MemoryView
from memvault.protocol.sources import OriginalRequest, SnapshotInfo, SourceInfo


class MemoryKind(StrEnum):
    CLAIM = "claim"
    PASSAGE = "passage"


class BrowseRequest(WorkspaceRequest):
    words: Name | None = None
    """Only memories that hold every one of these."""
    kind: MemoryKind | None = None
    type: Name | None = None
    source_id: Name | None = None
    ended: bool = False
    """Instead of what recall serves, what it does not: superseded, retracted, revoked or suspended."""
    as_of: Moment | None = None
    known_at: Moment | None = None
    offset: Position = 0
    limit: int = Field(25, ge=1, le=200)


class BrowseReply(Reply):
    memories: tuple[MemoryView, ...]
    """The most recently written first."""
    total: int


class SourceStanding(StrEnum):
    PRESENT = "present"
    MISSING = "missing"
    UNAVAILABLE = "unavailable"
    ON_HOLD = "on_hold"
    REVOKED = "revoked"


class FindSourcesRequest(WorkspaceRequest):
    label: Name | None = None
    """A part of one."""
    standing: SourceStanding | None = None
    offset: Position = 0
    limit: int = Field(50, ge=0, le=500)


class FindSourcesReply(Reply):
    sources: tuple[SourceInfo, ...]
    """By label."""
    total: int
    counts: dict[SourceStanding, int]
    """Of the whole workspace."""


class Cited(Value):
    locator: Locator
    quote: Line


class ReadSourceRequest(OriginalRequest):
    cited: tuple[Cited, ...] = Field((), max_length=100)
    """What to mark."""
    offset: Position | None = None
    """In blocks. Left out, the page starts shortly before the first mark."""
    limit: int = Field(200, ge=1, le=1_000)


class Piece(Reply):
    text: str
    marked: bool = False


class Block(Reply):
    """A line of a text file, or a passage of any other. Secrets are masked."""

    locator: Locator
    speaker: str | None = None
    pieces: tuple[Piece, ...]


class SourceText(Reply):
    source: SourceInfo
    snapshot: SnapshotInfo
    blocks: tuple[Block, ...]
    offset: int
    total: int


class PictureRequest(OriginalRequest):
    page: int = Field(ge=1, le=1_000_000)
    quotes: tuple[Line, ...] = Field((), max_length=100)


class Picture(Reply):
    png: bytes


class DiffRequest(OriginalRequest):
    earlier: Line
    """The SHA-256 of the snapshot to compare with, or the start of it."""
    offset: Position = 0
    limit: int = Field(400, ge=1, le=5_000)


class Change(StrEnum):
    SAME = "same"
    ADDED = "added"
    REMOVED = "removed"
    SKIPPED = "skipped"
    """Stands for unchanged lines that are left out."""


class DiffLine(Reply):
    change: Change
    earlier: int | None = None
    later: int | None = None
    text: str = ""


class DiffReply(Reply):
    lines: tuple[DiffLine, ...]
    total: int


BROWSE = Operation(
    "browsing", "POST", "/v1/browse", Right.MANAGE, BrowseRequest, BrowseReply, "Page through memories"
)
FIND_SOURCES = Operation(
    "browsing",
    "POST",
    "/v1/sources/find",
    Right.MANAGE,
    FindSourcesRequest,
    FindSourcesReply,
    "Page through sources by label or standing",
)
READ_SOURCE = Operation(
    "source_text",
    "POST",
    "/v1/sources/read",
    Right.MANAGE,
    ReadSourceRequest,
    SourceText,
    "A snapshot's text, with quotes marked",
)
PICTURE = Operation(
    "source_text",
    "POST",
    "/v1/sources/draw-page",
    Right.MANAGE,
    PictureRequest,
    Picture,
    "A PDF page, with quotes highlighted",
)
DIFF = Operation(
    "source_text", "POST", "/v1/sources/diff", Right.MANAGE, DiffRequest, DiffReply, "Compare two snapshots"
)
