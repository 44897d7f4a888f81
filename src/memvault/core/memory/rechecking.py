"""Claims whose evidence changed, or whose time is up, are looked at again without the owner."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from memvault.core.memory.admission import attest_policy, decide
from memvault.core.memory.drafts import evidence_from
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.vault.provider import question_about
from memvault.core.vault.tasks import Verified, VerifyTask
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.work import Commit, Work, nothing
from memvault.domain.admission import Outcome, Reason, Signals, Verification
from memvault.domain.case import Case
from memvault.domain.claim import Candidate, Claim
from memvault.domain.entry import Entry
from memvault.domain.freshness import Event, Freshness, after
from memvault.domain.job import Job, JobKind
from memvault.domain.memory import Evidence, Memory
from memvault.domain.source import Source
from memvault.models.risks import risks_in
from memvault.store.ledger import Write
from memvault.text.prose import sentences, words

PASSAGES_TRIED = 2
SHARED_WORDS_MIN = 0.3


def recheck(vault: OpenVault, job: Job) -> Work[Verified] | Commit:
    """The recheck job: whether a claim's source, as it is now, still says it."""
    (position,) = job.positions
    marked = vault.ledger.at(Claim, position)
    entry = marked and vault.ledger.latest(Claim, marked.subject)
    if entry is None or Freshness.CHANGED not in entry.record.conditions:
        return nothing
    claim = entry.record
    source = vault.ledger.latest(Source, claim.evidence[0].source)
    successors = list(_successors(vault, claim))

    def commit(write: Write, verifications: Sequence[Verification] = ()) -> None:
        now = vault.ledger.latest(Claim, entry.subject)
        if now is None or Freshness.CHANGED not in now.record.conditions:
            return
        if vault.ledger.latest(Source, claim.evidence[0].source) != source:  # Edited again meanwhile.
            vault.store.jobs.schedule(job.kind, job.workspace, job.positions, job.priority)
            return
        verdicts = [
            (evidence, Signals(verification=verification))
            for (evidence, _), verification in zip(successors, verifications, strict=True)
        ]
        with memory_writer(vault, write, job.workspace, job.priority) as writer:
            _conclude(writer, now, max(verdicts, key=lambda verdict: _merit(verdict[1]), default=None))

    if not successors:
        return commit
    task = VerifyTask(questions=tuple(question_about(vault, claim, case) for _, case in successors))
    return Work(task, lambda write, verified: commit(write, verified.verifications))


def _successors(vault: OpenVault, claim: Claim) -> Iterator[tuple[Evidence, Case]]:
    """The places in the source, as it is now, most likely to say what the old quote said."""
    old = claim.evidence[0]
    source = vault.ledger.latest(Source, old.source)
    if source is None:
        return
    quote = old.excerpt or claim.text
    standing = (
        e
        for e in vault.ledger.children(Memory, old.source)
        if e.record.in_source and not e.record.withdrawal and e.record.valid_to is None
    )
    scored = ((_best_quote(quote, entry.record.text), entry) for entry in standing)
    best = sorted(scored, key=lambda pair: (-pair[0][0], pair[1].subject != old.passage))[:PASSAGES_TRIED]
    for (overlap, new_quote), entry in best:
        if overlap >= SHARED_WORDS_MIN:
            passage = entry.record
            evidence = evidence_from(entry, source.record, new_quote)
            about = (claim.text, claim.subject, claim.key, claim.value)
            yield evidence, Case(*about, new_quote, passage.text, passage.context, passage.speaker)


def _best_quote(quote: str, text: str) -> tuple[float, str]:
    if quote in text:
        return 1, quote
    wanted = set(words(quote))
    return max((len(wanted.intersection(words(s))) / max(1, len(wanted)), s.strip()) for s in sentences(text))


def _merit(signals: Signals) -> tuple[bool, bool, float]:
    outcome = decide(signals).outcome
    return outcome is Outcome.AUTO_ACTIVATE, outcome is not Outcome.DISCARD, signals.verification.support


def _conclude(writer: MemoryWriter, entry: Entry[Claim], verdict: tuple[Evidence, Signals] | None) -> None:
    claim = entry.record
    # New words that carry a risk are never cited from here. Extraction puts them through admission afresh.
    outcome = (
        decide(verdict[1]).outcome
        if verdict and set(verdict[1].verification.risks) <= _own_risks(claim)
        else Outcome.DISCARD
    )
    if verdict and outcome is not Outcome.DISCARD:
        claim = claim.but(evidence=(verdict[0],), evidence_changed_at=None)
    elif not claim.by_owner:  # A model may end a model's claim, but only doubt the owner's.
        claim = claim.but(evidence_ended_at=claim.evidence_changed_at)
    if verdict:
        attest_policy(writer, entry.subject, claim, verdict[1], decide(verdict[1]))
    is_settled = outcome is Outcome.AUTO_ACTIVATE or claim.evidence_ended_at is not None
    writer.put(
        entry.subject,
        claim.but(conditions=after(claim.conditions, Event.VERIFIED if is_settled else Event.DOUBTED)),
    )


def _own_risks(claim: Claim) -> frozenset[Reason]:
    """Those that it was admitted with."""
    return risks_in(f"{claim.text}\n{claim.evidence[0].excerpt or ''}")


def revalidate(vault: OpenVault, job: Job) -> Commit:
    """The revalidate job: a temporary claim is renewed if something has confirmed it, and else is stale."""

    def commit(write: Write) -> None:
        admitted = vault.ledger.at(Candidate, job.positions[0])
        entry = vault.ledger.latest(Claim, admitted.subject) if admitted else None
        if entry is None or entry.record.expires_at is None or entry.record.has_ended(write.now):
            return
        claim = entry.record
        expires_at = (
            max(_confirmations(vault, claim), default=claim.learned_at) + vault.settings.temporary_for
        )
        expires_at = max(expires_at, entry.record.expires_at)
        event = Event.RENEWED if expires_at > write.now else Event.EXPIRED
        with memory_writer(vault, write, job.workspace, job.priority) as writer:
            writer.put(
                entry.subject, claim.but(expires_at=expires_at, conditions=after(claim.conditions, event))
            )
        # A stale claim is looked at again too, so that a later confirmation closes its review item.
        due_at = expires_at if event is Event.RENEWED else write.now + vault.settings.temporary_for
        vault.store.jobs.schedule(JobKind.REVALIDATE, job.workspace, job.positions, job.priority, due_at)

    return commit


def _confirmations(vault: OpenVault, claim: Claim) -> Iterator[datetime]:
    """When it was said again, and when its document was saved again with the passage still in it."""
    for supporter in claim.supporters:
        if entry := vault.ledger.latest(Claim, supporter):
            yield entry.record.learned_at
    evidence = claim.evidence[0]
    source = vault.ledger.latest(Source, evidence.source)
    if source and source.record.snapshot != evidence.snapshot and evidence.locator.message is None:
        yield source.recorded_at
