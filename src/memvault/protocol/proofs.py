"""A bundle that proves one answer to someone who has only the vault's public key."""

from typing import Any, Literal

from pydantic import AwareDatetime

from memvault.domain.canonical import canonical_json
from memvault.domain.contract import Right
from memvault.protocol.answers import AskRequest, Sentence
from memvault.protocol.base import Operation, Reply
from memvault.protocol.checkpoints import Checkpoint, HexDigest, Size
from memvault.protocol.memories import Citation
from memvault.protocol.recall import RecallState


class ProveRequest(AskRequest):
    snapshots: bool = True
    """Whether the cited files go into the bundle, whole."""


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
    previous_hash: HexDigest
    sealed: bytes
    key: HexDigest
    inclusion: tuple[HexDigest, ...] = ()


class ProvenMemory(Reply):
    id: str
    text: str
    citations: tuple[Citation, ...]
    entry: DisclosedEntry
    attestations: tuple[DisclosedEntry, ...]


class ProvenSnapshot(Reply):
    source_id: str
    sha256: HexDigest
    entry: DisclosedEntry | None
    """Absent once it is purged or expired."""
    content: bytes | None = None
    text: str | None = None
    """What the vault's reader made of `content`."""
    left_out: str | None = None
    """Why there is no `content`."""


class Proof(Reply):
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
    question: str
    known_at: AwareDatetime
    state: RecallState
    sentences: tuple[Sentence, ...]
    public_key: HexDigest
    quotes_in_ledger: int
    quotes_in_snapshots: int
    attestations: int
    notices: tuple[str, ...]
    """What the bundle does not show."""


def signed_bytes(document: dict[str, Any]) -> bytes:
    """Of the JSON itself, so that a field which a later version adds leaves old bundles valid."""
    return canonical_json({name: value for name, value in document.items() if name != "signature"})


PROVE = Operation(
    "proving", "POST", "/v1/prove", Right.MANAGE, ProveRequest, Proof, "Answer, with an offline proof"
)
