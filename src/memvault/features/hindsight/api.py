"""The owner's operations on the copy in Hindsight."""

from enum import StrEnum

from pydantic import Field

from memvault.core.vault.api import ProjectionStatus
from memvault.domain.contract import Right
from memvault.domain.operation import Operation, Reply, Request


class HindsightStatus(ProjectionStatus):
    """What Hindsight held and lacked at the last contact."""

    held: int = 0
    pending: int = 0
    """Memories of which it kept nothing. They are sent again, ever more rarely."""
    is_under_way: bool = False
    """Another step would get further."""


class SyncStart(StrEnum):
    """How much a sync takes for known."""

    FROM_THE_LAST_STEP = "last_step"
    FROM_A_LISTING = "listing"
    """Compare every document first."""
    FROM_NOTHING = "nothing"
    """Delete the vault's banks first."""


class HindsightSyncRequest(Request):
    """The order to bring Hindsight in line with the ledger."""

    start: SyncStart = SyncStart.FROM_THE_LAST_STEP


class HindsightPlanRequest(Request):
    """A question of what a sync would send."""

    limit: int = Field(20, ge=0, le=10_000)
    """The most documents to show for each workspace."""


class OutgoingDocument(Reply):
    """A memory as Hindsight is sent it."""

    document_id: str
    content: str
    timestamp: str
    tags: tuple[str, ...]
    metadata: dict[str, str]


class BankPlan(Reply):
    """What a sync would do to one workspace's bank."""

    workspace: str
    bank: str
    to_send: int
    to_remove: int
    pending: int
    documents: tuple[OutgoingDocument, ...]


class HindsightPlan(Reply):
    """What a sync would do."""

    banks: tuple[BankPlan, ...]


_SYNCING = "features.hindsight.syncing"
HINDSIGHT_STATUS = Operation(
    _SYNCING, "GET", "/v1/hindsight", Right.MANAGE, Request, HindsightStatus, "What Hindsight holds and lacks"
)
HINDSIGHT_PLAN = Operation(
    _SYNCING,
    "GET",
    "/v1/hindsight/plan",
    Right.MANAGE,
    HindsightPlanRequest,
    HindsightPlan,
    "What a sync would send to Hindsight",
)
HINDSIGHT_SYNC = Operation(
    _SYNCING,
    "POST",
    "/v1/hindsight/sync",
    Right.MANAGE,
    HindsightSyncRequest,
    HindsightStatus,
    "Take one step of the sync",
)
