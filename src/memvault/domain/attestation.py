"""The signed record of one decision to admit a claim, or not to."""

import hashlib

from pydantic import AwareDatetime

from memvault.domain.admission import Outcome, Reason, Signals
from memvault.domain.canonical import canonical_json
from memvault.domain.claim import Claim
from memvault.domain.entry import Record
from memvault.domain.memory import Memory


class Attestation(Record):
    entry_kind = "attestation"

    memory: str
    claim_sha256: str
    evidence_sha256: str
    signals: Signals | None = None
    """Absent where the owner decided."""
    policy: str | None = None
    models: tuple[str, ...] = ()
    outcome: Outcome
    reasons: tuple[Reason, ...] = ()
    decided_by: str
    decided_at: AwareDatetime
    signature: str = ""
    """Ed25519, in hex, over `signed_bytes`."""

    def signed_bytes(self) -> bytes:
        # Without defaults, a field that a later version adds leaves old signatures valid.
        return canonical_json(self.model_dump(mode="json", exclude={"signature"}, exclude_defaults=True))


def claim_digest(memory: Memory) -> str:
    about = [memory.subject, memory.key, memory.value] if isinstance(memory, Claim) else [memory.speaker]
    return _digest([*about, memory.text, memory.valid_from.isoformat()])


def evidence_digest(claim: Memory) -> str:
    return _digest([[e.source, e.snapshot, e.locator.model_dump(), claim.quotes(e)] for e in claim.evidence])


def _digest(document: object) -> str:
    return hashlib.sha256(canonical_json(document)).hexdigest()
