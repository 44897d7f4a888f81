"""From a proposal to a claim: it waits as a candidate, a verifier scores it, and the policy decides."""

from collections.abc import Callable, Sequence

from memvault.app.claims.attesting import attest_policy
from memvault.app.claims.book import ClaimBook, claim_book
from memvault.app.provider import is_restricted, verifier_for
from memvault.app.settings import AdmissionMode
from memvault.app.vault import OpenVault
from memvault.domain.admission import Outcome, Reason, Signals, Verification, decide
from memvault.domain.case import Case
from memvault.domain.claim import CORE_TYPES, Candidate, CandidateState, Claim
from memvault.domain.entry import Entry
from memvault.domain.ids import IdKind, new_id
from memvault.domain.job import Job, JobKind
from memvault.domain.names import plain_value
from memvault.store.ledger import Write


def propose(book: ClaimBook, candidates: Sequence[Candidate]) -> list[str]:
    """The id of each candidate, or of what already says the same on the same evidence."""
    ids, local = [], []
    for candidate in candidates:
        slot = book.slot_of("", candidate.claim)
        if repeated := _repeated(book, slot, candidate.claim):
            ids.append(repeated)
            continue
        entry = book.write.append(new_id(IdKind.MEMORY), candidate, workspace=book.workspace, parent=slot)
        book.link(entry.subject, candidate.claim)
        ids.append(entry.subject)
        if book.vault.provider and verifier_for(book.vault, candidate.claim).needs_provider(
            case_of(candidate)
        ):
            book.vault.store.jobs.schedule(
                JobKind.VERIFY_BY_PROVIDER, book.workspace, [entry.position], book.priority
            )
        else:
            local.append(entry.position)
    if local:
        book.vault.store.jobs.schedule(JobKind.VERIFY, book.workspace, local, book.priority)
    return ids


def verify(vault: OpenVault, job: Job) -> Callable[[Write], None]:
    waiting = [entry for position in job.positions if (entry := _still_pending(vault, position))]
    scores = [verifier_for(vault, entry.record.claim).verify(case_of(entry.record)) for entry in waiting]

    def commit(write: Write) -> None:
        with claim_book(vault, write, job.workspace, job.priority) as book:
            for entry, verification in zip(waiting, scores, strict=True):
                if _still_pending(vault, entry.position):  # Its evidence may have gone meanwhile.
                    _judge(book, entry, verification)

    return commit


def admit(book: ClaimBook, entry: Entry[Candidate], claim: Claim) -> Claim:
    book.write.revise(entry, entry.record.but(state=CandidateState.ADMITTED))
    if entry.record.temporary and claim.stated_end is None:
        claim = claim.but(expires_at=book.write.now + book.vault.settings.temporary_for)
    book.put(entry.subject, claim.but(learned_at=book.write.now))
    if claim.expires_at:
        book.vault.store.jobs.schedule(
            JobKind.REVALIDATE, book.workspace, [entry.position], book.priority, claim.expires_at
        )
    return claim


def case_of(candidate: Candidate) -> Case:
    claim = candidate.claim
    quote = candidate.grounds if claim.derivation else claim.evidence[0].excerpt or claim.text
    return Case(
        claim.text,
        claim.subject,
        claim.key,
        claim.value,
        quote,
        candidate.grounds,
        candidate.grounds_context,
        claim.speaker,
    )


def _judge(book: ClaimBook, entry: Entry[Candidate], verification: Verification) -> None:
    candidate, claim = entry.record, entry.record.claim.but(learned_at=book.write.now)
    signals = Signals(
        verification=verification,
        restricted=is_restricted(book.vault, claim),
        conflict=any(dispute.is_challenger for dispute in book.arranged_with(entry.subject, claim).disputes),
        self_attested=candidate.self_attested,
        new_type=claim.type not in CORE_TYPES,
        temporary=candidate.temporary,
        manual=book.vault.settings.admission is AdmissionMode.MANUAL,
    )
    decision = decide(signals)
    attest_policy(book, entry.subject, claim, signals, decision, candidate.proposer)
    judged = candidate.but(verification=verification, reasons=decision.reasons)
    if decision.outcome is Outcome.DISCARD:
        book.write.revise(entry, judged.but(state=CandidateState.DISCARDED))
    elif decision.outcome is Outcome.QUARANTINE and decision.reasons != (Reason.CONFLICT,):
        book.write.revise(entry, judged.but(state=CandidateState.QUARANTINED))
    else:
        # The timeline holds a conflicting claim back: it is shown beside its rival, never recalled alone.
        admit(book, entry.holding(judged), claim)


def _still_pending(vault: OpenVault, position: int) -> Entry[Candidate] | None:
    proposed = vault.ledger.at(Candidate, position)
    entry = proposed and vault.ledger.latest(Candidate, proposed.subject)
    return entry if entry and entry.record.state is CandidateState.PENDING_VERIFICATION else None


def _repeated(book: ClaimBook, slot: str, claim: Claim) -> str | None:
    waiting = {
        e.subject: e.record.claim for e in book.vault.ledger.children(Candidate, slot) if e.record.is_open
    }
    for known_id, known in (waiting | book.in_slot(slot)).items():
        same_passage = [e.passage for e in known.evidence] == [e.passage for e in claim.evidence]
        same_grounds = same_passage and (claim.evidence[0].passage or known.text == claim.text)
        if (
            same_grounds
            and plain_value(known.value) == plain_value(claim.value)
            and not known.has_ended(book.write.now)
        ):
            return known_id
    return None
