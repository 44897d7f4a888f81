"""Turns that the owner rewound, rolled back or edited away. They stay as history, and no longer stand."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

from memvault.core.memory.dialogue.archive import Archive
from memvault.core.memory.dialogue.sessions import notes_of
from memvault.core.memory.writer import MemoryWriter
from memvault.domain.claim import CandidateState, HeldPassage
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory
from memvault.domain.session import CapturedEvent, EventKind, Session, SessionEvent
from memvault.domain.source import Source
from memvault.features.sessions.describing import is_goal

Events = Sequence[Entry[SessionEvent]]

_OF_A_TURN = (EventKind.PROMPT, EventKind.REPLY, EventKind.TOOL, EventKind.FILE_CHANGE)


def follow_undoing(writer: MemoryWriter, source_id: str, events: Mapping[str, CapturedEvent]) -> None:
    """Call once the events are stored, be they new or known. `events` are by their stored ids."""
    undone = {}
    for event_id, event in events.items():
        entry = writer.vault.ledger.latest(SessionEvent, event_id)
        if entry and event.kind is EventKind.REWIND:
            for rewound in _rewound_by(writer, source_id, event):
                undone[rewound.subject] = True
                writer.write.revise(rewound, rewound.record.but(undone=True))
        elif entry and _is_news(event, entry.record):
            if event.undone != entry.record.undone:
                undone[event_id] = event.undone
            writer.write.revise(entry, entry.record.but(undone=event.undone, undone_as_of=event.undone_as_of))
    if undone:
        standing = Archive(writer.vault, source_id).events()
        _revise_passages(writer, source_id, undone, standing)
        for note in notes_of(writer.vault, source_id):
            if (prompt := _prompt_before(writer, source_id, note)) in undone:
                _revise_passages(writer, note.subject, {"": undone[prompt]}, standing)  # It cites no message.
        _revise_goal(writer, source_id, standing)


def _rewound_by(writer: MemoryWriter, source_id: str, rewind: CapturedEvent) -> Events:
    start = rewind.undoes_from or rewind.time
    return [
        entry
        for entry in writer.vault.ledger.children(SessionEvent, source_id)
        if entry.record.kind in _OF_A_TURN and start <= entry.record.time < rewind.time
        if not entry.record.undone
    ]


def _prompt_before(writer: MemoryWriter, source_id: str, note: Entry[Source]) -> str:
    """The id of the prompt that the agent was answering when it wrote the note."""
    written_at = writer.vault.ledger.history(Source, note.subject)[0].recorded_at
    events = writer.vault.ledger.children(SessionEvent, source_id)
    earlier = [e for e in events if e.record.kind is EventKind.PROMPT and e.record.time <= written_at]
    return max(earlier, key=lambda e: (e.record.time, e.record.number)).subject if earlier else ""


def _is_news(event: CapturedEvent, known: SessionEvent) -> bool:
    """An older copy of a conversation neither undoes a turn nor brings one back."""
    if event.undone_as_of is None:
        return event.undone and not known.undone
    if known.undone_as_of is None or event.undone_as_of > known.undone_as_of:
        return True
    return event.undone_as_of == known.undone_as_of and event.undone != known.undone


def _revise_passages(
    writer: MemoryWriter, source_id: str, undone: Mapping[str, bool], standing: Events
) -> None:
    """A passage ends when the session went on without it."""
    times, now = sorted(entry.record.time for entry in standing), writer.write.now
    for entry in list(writer.vault.ledger.children(Memory, source_id)):
        passage = entry.record
        is_undone = undone.get(passage.evidence[0].locator.message or "")
        if is_undone:
            later = bisect_right(times, passage.valid_from)
            end = min(now, passage.valid_to or now, *times[later : later + 1])
            writer.revise_passage(entry, passage.but(valid_to=max(end, passage.valid_from)))
        elif is_undone is not None:
            writer.revise_passage(entry, passage.but(valid_to=None))
    for held in list(writer.vault.ledger.children(HeldPassage, source_id)):
        if held.record.is_open and undone.get(held.record.passage.evidence[0].locator.message or ""):
            writer.write.revise(held, held.record.but(state=CandidateState.SETTLED))


def _revise_goal(writer: MemoryWriter, source_id: str, standing: Events) -> None:
    goal = next((entry.subject for entry in standing if is_goal(entry.record.kind, entry.record.gist)), None)
    if (session := writer.vault.ledger.latest(Session, source_id)) and session.record.goal != goal:
        writer.write.revise(session, session.record.but(goal=goal))
