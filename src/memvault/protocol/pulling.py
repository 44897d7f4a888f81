"""A client's pull of a backup: begin, fetch what it lacks, finish."""

from pydantic import Field, NonNegativeInt

from memvault.domain.contract import Right
from memvault.domain.fields import Line, Name, Position, Sha256
from memvault.protocol.base import Operation, Reply, Request

OBJECTS_MAX = 500


class CopyRequest(Request):
    client: Name
    path: Line
    """On the client."""


class BeginPullRequest(CopyRequest):
    holds: dict[Position, Sha256] = Field(default_factory=dict, max_length=1_000)
    """Where each backup in the copy ends: the chain's hash, by position."""


class Offer(Reply):
    manifest: bytes
    keyring: bytes
    """Sealed under the recovery key."""
    keyring_sha256: Sha256
    standing: bytes | None = None
    """What outlives a restore besides purges, sealed likewise."""
    standing_sha256: Sha256 | None = None
    purged: tuple[str, ...]
    """Snapshots whose files the copy may drop."""
    notices: tuple[str, ...] = ()


class ObjectsRequest(Request):
    names: tuple[Sha256, ...] = Field(min_length=1, max_length=OBJECTS_MAX)
    offset: NonNegativeInt = 0
    """Into the first."""


class Objects(Reply):
    contents: tuple[bytes, ...]
    """Of as many as fit in one reply, in order."""
    last_is_cut: bool


class FinishPullRequest(CopyRequest):
    position: Position
    chain_hash: Sha256


class Finished(Reply):
    purges_since: int
    """Those that came during the pull. The copy learns of them at the next."""


BEGIN_PULL = Operation(
    "backup_pulls",
    "POST",
    "/v1/backups/pull",
    Right.MANAGE,
    BeginPullRequest,
    Offer,
    "Make a backup for a client to copy",
)
PULL_OBJECTS = Operation(
    "backup_pulls",
    "POST",
    "/v1/backups/pull/objects",
    Right.MANAGE,
    ObjectsRequest,
    Objects,
    "That backup's sealed files",
)
FINISH_PULL = Operation(
    "backup_pulls",
    "POST",
    "/v1/backups/pull/finish",
    Right.MANAGE,
    FinishPullRequest,
    Finished,
    "Say that the copy is whole and verified",
)
