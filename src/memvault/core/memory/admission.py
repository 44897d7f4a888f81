"""From a proposal to a memory: it waits as a candidate, a verifier scores it, and the policy decides.

The policy is `decide`, a pure function of what is known about the candidate. Each decision, the policy's or
the owner's, is signed as an attestation.
"""

from collections.abc import Sequence
from dataclasses import replace

from memvault.core.memory.catalogue import record_type
from memvault.core.memory.dialogue.archive import SPEAKERS
from memvault.core.memory.dialogue.hearing import heard_in
from memvault.core.memory.revocations import still_revoked
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.vault.provider import is_restricted, question_about
from memvault.core.vault.settings import AdmissionMode
from memvault.core.vault.tasks import Verified, VerifyQuestion, VerifyTask
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.work import Commit, Work, nothing
from memvault.domain.admission import SUPPORTED_MIN, UNCERTAIN_MIN, Outcome, Reason, Signals, Verification
from memvault.domain.case import Case
from memvault.domain.claim import (
    MEMORY_KINDS,
    Attestation,
    Candidate,
    CandidateState,
    Claim,
    HeldPassage,
    claim_digest,
    evidence_digest,
)
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry, IdKind, new_id
from memvault.domain.job import Job, JobKind
from memvault.domain.memory import Memory
from memvault.domain.names import TypeStage, plain_value
from memvault.domain.session import EventKind, Session
from memvault.domain.value import Value
from memvault.models.risks import risks_in
from memvault.models.verifier import RULES_VERSION
from memvault.store.ledger import Write

POLICY_VERSION = "1"
"""Attestations name it. Raise it whenever `decide` could answer differently."""

POLICY = "policy"


class Decision(Value):
    """What becomes of a candidate, and why."""

    outcome: Outcome
    reasons: tuple[Reason, ...]


def decide(signals: Signals) -> Decision:
    obstacles = _obstacles(signals)
    if Reason.UNSUPPORTED in obstacles and not signals.manual:
        return Decision(outcome=Outcome.DISCARD, reasons=(Reason.UNSUPPORTED,))
    if obstacles:
        return Decision(outcome=Outcome.QUARANTINE, reasons=obstacles)
    if signals.temporary:
        return Decision(outcome=Outcome.ACTIVATE_TTL, reasons=(Reason.SUPPORTED, Reason.TEMPORARY))
    return Decision(outcome=Outcome.AUTO_ACTIVATE, reasons=(Reason.SUPPORTED,))


def _obstacles(signals: Signals) -> tuple[Reason, ...]:
    verification = signals.verification
    unsupported = bool(verification.mismatches) or verification.support < UNCERTAIN_MIN
    applies = {
        Reason.UNSUPPORTED: unsupported,
        Reason.UNCERTAIN: not unsupported and verification.support < SUPPORTED_MIN,
        Reason.RESTRICTED: signals.restricted,
        Reason.CONFLICT: signals.conflict,
        Reason.SELF_ATTESTED: signals.self_attested,
        Reason.NEW_TYPE: signals.new_type,
        Reason.MANUAL: signals.manual,
        **dict.fromkeys(verification.risks, True),
    }
    return tuple(reason for reason in Reason if applies.get(reason))


def submit(writer: MemoryWriter, caller: Caller, candidate: Candidate) -> str:
    """The owner's claim is admitted at once, and anyone else's is proposed."""
    if caller.contract.is_owner:
        return admit_owners_word(writer, caller, candidate.claim)
    return propose(writer, [candidate])[0]


def admit_owners_word(writer: MemoryWriter, owner: Caller, claim: Claim) -> str:
    claim_id = new_id(IdKind.MEMORY)
    writer.put(claim_id, claim.but(by_owner=True))
    attest_owner(writer, claim_id, claim, owner.name)
    return claim_id


def propose(writer: MemoryWriter, candidates: Sequence[Candidate]) -> list[str]:
    """The id of each candidate, or of what already says the same on the same evidence."""
    ids, local = [], []
    for candidate in candidates:
        entry = _enter(writer, candidate)
        ids.append(entry if isinstance(entry, str) else entry.subject)
        if isinstance(entry, str):
            continue
        if writer.vault.provider and _question(writer.vault, candidate).ask_provider:
            writer.vault.store.jobs.schedule(
                JobKind.VERIFY_BY_PROVIDER, writer.workspace, [entry.position], writer.priority
            )
        else:
            local.append(entry.position)
    if local:
        writer.vault.store.jobs.schedule(JobKind.VERIFY, writer.workspace, local, writer.priority)
    return ids


def admit_verbatim(writer: MemoryWriter, candidates: Sequence[Candidate]) -> list[str]:
    """As `propose`, for claims that are their own quote, which leaves a verifier nothing to judge."""
    return [
        propose_verified(writer, each, verbatim_signals(writer, each.claim).verification)
        for each in candidates
    ]


def propose_verified(writer: MemoryWriter, candidate: Candidate, verification: Verification) -> str:
    """As `propose`, where the verifier has already spoken."""
    entry = _enter(writer, candidate)
    if isinstance(entry, str):
        return entry
    _judge(writer, entry, verification)
    return entry.subject


def admit_passage(writer: MemoryWriter, source_id: str, passage: Memory) -> Entry[Memory]:
    """Words kept as they were said, unless the policy holds them for review."""
    if passage.speaker == SPEAKERS[EventKind.REPLY]:
        passage = still_revoked(writer, passage)
    memory_id, signals = new_id(IdKind.MEMORY), verbatim_signals(writer, passage)
    decision = decide(signals)
    attest_policy(writer, memory_id, passage, signals, decision)
    if decision.outcome is Outcome.AUTO_ACTIVATE:
        return writer.put_passage(memory_id, source_id, passage)
    held = HeldPassage(passage=passage, reasons=decision.reasons)
    return writer.write.append(memory_id, held, workspace=writer.workspace, parent=source_id).holding(passage)


def verbatim_signals(writer: MemoryWriter, memory: Memory) -> Signals:
    return Signals(
        verification=Verification(
            support=1, verifier=f"verbatim+{RULES_VERSION}", risks=tuple(sorted(risks_in(memory.text)))
        ),
        restricted=is_restricted(writer.vault, memory),
        manual=writer.vault.settings.admission is AdmissionMode.MANUAL,
    )


def _enter(writer: MemoryWriter, candidate: Candidate) -> Entry[Candidate] | str:
    slot = writer.slot_of("", candidate.claim)
    if repeated := _repeated(writer, slot, candidate):
        return repeated
    entry = writer.write.append(new_id(IdKind.MEMORY), candidate, workspace=writer.workspace, parent=slot)
    writer.link(entry.subject, candidate.claim)
    return entry


def _repeated(writer: MemoryWriter, slot: str, candidate: Candidate) -> str | None:
    """Words that survive an edit around them are not said again, whatever has become of their claim since."""
    claim, earlier = candidate.claim, list(writer.vault.ledger.children(Candidate, slot))
    if claim.evidence[0].passage is None:  # Matching anyone else's claim here would confirm a guess at it.
        own = (e for e in earlier if e.record.is_open and e.record.proposer == candidate.proposer)
        same = (e for e in own if (e.record.claim.text, e.record.claim.value) == (claim.text, claim.value))
        return next((entry.subject for entry in same), None)
    decided = {
        e.subject: e.record.claim
        for e in earlier
        if e.record.is_open or e.record.state is CandidateState.REJECTED
    }
    for known_id, known in (decided | writer.in_slot(slot)).items():
        if _grounds(known) == _grounds(claim) and known.evidence_ended_at is None:
            return known_id
    return None


def _grounds(claim: Claim) -> tuple[str | None, ...]:
    evidence = claim.evidence[0]
    return plain_value(claim.value), evidence.source, evidence.locator.message, evidence.excerpt


def verify(vault: OpenVault, job: Job) -> Work[Verified] | Commit:
    """The verify job."""
    waiting = [entry for position in job.positions if (entry := _still_pending(vault, position))]
    if not waiting:
        return nothing

    def commit(write: Write, verified: Verified) -> None:
        with memory_writer(vault, write, job.workspace, job.priority) as writer:
            for entry, verification in zip(waiting, verified.verifications, strict=True):
                if _still_pending(vault, entry.position):  # Its evidence may have gone meanwhile.
                    _judge(writer, entry, verification)

    return Work(VerifyTask(questions=tuple(_question(vault, each.record) for each in waiting)), commit)


def _still_pending(vault: OpenVault, position: int) -> Entry[Candidate] | None:
    proposed = vault.ledger.at(Candidate, position)
    entry = proposed and vault.ledger.latest(Candidate, proposed.subject)
    return entry if entry and entry.record.state is CandidateState.PENDING_VERIFICATION else None


def _question(vault: OpenVault, candidate: Candidate) -> VerifyQuestion:
    claim = candidate.claim
    session = vault.ledger.latest(Session, claim.evidence[0].source) if candidate.from_dialogue else None
    heard = heard_in(vault, session, claim.text, claim.learned_at) if session else None
    case = heard.case(claim.text, claim.subject, claim.key, claim.value) if heard else case_of(vault, claim)
    if candidate.self_attested:  # The owner judges it, and its subject need not be in its words.
        case = replace(case, context=(claim.subject,))
    return question_about(vault, claim, case)


def case_of(vault: OpenVault, claim: Claim) -> Case:
    """What it rests on is read now, not kept with it, so that purging that leaves no copy."""
    about, evidence = (claim.text, claim.subject, claim.key, claim.value), claim.evidence[0]
    if claim.derivation:
        inputs = (vault.ledger.latest_any(MEMORY_KINDS, each.memory) for each in claim.derivation.inputs)
        grounds = "\n".join(entry.record.text for entry in inputs if entry)
        return Case(*about, grounds, grounds)
    if sum(each.passage is not None for each in claim.evidence) > 1:
        grounds = "\n".join(each.excerpt or "" for each in claim.evidence)
        return Case(*about, grounds, grounds, speaker=claim.speaker)
    quote = evidence.excerpt or claim.text
    passage = vault.ledger.latest(Memory, evidence.passage) if evidence.passage else None
    session = vault.ledger.latest(Session, evidence.source)
    project = session.record.project if session else None  # What a session is about without naming it.
    return Case(
        *about,
        quote,
        passage.record.text if passage else quote,
        (project,) if project else passage.record.context if passage else (),
        claim.speaker,
    )


def _judge(writer: MemoryWriter, entry: Entry[Candidate], verification: Verification) -> None:
    candidate, claim = entry.record, entry.record.claim.but(learned_at=writer.write.now)
    signals = Signals(
        verification=verification,
        restricted=is_restricted(writer.vault, claim),
        conflict=any(
            dispute.is_challenger for dispute in writer.arranged_with(entry.subject, claim).disputes
        ),
        self_attested=candidate.self_attested,
        new_type=writer.vocabulary.stage_of(claim.type) in (TypeStage.CANDIDATE, TypeStage.DEPRECATED),
        temporary=candidate.temporary,
        manual=writer.vault.settings.admission is AdmissionMode.MANUAL,
    )
    decision = decide(signals)
    attest_policy(writer, entry.subject, claim, signals, decision, candidate.proposer)
    judged = candidate.but(verification=verification, reasons=decision.reasons)
    if decision.outcome is Outcome.DISCARD:
        writer.write.revise(entry, judged.but(state=CandidateState.DISCARDED))
    elif decision.outcome is Outcome.QUARANTINE and decision.reasons != (Reason.CONFLICT,):
        writer.write.revise(entry, judged.but(state=CandidateState.QUARANTINED))
    else:
        # The timeline holds a conflicting claim back: it is shown beside its rival, never recalled alone.
        admit(writer, entry.holding(judged), claim)


def admit(writer: MemoryWriter, entry: Entry[Candidate], claim: Claim) -> Claim:
    writer.write.revise(entry, entry.record.but(state=CandidateState.ADMITTED))
    if writer.vocabulary.stage_of(claim.type) is TypeStage.CANDIDATE:  # So the owner has approved it.
        record_type(writer.vault, writer.write, writer.workspace, claim.type, TypeStage.EXPERIMENTAL)
    if entry.record.temporary and claim.stated_end is None:
        claim = claim.but(expires_at=writer.write.now + writer.vault.settings.temporary_for)
    writer.put(entry.subject, claim.but(learned_at=writer.write.now))
    if claim.expires_at:
        writer.vault.store.jobs.schedule(
            JobKind.REVALIDATE, writer.workspace, [entry.position], writer.priority, claim.expires_at
        )
    return claim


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
