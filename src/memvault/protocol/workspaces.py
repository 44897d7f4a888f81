from memvault.domain.contract import Contract, Right
from memvault.protocol.base import Operation, Reply, Request, WorkspaceRequest, WriteRequest


class WorkspaceView(Reply):
    name: str
    shared: bool
    memories: int


class WorkspacesReply(Reply):
    """Those that the caller can read."""

    workspaces: tuple[WorkspaceView, ...]


class ShareRequest(WriteRequest):
    shared: bool = True


class CallerReply(Reply):
    name: str
    contract: Contract
    shared_workspaces: tuple[str, ...]
    """Those that the caller can read."""
    has_provider: bool = False
    """Whether the vault has a generative model."""


WHOAMI = Operation(
    "sharing", "GET", "/v1/whoami", Right.READ, Request, CallerReply, "The caller's name and contract"
)
WORKSPACES = Operation(
    "sharing", "GET", "/v1/workspaces", Right.CURATE, Request, WorkspacesReply, "List workspaces"
)
WORKSPACE = Operation(
    "sharing", "GET", "/v1/workspaces/show", Right.READ, WorkspaceRequest, WorkspaceView, "One workspace"
)
SHARE = Operation(
    "sharing",
    "POST",
    "/v1/workspaces/share",
    Right.MANAGE,
    ShareRequest,
    WorkspaceView,
    "Share a workspace with every session",
)
