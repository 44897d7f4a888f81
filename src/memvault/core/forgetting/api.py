"""The operations that purge, revoke, hold and expire."""

from typing import Literal

from memvault.domain.contract import Right
from memvault.domain.fields import Line, Name
from memvault.domain.forgetting import Certificate
from memvault.domain.operation import (
    DecisionRequest,
    Operation,
    Reply,
    Request,
    WorkspaceRequest,
    WriteRequest,
)


class PurgePlanRequest(WorkspaceRequest):
    """A question of what forgetting a target would take."""

    target: Line
    """A source's id or label, or a memory's id."""


class Copy(Reply):
    """Something else that holds the selected words."""

    kind: Literal["passage", "claim", "event", "file"]
    source: str
    text: str
    """Its start. Of a tool call, the command. Of a file, the words, where no passage has them."""


class PurgePlan(Reply):
    """What a purge would remove."""

    id: str
    name: str
    """A source's label, or a memory's text."""
    sources: int
    memories: int
    snapshots: int
    events: int
    episodes: int = 0
    reissued: int
    """Derived claims that rest on other things too. They lose these quotes, and go to review."""
    same_bytes: tuple[str, ...]
    """Other sources with the same bytes. They stay."""
    on_hold: tuple[str, ...]
    copies: tuple[Copy, ...] = ()
    """They lose the words too."""
    remaining: tuple[str, ...] = ()
    """Other sources that have some of the words, and keep them."""
    digest: str = ""
    """It changes with what would be removed."""


class PurgeRequest(WriteRequest):
    """The order to forget a target, which names it twice."""

    target: Line
    confirm: Line
    """The target again."""
    plan: Name | None = None
    """The `digest` of the plan that was shown. A purge that would now remove anything else is refused."""


class CertificateRequest(WorkspaceRequest):
    """A request for a purge's certificate, after one more try at what is outstanding."""

    purge: Name


class RevokeRequest(DecisionRequest):
    """The order to take a source or a memory out of use, or to reinstate it."""

    target: Line
    revoked: bool = True


class HoldRequest(DecisionRequest):
    """The order to keep a source from being purged, or to release it."""

    source: Line
    held: bool = True


class Standing(Reply):
    """Whether a source or a memory is revoked, or on hold."""

    id: str
    revoked: bool
    on_hold: bool
    copies: tuple[Copy, ...] = ()
    """They were revoked or reinstated with it."""


class ExpireRequest(Request):
    """The order to purge what the retention policy no longer keeps."""

    dry_run: bool = False


class Expired(Reply):
    """What expiry took from one workspace."""

    workspace: str
    snapshots: int
    events: int
    rejected: int
    certificate: Certificate | None = None


class ExpireReply(Reply):
    """What has expired, or would."""

    dry_run: bool
    workspaces: tuple[Expired, ...]


EXPIRE = Operation(
    "core.forgetting.retention",
    "POST",
    "/v1/expire",
    Right.MANAGE,
    ExpireRequest,
    ExpireReply,
    "Apply retention now, in every workspace",
    outdates_clients=True,
)
PLAN_PURGE = Operation(
    "core.forgetting.purging",
    "POST",
    "/v1/forget/plan",
    Right.MANAGE,
    PurgePlanRequest,
    PurgePlan,
    "What a purge would remove",
    outdates_clients=True,
)
PURGE = Operation(
    "core.forgetting.purging",
    "POST",
    "/v1/forget",
    Right.MANAGE,
    PurgeRequest,
    Certificate,
    "Purge a source or a memory",
    outdates_clients=True,
)
CERTIFY = Operation(
    "core.forgetting.erasing",
    "POST",
    "/v1/certificate",
    Right.MANAGE,
    CertificateRequest,
    Certificate,
    "Try a purge's outstanding copies again",
    outdates_clients=True,
)
REVOKE = Operation(
    "core.forgetting.revoking",
    "POST",
    "/v1/revoke",
    Right.MANAGE,
    RevokeRequest,
    Standing,
    "Take out of recall, and keep as proof",
    outdates_clients=True,
)
HOLD = Operation(
    "core.forgetting.revoking",
    "POST",
    "/v1/hold",
    Right.MANAGE,
    HoldRequest,
    Standing,
    "Put a source on legal hold",
    outdates_clients=True,
)
