from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from memvault.domain.admission import Reason
from memvault.domain.classifying import Classes, FolderRule
from memvault.domain.contract import Right
from memvault.domain.fields import MASKED, Line, Name, Position, Sha256
from memvault.domain.limits import ReadLimits
from memvault.domain.reading import Format
from memvault.domain.source import SourceKind, SourceState
from memvault.domain.value import Value
from memvault.protocol.base import Operation, Reply, Request, WriteRequest

STAGE_PATH = "/v1/import/stage"
COMMIT_FILES_MAX = 100
ALIASES_MAX = 32


class SecretPreview(Reply):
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
    kind: SourceKind | None = None
    owner: Annotated[Name, MASKED] | None = None
    """Defaults to the caller's name."""
    reason: Annotated[Line, MASKED] | None = None
    let_in: bool = False
    """Import these files although they were forgotten."""
    extract: bool | None = None
    """Whether the provider proposes claims from these files, now and as they change."""


class StagedFile(Value):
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
    source_id: Name
    source_version: Position | None = None
    state: Literal[SourceState.MISSING, SourceState.UNAVAILABLE]
    reason: Line | None = None


class CommitRequest(WriteRequest):
    import_id: Name
    provenance: Provenance = Field(default_factory=Provenance)
    files: tuple[StagedFile, ...] = Field((), max_length=COMMIT_FILES_MAX)
    absent: tuple[AbsentFile, ...] = Field((), max_length=COMMIT_FILES_MAX)


class FileOutcome(StrEnum):
    COMMITTED = "committed"
    UNCHANGED = "unchanged"
    NOT_STAGED = "not_staged"
    OVERTAKEN = "overtaken"
    FORGOTTEN = "forgotten"
    WITHHELD = "withheld"


class CommittedFile(Reply):
    outcome: FileOutcome
    source_id: str | None = None
    passages_added: int = 0
    passages_ended: int = 0


class CommitReply(Reply):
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
    to_provider: bool = False
    outcome: FileOutcome | None = None
    """Where a commit would write nothing."""
    kept_sha256: Sha256 | None = None
    """Of what is kept of a file that holds forgotten words."""
    reasons: tuple[str, ...] = ()
    """Why it is withheld more than its own label and front matter say."""


class DescribeReply(Reply):
    files: tuple[Described, ...]


class ScreenReply(Reply):
    forgotten: tuple[bool, ...]


class StagedKey(Value):
    sha256: Sha256
    format: Format


class DiscardRequest(Request):
    files: tuple[StagedKey, ...] = Field(max_length=COMMIT_FILES_MAX)


class LimitsReply(Reply):
    limits: ReadLimits
    rules: tuple[FolderRule, ...] = ()


COMMIT = Operation(
    "importing", "POST", "/v1/import/commit", Right.MANAGE, CommitRequest, CommitReply, "Commit staged files"
)
DESCRIBE = Operation(
    "foreseeing",
    "POST",
    "/v1/import/describe",
    Right.MANAGE,
    CommitRequest,
    DescribeReply,
    "How staged files would be classified",
)
SCREEN = Operation(
    "foreseeing",
    "POST",
    "/v1/import/screen",
    Right.MANAGE,
    CommitRequest,
    ScreenReply,
    "Which files were forgotten",
)
ESTIMATE = Operation(
    "foreseeing",
    "POST",
    "/v1/import/estimate",
    Right.MANAGE,
    CommitRequest,
    ExtractionEstimate,
    "What a commit would send to the provider",
)
DISCARD = Operation(
    "staging", "POST", "/v1/import/discard", Right.MANAGE, DiscardRequest, Reply, "Drop staged files"
)
LIMITS = Operation(
    "staging", "GET", "/v1/import/limits", Right.MANAGE, Request, LimitsReply, "Limits on imported files"
)
