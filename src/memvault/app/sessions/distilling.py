"""The distil job: what a session has said since its cursor, turned into claims."""

from collections.abc import Callable, Iterator

from memvault.app.claims.admitting import admit_verbatim
from memvault.app.claims.book import claim_book
from memvault.app.claims.extracting import schedule_extraction
from memvault.app.provider import may_send
from memvault.app.sessions.archive import SPEAKERS
from memvault.app.vault import OpenVault
from memvault.domain.claim import Candidate
from memvault.domain.cues import Cue, cued_sentences
from memvault.domain.drafting import ClaimDraft, claim_from_passage
from memvault.domain.entry import Entry
from memvault.domain.fields import VALUE_CHARS_MAX
from memvault.domain.job import Job
from memvault.domain.memory import Memory
from memvault.domain.secrets import MASK
from memvault.domain.session import EventKind, Session
from memvault.domain.source import Source
from memvault.store.ledger import Write

PROPOSER = "cues/1"
_SUBJECT_AND_TYPE = {
    Cue.PREFERENCE: ("owner", "preference"),
    Cue.DECISION: ("project", "decision"),
    Cue.LESSON: ("project", "lesson"),
    Cue.GOTCHA: ("project", "lesson"),
}


def distil(vault: OpenVault, job: Job) -> Callable[[Write], None]:
    def commit(write: Write) -> None:
        scheduled = vault.ledger.at(Session, job.positions[0])
        session = vault.ledger.latest(Session, scheduled.subject) if scheduled else None
        source = vault.ledger.latest(Source, session.subject) if session else None
        if session is None or source is None:
            return
        new = list(vault.ledger.children(Memory, source.subject, after=session.record.distilled_through))
        if not new:
            return
        write.revise(session, session.record.but(distilled_through=new[-1].position))
        if vault.provider and source.record.extract and may_send(vault, source.record.sensitivity):
            schedule_extraction(vault, job.workspace, new, job.priority)
            return
        with claim_book(vault, write, job.workspace, job.priority) as book:
            admit_verbatim(
                book, [each for passage in new for each in _by_rule(passage, source.record, write)]
            )

    return commit


def _by_rule(passage: Entry[Memory], source: Source, write: Write) -> Iterator[Candidate]:
    """With no model to restate them, the owner's own sentences are kept whole, as values of a multi key."""
    record = passage.record
    if record.speaker != SPEAKERS[EventKind.PROMPT] or record.has_ended(write.now):
        return
    for cue, sentence in cued_sentences(record.text):
        if cue in _SUBJECT_AND_TYPE and len(sentence) <= VALUE_CHARS_MAX and MASK not in sentence:
            subject, claim_type = _SUBJECT_AND_TYPE[cue]
            draft = ClaimDraft(
                statement=sentence, subject=subject, key=f"stated_{cue}", value=sentence, type=claim_type
            )
            claim = claim_from_passage(draft, passage, source, sentence, record.valid_from, write.now)
            yield Candidate(claim=claim, proposer=PROPOSER)
