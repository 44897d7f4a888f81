from pydantic import AwareDatetime, ConfigDict, Field

from memvault.domain.contract import Right
from memvault.domain.fields import Line, Position
from memvault.domain.source import Snapshot, Source
from memvault.protocol.base import Operation, Reply, WorkspaceRequest

ORIGINAL_PATH = "/v1/sources/original"


class SourceInfo(Source):
    model_config = ConfigDict(extra="ignore")

    id: str
    version: int
    recorded_at: AwareDatetime


class SnapshotInfo(Snapshot):
    model_config = ConfigDict(extra="ignore")

    recorded_at: AwareDatetime


class ListSourcesRequest(WorkspaceRequest):
    after: Position = 0
    """The `next` of the page before."""
    limit: int = Field(1_000, ge=1, le=5_000)


class ListSourcesReply(Reply):
    sources: tuple[SourceInfo, ...]
    next: int | None


class SourceRequest(WorkspaceRequest):
    source: Line
    """An id, or a label that only one source has."""


class SourceReply(Reply):
    source: SourceInfo
    snapshots: tuple[SnapshotInfo, ...]
    """Oldest first."""
    passages: int


class OriginalRequest(SourceRequest):
    snapshot: Line | None = None
    """A SHA-256 or the start of one. Defaults to the current snapshot."""


LIST_SOURCES = Operation(
    "sources", "GET", "/v1/sources", Right.MANAGE, ListSourcesRequest, ListSourcesReply, "List sources"
)
SHOW_SOURCE = Operation(
    "sources", "POST", "/v1/sources/show", Right.MANAGE, SourceRequest, SourceReply, "Show a source's lineage"
)
