from typing import Annotated

from pydantic import Field, StringConstraints

from memvault.domain.contract import Right
from memvault.protocol.base import Operation, Reply, Request

HexDigest = Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]
Size = Annotated[int, Field(ge=0, lt=2**63)]


class Checkpoint(Reply):
    """The vault's word on what its ledger held. It has no content, so it can be published."""

    size: Size
    root: HexDigest
    public_key: HexDigest
    signature: str = ""
    """Ed25519, in hex, over `signed_bytes`."""

    def signed_bytes(self) -> bytes:
        return f"memvault checkpoint 1\n{self.size}\n{self.root}\n".encode()


class CheckpointRequest(Request):
    since_size: Size = 0


class CheckpointReply(Reply):
    checkpoint: Checkpoint
    consistency: tuple[HexDigest, ...]
    """The proof that it extends the checkpoint of `since_size` entries."""


CHECKPOINT = Operation(
    "checkpoints",
    "POST",
    "/v1/checkpoint",
    Right.READ,
    CheckpointRequest,
    CheckpointReply,
    "Sign a checkpoint",
)
