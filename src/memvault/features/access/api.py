"""The requests, replies and operations of tokens, browser sessions, workspaces and actions."""

from pydantic import AwareDatetime, Field

from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.contract import ActionState, Contract, Right, TokenRole
from memvault.domain.fields import Name, NoteText, Sha256
from memvault.domain.freshness import Use
from memvault.domain.operation import (
    Operation,
    Reply,
    Request,
    WorkspaceRequest,
    WriteRequest,
)

SIGN_IN_PATH = "/sign-in"


class CreateTokenRequest(Request):
    """A new token, and the contract that it is to have."""

    name: Name
    owner: bool = False
    """Every right, in every workspace."""
    agent: bool = False
    """For hooks and MCP: it captures, proposes and recalls in every project, and reads shared workspaces."""
    worker: bool = False
    """It leases jobs, and reaches nothing else."""
    workspaces: tuple[Name, ...] = Field((), max_length=1_000)
    """Defaults to `default`, or for an agent to every project."""
    role: TokenRole = TokenRole.READER
    """The shipped contract to start from. What follows replaces parts of it."""
    max_sensitivity: Sensitivity | None = None
    domains: tuple[Domain, ...] = Field((), max_length=len(Domain))
    uses: tuple[Use, ...] = Field((), max_length=len(Use))
    write: bool = False
    """It may also propose claims, which go through admission."""
    curate: bool = False


class TokenInfo(Reply):
    """A token, without its secret."""

    id: str
    name: str
    contract: Contract
    revoked: bool
    recorded_at: AwareDatetime


class NewToken(TokenInfo):
    """A token that was just made, with its secret."""

    token: str
    """Shown this once. The vault keeps only a hash."""


class TokensReply(Reply):
    """Every token, revoked ones too."""

    tokens: tuple[TokenInfo, ...]


class RevokeTokenRequest(Request):
    """A token to refuse from now on."""

    name: Name
    """A token's name or id."""


CREATE_TOKEN = Operation(
    "features.access.tokens",
    "POST",
    "/v1/tokens/create",
    Right.MANAGE,
    CreateTokenRequest,
    NewToken,
    "Create a token",
)
LIST_TOKENS = Operation(
    "features.access.tokens", "GET", "/v1/tokens", Right.MANAGE, Request, TokensReply, "List tokens"
)
REVOKE_TOKEN = Operation(
    "features.access.tokens",
    "POST",
    "/v1/tokens/revoke",
    Right.MANAGE,
    RevokeTokenRequest,
    TokenInfo,
    "Revoke a token",
)


class SignInRequest(Request):
    """A new browser session for the caller's token."""

    once: bool = False
    """For a link: it lasts minutes, and ends at its first use."""


class BrowserSession(Reply):
    """A short-lived stand-in for an owner's token."""

    secret: str
    """Sent as a bearer token."""
    expires_at: AwareDatetime


class SignOutRequest(Request):
    """A browser session to end."""

    secret: Name


SIGN_IN = Operation(
    "features.access.tokens",
    "POST",
    "/v1/passes/create",
    Right.MANAGE,
    SignInRequest,
    BrowserSession,
    "Sign a browser in",
)
SIGN_OUT = Operation(
    "features.access.tokens",
    "POST",
    "/v1/passes/end",
    Right.MANAGE,
    SignOutRequest,
    Reply,
    "Sign a browser out",
)


class WorkspaceView(Reply):
    """A workspace, with the number of memories that the caller may read."""

    name: str
    shared: bool
    memories: int


class WorkspacesReply(Reply):
    """The workspaces that the caller can read."""

    workspaces: tuple[WorkspaceView, ...]


class ShareRequest(WriteRequest):
    """Whether every session may recall from a workspace."""

    shared: bool = True


class CallerReply(Reply):
    """The caller, and what it may do."""

    name: str
    contract: Contract
    shared_workspaces: tuple[str, ...]
    """Those that the caller can read."""
    has_provider: bool = False
    """Whether the vault has a generative model."""


WHOAMI = Operation(
    "features.access.sharing",
    "GET",
    "/v1/whoami",
    Right.READ,
    Request,
    CallerReply,
    "The caller's name and contract",
)
WORKSPACES = Operation(
    "features.access.sharing",
    "GET",
    "/v1/workspaces",
    Right.CURATE,
    Request,
    WorkspacesReply,
    "List workspaces",
)
WORKSPACE = Operation(
    "features.access.sharing",
    "GET",
    "/v1/workspaces/show",
    Right.READ,
    WorkspaceRequest,
    WorkspaceView,
    "One workspace",
)
SHARE = Operation(
    "features.access.sharing",
    "POST",
    "/v1/workspaces/share",
    Right.MANAGE,
    ShareRequest,
    WorkspaceView,
    "Share a workspace with every session",
    outdates_clients=True,
)


class ReadersRequest(WorkspaceRequest):
    """The memory whose readers are wanted."""

    id: Name


class Reader(Reply):
    """A caller that was served a memory, how often and when."""

    name: str
    times: int
    first: AwareDatetime
    last: AwareDatetime


class ReadersReply(Reply):
    """Everyone who was served a memory."""

    readers: tuple[Reader, ...]


class RequestActionRequest(WriteRequest):
    """An agent's request for leave to act outside."""

    use: Use | None = None
    """Defaults to the contract's first external use."""
    content: NoteText
    """Exactly what would be sent or done, with its recipient."""
    memories: tuple[Name, ...] = Field((), max_length=100)
    """What it rests on."""


class ActionView(Reply):
    """An action, and what the owner has made of it."""

    id: str
    use: Use
    content: str
    sha256: str
    memories: tuple[str, ...]
    requested_by: str
    state: ActionState


class ActionsReply(Reply):
    """The caller's actions, or all for the owner."""

    actions: tuple[ActionView, ...]
    waiting_elsewhere: tuple[str, ...] = ()
    """For the owner: the other workspaces in which an action waits."""


class DecideActionRequest(WriteRequest):
    """The owner's yes or no to an action."""

    id: Name
    sha256: Sha256 | None = None
    """Of the content that the owner read. Without it, the action is declined."""


class RedeemActionRequest(WorkspaceRequest):
    """A confirmed action that is about to be taken."""

    id: Name
    content: NoteText


READERS = Operation(
    "features.access.sharing",
    "POST",
    "/v1/readers",
    Right.MANAGE,
    ReadersRequest,
    ReadersReply,
    "Who was served a memory",
)
REQUEST_ACTION = Operation(
    "features.access.actions",
    "POST",
    "/v1/actions/request",
    Right.WRITE,
    RequestActionRequest,
    ActionView,
    "Ask to act outside",
)
LIST_ACTIONS = Operation(
    "features.access.actions",
    "GET",
    "/v1/actions",
    Right.WRITE,
    WorkspaceRequest,
    ActionsReply,
    "The caller's actions, or all for the owner",
)
DECIDE_ACTION = Operation(
    "features.access.actions",
    "POST",
    "/v1/actions/decide",
    Right.MANAGE,
    DecideActionRequest,
    ActionView,
    "Confirm or decline an action",
)
REDEEM_ACTION = Operation(
    "features.access.actions",
    "POST",
    "/v1/actions/redeem",
    Right.WRITE,
    RedeemActionRequest,
    ActionView,
    "Use a confirmation, once",
)
