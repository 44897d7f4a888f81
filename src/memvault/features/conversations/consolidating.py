"""Events fade, so every so often what they add up to is kept as knowledge: a claim that cites them."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile

from memvault.core.memory.admission import admit_verbatim, propose
from memvault.core.memory.write_requests import finish_jobs
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.vault.provider import MeteredProvider
from memvault.domain.claim import Candidate, Claim, RestsOn
from memvault.domain.classification import Reliability
from memvault.domain.conversation import MemoryType, Rating, Role, Verdict
from memvault.domain.entry import Entry
from memvault.domain.job import Priority
from memvault.domain.memory import Memory
from memvault.errors import Unavailable
from memvault.features.conversations.api import SavedKnowledge
from memvault.features.conversations.chat import Chat
from memvault.features.conversations.reading import Memories
from memvault.models.derivation import Purpose, Statements, derive
from memvault.models.providers.base import BadReply

EVERY_MESSAGES = 50
EVENTS_READ = 40
RECURRENCES_MIN = 3
RECURRENCES_CITED = 8
RECURRING_COSINE_MIN = 0.8
KNOWLEDGE_IMPORTANCE = 0.6
RULES_VERSION = "rules/1"
PROMPT_VERSION = "consolidation/1"
CONSOLIDATING = Purpose(
    Statements,
    "They are the events of a conversation. Consolidate them into lasting knowledge: what follows from two "
    "or more of them, and is not `known` yet. No statement at all is a good answer.",
    statements_max=3,
    cites_min=2,
    chars_max=400,
)


def consolidate_if_due(chat: Chat, messages_before: int, messages_after: int) -> list[str]:
    """Returns notices."""
    if messages_before // EVERY_MESSAGES == messages_after // EVERY_MESSAGES:
        return []
    finish_jobs(chat.vault, chat.workspace_name)  # The newest events need their vectors.
    memories, notices = Memories(chat), []
    events = _events_after(memories, messages_before - messages_before % EVERY_MESSAGES)
    provider, found = chat.provider("consolidate"), None
    try:
        found = _by_provider(provider, memories, events) if provider and len(events) > 1 else None
    except (Unavailable, BadReply) as failure:
        notices.append(f"Events were consolidated by local rules: {str(failure).rstrip('.')}.")
    found = list(_recurring(memories, events)) if found is None else found
    with (
        chat.vault.ledger.writing("consolidate conversation", chat.id, str(messages_after)) as write,
        memory_writer(chat.vault, write, chat.workspace, Priority.AWAITED) as writer,
    ):
        for knowledge in found:
            submit(chat.again(), writer, knowledge)
    return notices


def submit(chat: Chat, writer: MemoryWriter, knowledge: SavedKnowledge) -> None:
    """It goes through admission, like any claim. One that is its own quote needs no verifier."""
    found = [chat.vault.ledger.latest(Memory, cited) for cited in dict.fromkeys(knowledge.cites)]
    events = [entry for entry in found if entry]
    if len(events) < len(found):  # One was purged meanwhile.
        return
    is_verbatim = knowledge.text == events[0].record.text
    candidate = Candidate(
        claim=_claim(writer, knowledge.text, events, is_verbatim=is_verbatim), proposer=knowledge.judge
    )
    (claim_id,) = (admit_verbatim if is_verbatim else propose)(writer, [candidate])
    verdict = Verdict(type=MemoryType.KNOWLEDGE, importance=KNOWLEDGE_IMPORTANCE, judge=knowledge.judge)
    rating = Rating(verdict=verdict, role=Role.SYSTEM, message=chat.progress().messages)
    writer.write.append(claim_id, rating, workspace=chat.workspace)


def _claim(writer: MemoryWriter, text: str, events: Sequence[Entry[Memory]], *, is_verbatim: bool) -> Claim:
    first = events[0].record
    return Claim(
        text=text,
        subject=first.speaker or Role.USER,
        key=f"knowledge {hashlib.sha256(text.encode()).hexdigest()[:8]}",  # One supersedes no other.
        value=text,
        speaker=first.speaker,
        said_at=max(event.record.valid_from for event in events),
        evidence=tuple(
            event.record.evidence[0].model_copy(
                update={"excerpt": event.record.text, "passage": event.subject}
            )
            for event in events
        ),
        reliability=Reliability.TRANSCRIPT if is_verbatim else Reliability.INFERENCE,
        valid_from=writer.write.now,
        learned_at=writer.write.now,
    )


def _events_after(memories: Memories, message: int) -> list[Entry[Memory]]:
    """The newest first."""
    events: list[Entry[Memory]] = []
    for entry in memories.newest_first():
        rating = memories.chat.rating(entry.subject)
        if 0 < rating.message <= message or len(events) == EVENTS_READ:
            break
        if rating.verdict.type is MemoryType.EVENT:
            events.append(entry)
    return events


def _recurring(memories: Memories, events: Sequence[Entry[Memory]]) -> Iterator[SavedKnowledge]:
    """Without a model to sum them up, what keeps happening is kept in its latest wording."""
    ledger, taken = memories.chat.vault.ledger, set[str]()
    for event in events:
        nearest = memories.nearest(event.record.indexed_text, RECURRENCES_CITED, standing=False)
        again = takewhile(partial(_recurs, memories, event), nearest)
        alike = dict.fromkeys(each.subject for each in (event, *again))
        is_new = not any(each in taken or ledger.subjects_under(RestsOn, each) for each in alike)
        if len(alike) >= RECURRENCES_MIN and is_new:
            taken.update(alike)
            yield SavedKnowledge(text=event.record.text, cites=tuple(alike), judge=RULES_VERSION)


def _recurs(memories: Memories, event: Entry[Memory], other: Entry[Memory]) -> bool:
    return (
        other.record.speaker == event.record.speaker
        and memories.chat.rating(other.subject).verdict.type is MemoryType.EVENT
        and memories.cosine(event.record.indexed_text, other.record.indexed_text) >= RECURRING_COSINE_MIN
    )


def _by_provider(
    provider: MeteredProvider, memories: Memories, events: Sequence[Entry[Memory]]
) -> list[SavedKnowledge]:
    claims = memories.chat.vault.ledger.current(Claim, memories.chat.workspace)
    known = [claim.record.text for claim in claims if memories.current.holds(claim.position)][-EVENTS_READ:]
    events = events[::-1]
    said = [{"speaker": event.record.speaker or "", "text": event.record.text} for event in events]
    return [
        SavedKnowledge(
            text=statement.text,
            cites=tuple(events[index].subject for index in sorted(statement.cites)),
            judge=f"{provider.version} {PROMPT_VERSION}",
        )
        for statement in derive(provider, CONSOLIDATING, said, known=known).statements
    ]
