"""Signing each decision about a claim."""

from memvault.core.memory.writer import MemoryWriter
from memvault.domain.admission import POLICY_VERSION, Decision, Outcome, Signals
from memvault.domain.claim import Attestation, claim_digest, evidence_digest
from memvault.domain.memory import Memory

POLICY = "policy"


def attest_policy(
    writer: MemoryWriter, claim_id: str, claim: Memory, signals: Signals, decision: Decision, *models: str
) -> None:
    _sign(
        writer,
        _unsigned(writer, claim_id, claim, decision.outcome, POLICY).but(
            signals=signals,
            policy=POLICY_VERSION,
            models=(*models, signals.verification.verifier),
            reasons=decision.reasons,
        ),
    )


def attest_owner(
    writer: MemoryWriter, claim_id: str, claim: Memory, owner: str, outcome: Outcome = Outcome.AUTO_ACTIVATE
) -> None:
    _sign(writer, _unsigned(writer, claim_id, claim, outcome, owner))


def attest_again(writer: MemoryWriter, memory_id: str, before: Memory, redated: Memory) -> None:
    """The last decision about `before` holds for the same memory under its true date."""
    old, new = claim_digest(before), claim_digest(redated)
    decisions = [e.record for e in writer.vault.ledger.history(Attestation, memory_id)]
    if new != old and (covering := [each for each in decisions if each.claim_sha256 == old]):
        _sign(writer, covering[-1].but(claim_sha256=new, decided_at=writer.write.now))


def _unsigned(
    writer: MemoryWriter, claim_id: str, claim: Memory, outcome: Outcome, decided_by: str
) -> Attestation:
    return Attestation(
        memory=claim_id,
        claim_sha256=claim_digest(claim),
        evidence_sha256=evidence_digest(claim),
        outcome=outcome,
        decided_by=decided_by,
        decided_at=writer.write.now,
    )


def _sign(writer: MemoryWriter, attestation: Attestation) -> None:
    signature = writer.vault.store.signer.sign(attestation.signed_bytes())
    writer.write.append(attestation.memory, attestation.but(signature=signature), workspace=writer.workspace)
