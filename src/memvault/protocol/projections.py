from enum import StrEnum

from memvault.domain.contract import Right
from memvault.domain.fields import Name
from memvault.protocol.base import Operation, Reply, Request


class ProjectionState(StrEnum):
    CURRENT = "current"
    BEHIND = "behind"
    DOWN = "down"
    OFF = "off"


class ProjectionStatus(Reply):
    name: str
    state: ProjectionState
    behind: int = 0
    """In ledger entries."""
    detail: str = ""


class ProjectionsReply(Reply):
    projections: tuple[ProjectionStatus, ...]


class ResyncRequest(Request):
    name: Name


PROJECTIONS = Operation(
    "projections", "GET", "/v1/projections", Right.MANAGE, Request, ProjectionsReply, "How far each one lags"
)
RESYNC = Operation(
    "projections",
    "POST",
    "/v1/projections/resync",
    Right.MANAGE,
    ResyncRequest,
    ProjectionStatus,
    "Bring a projection in line with the ledger",
)
