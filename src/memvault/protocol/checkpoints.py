from typing import Annotated

from pydantic import Field, StringConstraints

from memvault.domain.contract import Right
from memvault.domain.restoration import Restoration
from memvault.domain.statements import ERA_PATTERN, checkpoint_statement
from memvault.protocol.base import Operation, Reply, Request

HexDigest = Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]
EraText = Annotated[str, StringConstraints(pattern=ERA_PATTERN)]
"""When it changes, a client goes through what it keeps."""
Size = Annotated[int, Field(ge=0, lt=2**63)]


class Checkpoint(Reply):
    """The vault's word on what its ledger held. It has no content, so it can be published."""

    size: Size
    root: HexDigest
    public_key: HexDigest
    signature: str = ""
    """Ed25519, in hex, over `signed_bytes`."""

    def signed_bytes(self) -> bytes:
        return checkpoint_statement(self.size, self.root)


class CheckpointRequest(Request):
    since_size: Size = 0


class CheckpointReply(Reply):
    checkpoint: Checkpoint
    consistency: tuple[HexDigest, ...]
    """The proof that it extends the checkpoint of `since_size` entries."""
    restoration: Restoration | None
    """The latest."""
    era: EraText


class Accepted(Reply):
    server: str
    problem: str
    events_to_resend: int


class Acceptance(Reply):
    accepted: tuple[Accepted, ...]


CHECKPOINT = Operation(
    "checkpoints",
    "POST",
    "/v1/checkpoint",
    Right.READ,
    CheckpointRequest,
    CheckpointReply,
    "Sign a checkpoint",
)
