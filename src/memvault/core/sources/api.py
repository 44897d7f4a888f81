"""The operations that import, classify, list and read sources."""

from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, ConfigDict, Field, model_validator

from memvault.domain.admission import Reason
from memvault.domain.contract import Right
from memvault.domain.fields import MASKED, Line, Moment, Name, Position, Sha256
from memvault.domain.memory_view import MemoryView
from memvault.domain.operation import (
    DecisionRequest,
    Operation,
    Reply,
    Request,
    WorkspaceRequest,
    WriteRequest,
)
from memvault.domain.policy import Classes, FolderRule
from memvault.domain.reading import Format, Locator, ReadLimits
from memvault.domain.source import Snapshot, Source, SourceKind, SourceState
from memvault.domain.value import Value

STAGE_PATH = "/v1/import/stage"
COMMIT_FILES_MAX = 100
ALIASES_MAX = 32

ORIGINAL_PATH = "/v1/sources/original"


class SecretPreview(Reply):
    """A secret that will be masked."""

    kind: str
    where: str
    masked: str


class Preview(Reply):
    """What committing a staged file would add."""

    sha256: str
    passages: int
    secret_count: int = 0
    secrets: tuple[SecretPreview, ...] = ()
    """The first few."""
    warnings: tuple[str, ...] = ()
    flags: tuple[Reason, ...] = ()
    """What it is likely to concern: medical, legal or financial matters."""


class Provenance(Classes):
    """What the owner says about the files of one import."""

    kind: SourceKind | None = None
    owner: Annotated[Name, MASKED] | None = None
    """Defaults to the caller's name."""
    reason: Annotated[Line, MASKED] | None = None
    let_in: bool = False
    """Import these files although they were forgotten."""
    extract: bool | None = None
    """Whether the provider proposes claims from these files, now and as they change."""


class StagedFile(Value):
    """A staged file, and the source that it is to be a snapshot of."""

    source_id: Name | None = None
    source_version: Position | None = None
    """The source as the plan saw it. If it has changed since, the file is refused."""
    least: Classes = Field(default_factory=Classes)
    origin_id: Sha256 | None = None
    reread: bool = False
    location: Line
    client: Name | None = None
    root: Line | None = None
    label: Line
    aliases: tuple[Annotated[Line, MASKED], ...] = Field((), max_length=ALIASES_MAX)
    """Other paths to the file, now or before. Folder rules hold for these too."""
    format: Format
    sha256: Sha256


class AbsentFile(Value):
    """A known source whose file was not found."""

    source_id: Name
    source_version: Position | None = None
    state: Literal[SourceState.MISSING, SourceState.UNAVAILABLE]
    reason: Line | None = None


class CommitRequest(WriteRequest):
    """One batch of an import: staged files to take in, and known ones that are absent."""

    import_id: Name
    provenance: Provenance = Field(default_factory=Provenance)
    files: tuple[StagedFile, ...] = Field((), max_length=COMMIT_FILES_MAX)
    absent: tuple[AbsentFile, ...] = Field((), max_length=COMMIT_FILES_MAX)


class FileOutcome(StrEnum):
    """What a commit made of one file."""

    COMMITTED = "committed"
    UNCHANGED = "unchanged"
    NOT_STAGED = "not_staged"
    OVERTAKEN = "overtaken"
    FORGOTTEN = "forgotten"
    WITHHELD = "withheld"


class CommittedFile(Reply):
    """What a commit did with one file."""

    outcome: FileOutcome
    source_id: str | None = None
    passages_added: int = 0
    passages_ended: int = 0


class CommitReply(Reply):
    """What a commit did with each file, in the order given."""

    files: tuple[CommittedFile, ...]
    """In the order of the request."""


class ExtractionEstimate(Reply):
    """What the provider would be sent."""

    provider: str | None = None
    passages: int = 0
    calls: int = 0
    tokens: int = 0
    restricted_files: int = 0
    """Those that are kept from it."""


class Described(Classes):
    """How a staged file would be classified."""

    to_provider: bool = False
    outcome: FileOutcome | None = None
    """Where a commit would write nothing."""
    kept_sha256: Sha256 | None = None
    """Of what is kept of a file that holds forgotten words."""
    reasons: tuple[str, ...] = ()
    """Why it is withheld more than its own label and front matter say."""


class DescribeReply(Reply):
    """What committing each file would do."""

    files: tuple[Described, ...]


class ScreenReply(Reply):
    """For each file, whether it was forgotten."""

    forgotten: tuple[bool, ...]


class StagedKey(Value):
    """What a staged file is known by."""

    sha256: Sha256
    format: Format


class DiscardRequest(Request):
    """The staged files that will not be committed."""

    files: tuple[StagedKey, ...] = Field(max_length=COMMIT_FILES_MAX)


class LimitsReply(Reply):
    """The vault's limits and rules, which a client needs for a plan."""

    limits: ReadLimits
    rules: tuple[FolderRule, ...] = ()


COMMIT = Operation(
    "core.sources.importing",
    "POST",
    "/v1/import/commit",
    Right.MANAGE,
    CommitRequest,
    CommitReply,
    "Commit staged files",
    outdates_clients=True,
)
DESCRIBE = Operation(
    "core.sources.preview",
    "POST",
    "/v1/import/describe",
    Right.MANAGE,
    CommitRequest,
    DescribeReply,
    "How staged files would be classified",
)
SCREEN = Operation(
    "core.sources.preview",
    "POST",
    "/v1/import/screen",
    Right.MANAGE,
    CommitRequest,
    ScreenReply,
    "Which files were forgotten",
)
ESTIMATE = Operation(
    "core.sources.preview",
    "POST",
    "/v1/import/estimate",
    Right.MANAGE,
    CommitRequest,
    ExtractionEstimate,
    "What a commit would send to the provider",
)
DISCARD = Operation(
    "core.sources.preview",
    "POST",
    "/v1/import/discard",
    Right.MANAGE,
    DiscardRequest,
    Reply,
    "Drop staged files",
)
LIMITS = Operation(
    "core.sources.preview",
    "GET",
    "/v1/import/limits",
    Right.MANAGE,
    Request,
    LimitsReply,
    "Limits on imported files",
)


class SourceInfo(Source):
    """A source as it stands, with its id."""

    model_config = ConfigDict(extra="ignore")

    id: str
    version: int
    recorded_at: AwareDatetime


class SnapshotInfo(Snapshot):
    """A snapshot, and when it was recorded."""

    model_config = ConfigDict(extra="ignore")

    recorded_at: AwareDatetime


class ListSourcesRequest(WorkspaceRequest):
    """A request for a workspace's sources."""

    after: Position = 0
    """The `next` of the page before."""
    limit: int = Field(1_000, ge=1, le=5_000)


class ListSourcesReply(Reply):
    """A workspace's sources."""

    sources: tuple[SourceInfo, ...]
    next: int | None


class SourceRequest(WorkspaceRequest):
    """A request about one source."""

    source: Line
    """An id, or a label that only one source has."""


class SourceReply(Reply):
    """One source, with its snapshots."""

    source: SourceInfo
    snapshots: tuple[SnapshotInfo, ...]
    """Oldest first."""
    passages: int


class OriginalRequest(SourceRequest):
    """A request for the exact bytes of a snapshot."""

    snapshot: Line | None = None
    """A SHA-256 or the start of one. Defaults to the current snapshot."""


LIST_SOURCES = Operation(
    "core.sources.browsing",
    "GET",
    "/v1/sources",
    Right.MANAGE,
    ListSourcesRequest,
    ListSourcesReply,
    "List sources",
)
SHOW_SOURCE = Operation(
    "core.sources.browsing",
    "POST",
    "/v1/sources/show",
    Right.MANAGE,
    SourceRequest,
    SourceReply,
    "Show a source's lineage",
)


class MemoryKind(StrEnum):
    """The two kinds of memory."""

    CLAIM = "claim"
    PASSAGE = "passage"


class BrowseRequest(WorkspaceRequest):
    """A request for one page of a workspace's memories."""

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
    """One page of a workspace's memories."""

    memories: tuple[MemoryView, ...]
    """The most recently written first."""
    total: int


class SourceStanding(StrEnum):
    """What a list of sources can be narrowed to."""

    PRESENT = "present"
    MISSING = "missing"
    UNAVAILABLE = "unavailable"
    ON_HOLD = "on_hold"
    REVOKED = "revoked"


class FindSourcesRequest(WorkspaceRequest):
    """A request for one page of a workspace's sources."""

    label: Name | None = None
    """A part of one."""
    standing: SourceStanding | None = None
    offset: Position = 0
    limit: int = Field(50, ge=0, le=500)


class FindSourcesReply(Reply):
    """One page of a workspace's sources."""

    sources: tuple[SourceInfo, ...]
    """By label."""
    total: int
    counts: dict[SourceStanding, int]
    """Of the whole workspace."""


class Cited(Value):
    """A quote at its place."""

    locator: Locator
    quote: Line


class ReadSourceRequest(OriginalRequest):
    """A request for a snapshot's text, as a person reads it."""

    cited: tuple[Cited, ...] = Field((), max_length=100)
    """What to mark."""
    offset: Position | None = None
    """In blocks. Left out, the page starts shortly before the first mark."""
    limit: int = Field(200, ge=1, le=1_000)


class MarkedStretch(Reply):
    """A stretch of a block that is marked as a whole, or not at all."""

    text: str
    marked: bool = False


class Block(Reply):
    """A line of a text file, or a passage of any other. Secrets are masked."""

    locator: Locator
    speaker: str | None = None
    pieces: tuple[MarkedStretch, ...]


class SourceText(Reply):
    """A page of a snapshot's text."""

    source: SourceInfo
    snapshot: SnapshotInfo
    blocks: tuple[Block, ...]
    offset: int
    total: int


class PictureRequest(OriginalRequest):
    """A request to draw one page of a PDF."""

    page: int = Field(ge=1, le=1_000_000)
    quotes: tuple[Line, ...] = Field((), max_length=100)


class Picture(Reply):
    """One drawn page of a PDF."""

    png: bytes


class DiffRequest(OriginalRequest):
    """A request to compare two snapshots of a source."""

    earlier: Line
    """The SHA-256 of the snapshot to compare with, or the start of it."""
    offset: Position = 0
    limit: int = Field(400, ge=1, le=5_000)


class Change(StrEnum):
    """What became of a line between two snapshots."""

    SAME = "same"
    ADDED = "added"
    REMOVED = "removed"
    SKIPPED = "skipped"
    """Stands for unchanged lines that are left out."""


class DiffLine(Reply):
    """One line of a comparison."""

    change: Change
    earlier: int | None = None
    later: int | None = None
    text: str = ""


class DiffReply(Reply):
    """Two snapshots, compared line by line."""

    lines: tuple[DiffLine, ...]
    total: int


BROWSE = Operation(
    "core.sources.browsing",
    "POST",
    "/v1/browse",
    Right.MANAGE,
    BrowseRequest,
    BrowseReply,
    "Page through memories",
)
FIND_SOURCES = Operation(
    "core.sources.browsing",
    "POST",
    "/v1/sources/find",
    Right.MANAGE,
    FindSourcesRequest,
    FindSourcesReply,
    "Page through sources by label or standing",
)
READ_SOURCE = Operation(
    "core.sources.browsing",
    "POST",
    "/v1/sources/read",
    Right.MANAGE,
    ReadSourceRequest,
    SourceText,
    "A snapshot's text, with quotes marked",
)
PICTURE = Operation(
    "core.sources.browsing",
    "POST",
    "/v1/sources/draw-page",
    Right.MANAGE,
    PictureRequest,
    Picture,
    "A PDF page, with quotes highlighted",
)
DIFF = Operation(
    "core.sources.browsing",
    "POST",
    "/v1/sources/diff",
    Right.MANAGE,
    DiffRequest,
    DiffReply,
    "Compare two snapshots",
)


class ClassifyRequest(DecisionRequest):
    """The owner's choice of classes for the sources that match a pattern."""

    pattern: Line
    """A source's id, or a folder or shell pattern of labels."""
    classes: Classes

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.classes.given:
            raise ValueError("give a sensitivity, a domain or a reliability")
        return self


class ClassifyReply(Reply):
    """The sources that were classified."""

    sources: tuple[str, ...]


CLASSIFY = Operation(
    "core.sources.classifying",
    "POST",
    "/v1/classify",
    Right.MANAGE,
    ClassifyRequest,
    ClassifyReply,
    "Classify sources in bulk",
    outdates_clients=True,
)
