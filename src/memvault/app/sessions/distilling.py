"""The distil job: what a session has said since its cursor, turned into claims."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

from memvault.app.claims.admitting import admit_verbatim
from memvault.app.claims.book import claim_book
from memvault.app.claims.extracting import schedule_extraction
from memvault.app.provider import may_send
from memvault.app.sessions.archive import SPEAKERS
from memvault.app.vault import OpenVault
from memvault.app.workers.tasks import Distilled, DistilTask
from memvault.app.workers.work import Commit, Work
from memvault.domain.claim import Candidate
from memvault.domain.cues import Cue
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


Cued = Iterable[tuple[Cue, str]]


class _News(NamedTuple):
    session: Entry[Session]
    source: Source
    passages: list[Entry[Memory]]
    is_for_provider: bool


def distil(vault: OpenVault, job: Job) -> Work[Distilled] | Commit:
    news = _news(vault, job)
    by_rule = news.passages if news and not news.is_for_provider else []
    prompts = tuple(passage.record.text for passage in by_rule if _is_prompt(passage))
    if not prompts:
        return lambda write: _commit(vault, job, write, {})
    return Work(
        DistilTask(prompts=prompts),
        lambda write, found: _commit(vault, job, write, dict(zip(prompts, found.sentences, strict=True))),
    )


def _commit(vault: OpenVault, job: Job, write: Write, cued: Mapping[str, Cued]) -> None:
    """From the cursor as it is now: another job may have moved it, and the session may have gone on."""
    if (news := _news(vault, job)) is None:
        return
    session, source, passages, is_for_provider = news
    done = list(takewhile(lambda p: is_for_provider or not _is_prompt(p) or p.record.text in cued, passages))
    if len(done) < len(passages):
        vault.store.jobs.schedule(job.kind, job.workspace, job.positions, job.priority)
    if not done:
        return
    write.revise(session, session.record.but(distilled_through=done[-1].position))
    if is_for_provider:
        schedule_extraction(vault, job.workspace, done, job.priority)
        return
    prompts = (passage for passage in done if _is_prompt(passage) and not passage.record.has_ended(write.now))
    candidates = [each for p in prompts for each in _by_rule(p, cued[p.record.text], source, write)]
    with claim_book(vault, write, job.workspace, job.priority) as book:
        admit_verbatim(book, candidates)


def _news(vault: OpenVault, job: Job) -> _News | None:
    scheduled = vault.ledger.at(Session, job.positions[0])
    session = vault.ledger.latest(Session, scheduled.subject) if scheduled else None
    source = vault.ledger.latest(Source, session.subject) if session else None
    if session is None or source is None:
        return None
    passages = list(vault.ledger.children(Memory, source.subject, after=session.record.distilled_through))
    is_for_provider = vault.provider and source.record.extract and may_send(vault, source.record.sensitivity)
    return _News(session, source.record, passages, bool(is_for_provider))


def _is_prompt(passage: Entry[Memory]) -> bool:
    return passage.record.speaker == SPEAKERS[EventKind.PROMPT]


def _by_rule(passage: Entry[Memory], cued: Cued, source: Source, write: Write) -> Iterator[Candidate]:
    """With no model to restate them, the owner's own sentences are kept whole, as values of a multi key."""
    for cue, sentence in cued:
        if cue in _SUBJECT_AND_TYPE and len(sentence) <= VALUE_CHARS_MAX and MASK not in sentence:
            subject, claim_type = _SUBJECT_AND_TYPE[cue]
            draft = ClaimDraft(
                statement=sentence, subject=subject, key=f"stated_{cue}", value=sentence, type=claim_type
            )
            claim = claim_from_passage(draft, passage, source, sentence, passage.record.valid_from, write.now)
            yield Candidate(claim=claim, proposer=PROPOSER)
