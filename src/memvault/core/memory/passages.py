"""A source's text as passages: cut from a reading, compared with those that stand, and recorded.

A passage whose words still stand in a new snapshot keeps its id, and so does whatever rests on it.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from memvault.core.memory.writer import MemoryWriter
from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import Entry, IdKind, new_id
from memvault.domain.fields import RESULT_CHARS_MAX
from memvault.domain.freshness import Event, after
from memvault.domain.memory import Evidence, Memory, next_version, verbatim_parts
from memvault.domain.reading import Passage, Reading
from memvault.domain.source import Snapshot, Source
from memvault.store.ledger import Write
from memvault.store.staging import Staged
from memvault.text.copies import repeats
from memvault.text.secrets.finding import MASK

_KEPT = ("valid_from", "valid_to", "withdrawal", "conditions", "replacement")
"""What the vault knows of a passage, and its file does not."""


def masked_passages(reading: Reading) -> Iterator[tuple[Passage, str]]:
    """Each passage with its text. One that is nothing but a secret has no quote, and is left out."""
    for passage in reading.passages:
        text = _fitted(reading.shown(passage.start, passage.end))
        if verbatim_parts(text):
            yield passage, text


def _fitted(masked: str) -> str:
    """Many short secrets can make a passage grow past the limit. The cut never halves a mask."""
    if len(masked) <= RESULT_CHARS_MAX:
        return masked
    last_mask = masked.rfind(MASK, RESULT_CHARS_MAX - len(MASK) + 1, RESULT_CHARS_MAX + len(MASK) - 1)
    return masked[: RESULT_CHARS_MAX if last_mask < 0 else last_mask]


def passage_memories(
    reading: Reading, *, source: str, snapshot: str, titles: Sequence[str], now: datetime
) -> list[Memory]:
    parts = Counter(passage.locator for passage in reading.passages if passage.locator.message)
    return [
        Memory(
            text=text,
            context=tuple(dict.fromkeys((*titles, *passage.headings))),
            speaker=passage.speaker,
            session=passage.session,
            said_at=passage.time or reading.time,
            message_parts=parts.get(passage.locator, 1),
            evidence=(Evidence(source=source, snapshot=snapshot, locator=passage.locator),),
            valid_from=passage.time or now,
        )
        for passage, text in masked_passages(reading)
    ]


def record_snapshot(
    vault: OpenVault, write: Write, source: Entry[Source], snapshot: Snapshot, staged: Staged
) -> None:
    snapshot_id = vault.store.snapshots.id_of(source.subject, snapshot.sha256)
    vault.store.snapshots.put(snapshot_id, staged.content, staged.reading)
    write.append(snapshot_id, snapshot, workspace=source.workspace, parent=source.subject)


def record_passages(
    writer: MemoryWriter, source_id: str, wanted: Sequence[Memory]
) -> tuple[list[Entry[Memory]], int]:
    """Returns the passages that were added, and how many ended."""
    known = list(writer.vault.ledger.children(Memory, source_id))
    changes = compare_passages([entry for entry in known if entry.record.in_source], wanted, writer.write.now)
    for passage_id, passage in (changes.ended | changes.revised).items():
        writer.put_passage(passage_id, source_id, passage)
    revoked = [entry.record.text for entry in known if entry.record.is_revoked]
    added = [
        writer.put_passage(new_id(IdKind.MEMORY), source_id, _still_revoked(passage, revoked))
        for passage in changes.added
    ]
    reworded = (passage_id for passage_id, passage in changes.revised.items() if passage.worded_at is None)
    writer.passages_changed([*changes.ended, *reworded])
    return added, len(changes.ended)


def standing_passages(vault: OpenVault, source: str) -> list[Entry[Memory]]:
    return [entry for entry in vault.ledger.children(Memory, source) if entry.record.in_source]


def _still_revoked(passage: Memory, revoked: Sequence[str]) -> Memory:
    """Moving revoked words, or adding to them, does not reinstate them."""
    is_revoked = any(repeats(passage.text, quote) for quote in revoked)
    return passage.but(conditions=after(passage.conditions, Event.REVOKED)) if is_revoked else passage


@dataclass(frozen=True)
class PassageChanges:
    """What a new snapshot does to a source's passages."""

    added: list[Memory]
    revised: dict[str, Memory]
    """Passages that still stand, but at another place or under another heading."""
    ended: dict[str, Memory]


def compare_passages(
    standing: Sequence[Entry[Memory]], wanted: Sequence[Memory], now: datetime
) -> PassageChanges:
    """A passage whose words still stand keeps its identity, and costs an entry only if it moved."""
    old = {entry.subject: entry for entry in standing}
    new = dict(enumerate(wanted))
    revised = {}
    # The closest likeness goes first, so that repeated sentences pair with their own earlier selves.
    for likeness in (_same_place, _same_section, _same_words):
        for entry, memory in _take_pairs(old, new, likeness):
            if _same_place(entry.record) != _same_place(memory) or entry.record.said_at != memory.said_at:
                revised[entry.subject] = next_version(
                    entry, memory.but(**{name: getattr(entry.record, name) for name in _KEPT})
                )
    ended = {subject: next_version(entry, _ended(entry.record, now)) for subject, entry in old.items()}
    return PassageChanges(added=list(new.values()), revised=revised, ended=ended)


def _ended(memory: Memory, now: datetime) -> Memory:
    end = memory.own_end or max(now, memory.valid_from)
    return memory.replaced(None).but(in_source=False, valid_to=end).replaced(memory.replacement)


def _take_pairs(
    old: dict[str, Entry[Memory]], new: dict[int, Memory], likeness: Callable[[Memory], Hashable]
) -> Iterator[tuple[Entry[Memory], Memory]]:
    alike: defaultdict[Hashable, deque[str]] = defaultdict(deque)
    for subject, entry in old.items():
        alike[likeness(entry.record)].append(subject)
    for index, memory in list(new.items()):
        if subjects := alike.get(likeness(memory)):
            yield old.pop(subjects.popleft()), new.pop(index)


def _same_words(memory: Memory) -> Hashable:
    is_message = memory.evidence[0].locator.message is not None
    return memory.text, memory.speaker, memory.said_at if is_message else None


def _same_section(memory: Memory) -> Hashable:
    return _same_words(memory), memory.context, memory.session


def _same_place(memory: Memory) -> Hashable:
    return _same_section(memory), memory.evidence[0].locator
