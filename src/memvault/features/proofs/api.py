"""The requests, replies and operations of checkpoints and proofs."""

from typing import Any, Literal

from pydantic import AwareDatetime

from memvault.core.recall.api import AskRequest, RecallState, Sentence
from memvault.domain.contract import Right
from memvault.domain.fields import EpochText, Sha256, Size
from memvault.domain.memory_view import Citation
from memvault.domain.operation import Operation, Reply, Request
from memvault.domain.recovery import Restoration
from memvault.domain.statements import canonical_json, checkpoint_statement


class DisclosedEntry(Reply):
    """A ledger row as it is stored, the key that opens it, and its way up to the checkpoint's root."""

    position: Size
    recorded_at: Size
    kind: str
    subject: str
    workspace: str | None
    parent: str | None
    replaces: Size | None
    write_key: bytes | None
    previous_hash: Sha256
    sealed: bytes
    key: Sha256
    inclusion: tuple[Sha256, ...] = ()


class Checkpoint(Reply):
    """The vault's word on what its ledger held. It has no content, so it can be published."""

    size: Size
    root: Sha256
    public_key: Sha256
    signature: str = ""
    """Ed25519, in hex, over `signed_bytes`."""

    def signed_bytes(self) -> bytes:
        return checkpoint_statement(self.size, self.root)


class CheckpointRequest(Request):
    """The size of the checkpoint that the caller already has."""

    since_size: Size = 0


class CheckpointReply(Reply):
    """A new checkpoint, and what a client needs to judge it."""

    checkpoint: Checkpoint
    consistency: tuple[Sha256, ...]
    """The proof that it extends the checkpoint of `since_size` entries."""
    restoration: Restoration | None
    """The latest."""
    era: EpochText


class Accepted(Reply):
    """A server whose history the owner has accepted as it is now."""

    server: str
    problem: str
    events_to_resend: int


class Acceptance(Reply):
    """The servers that were accepted."""

    accepted: tuple[Accepted, ...]


CHECKPOINT = Operation(
    "features.proofs.checkpoints",
    "POST",
    "/v1/checkpoint",
    Right.READ,
    CheckpointRequest,
    CheckpointReply,
    "Sign a checkpoint",
)


class ProveRequest(AskRequest):
    """A question, to be answered with a proof."""

    snapshots: bool = True
    """Whether the cited files go into the bundle, whole."""


class ProvenMemory(Reply):
    """A cited memory, with its ledger entry and those that admitted it."""

    id: str
    text: str
    citations: tuple[Citation, ...]
    entry: DisclosedEntry
    attestations: tuple[DisclosedEntry, ...]


class ProvenSnapshot(Reply):
    """A cited snapshot, with its ledger entry and, if it may go, its bytes."""

    source_id: str
    sha256: Sha256
    entry: DisclosedEntry | None
    """Absent once it is purged or expired."""
    content: bytes | None = None
    text: str | None = None
    """What the vault's reader made of `content`."""
    left_out: str | None = None
    """Why there is no `content`."""


class Proof(Reply):
    """A bundle that proves one answer to someone who has only the vault's public key."""

    format: Literal["memvault proof 1"]
    question: str
    as_of: AwareDatetime
    known_at: AwareDatetime
    state: RecallState
    sentences: tuple[Sentence, ...]
    memories: tuple[ProvenMemory, ...]
    snapshots: tuple[ProvenSnapshot, ...]
    checkpoint: Checkpoint
    signature: str = ""
    """Ed25519, in hex, over `signed_bytes` of this document."""


class CheckedProof(Reply):
    """What a bundle was found to prove."""

    question: str
    known_at: AwareDatetime
    state: RecallState
    sentences: tuple[Sentence, ...]
    public_key: Sha256
    quotes_in_ledger: int
    quotes_in_snapshots: int
    attestations: int
    notices: tuple[str, ...]
    """What the bundle does not show."""


def signed_bytes(document: dict[str, Any]) -> bytes:
    """Of the JSON itself, so that a field which a later version adds leaves old bundles valid."""
    return canonical_json({name: value for name, value in document.items() if name != "signature"})


PROVE = Operation(
    "features.proofs.proving",
    "POST",
    "/v1/prove",
    Right.MANAGE,
    ProveRequest,
    Proof,
    "Answer, with an offline proof",
)
