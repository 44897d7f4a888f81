"""A session's events on disk, and its exchanges: each prompt, between the replies around it.

Each delivery is one snapshot, so a backlog costs one sync for many events.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import CandidateState, HeldPassage
from memvault.domain.entry import Entry
from memvault.domain.exchange import Exchange, Label, Turn
from memvault.domain.memory import Memory
from memvault.domain.reading import Locator, Passage, Reading
from memvault.domain.session import CapturedEvent, EventKind, SessionEvent
from memvault.readers.passages import split_span
from memvault.store.staging import Staged
from memvault.text.typed import typed_text

READER = "session/1"
SPEAKERS = {EventKind.PROMPT: "user", EventKind.REPLY: "assistant"}
READINGS_KEPT = 16
_SEPARATOR = "\n\n"

MARK_WEIGHT_MIN = 0.3


class Delivery:
    """New events of one session, as the snapshot that will hold them."""

    def __init__(self, events: Sequence[tuple[str, CapturedEvent]]) -> None:
        self.spans: dict[str, tuple[int, int]] = {}
        self.passages: dict[str, list[Passage]] = {}
        text, start = _SEPARATOR.join(event.text for _, event in events), 0
        for event_id, event in events:
            self.spans[event_id] = start, start + len(event.text)
            if speaker := SPEAKERS.get(event.kind):
                about = {
                    "locator": Locator(message=event_id),
                    "speaker": speaker,
                    "session": event.session,
                    "time": event.time,
                }
                self.passages[event_id] = [
                    Passage.model_validate({"start": a, "end": b, **about})
                    for a, b in split_span(text, *self.spans[event_id])
                ]
            start += len(event.text) + len(_SEPARATOR)
        content = "".join(f"{event.model_dump_json(exclude_defaults=True)}\n" for _, event in events).encode()
        passages = tuple(passage for each in self.passages.values() for passage in each)
        self.staged = Staged(content, Reading(reader=READER, text=text, passages=passages))
        self.sha256 = hashlib.sha256(content).hexdigest()


class Archive:
    """One session's stored events, and their texts."""

    def __init__(self, vault: OpenVault, session: str) -> None:
        self._vault = vault
        self._session = session
        self._reading = lru_cache(READINGS_KEPT)(
            lambda sha256: vault.store.snapshots.reading(session, sha256, READER)
        )

    def events(self) -> list[Entry[SessionEvent]]:
        """Those in use, but for any whose text damage has taken."""
        stored, snapshots = (
            self._vault.ledger.children(SessionEvent, self._session),
            self._vault.store.snapshots,
        )
        entries = (entry for entry in stored if not (entry.record.revoked or entry.record.undone))
        entries = (entry for entry in entries if not snapshots.is_lost(self._session, entry.record.snapshot))
        return sorted(entries, key=lambda entry: (entry.record.time, entry.record.number))

    def text_of(self, event: SessionEvent) -> str:
        return self._reading(event.snapshot).shown(event.start, event.end) if event.end > event.start else ""


def spoken_text(kind: EventKind, text: str) -> str:
    """What marks point into. A prompt of format 1 may still hold what its agent's program added."""
    return typed_text(text) if kind is EventKind.PROMPT else text


def marked_sentences(
    event: SessionEvent, text_of: Callable[[SessionEvent], str], *labels: Label
) -> list[str]:
    marks = [mark for mark in event.marks or () if mark.label in labels and mark.weight >= MARK_WEIGHT_MIN]
    text = spoken_text(event.kind, text_of(event)) if marks else ""
    return [text[mark.start : mark.end] for mark in marks]


OPENING_CHARS = 40
_KIND_BY_SPEAKER = {speaker: kind for kind, speaker in SPEAKERS.items()}


@dataclass
class SessionMessage:
    """A prompt or a reply, with the passages that were made of it."""

    id: str
    kind: EventKind
    time: datetime
    event: Entry[SessionEvent] | None
    """None once it has expired, or was purged with a neighbour. Its passages are then all there is of it."""
    passages: list[Entry[Memory]]
    """Those that wait for review too."""
    is_withheld: bool = False
    """Some of it was retracted, waits for review or was refused there."""

    def passage_of(self, words: str) -> Entry[Memory] | None:
        """A sentence can lie across the cut between two."""
        holding = (
            p for part in (words, words[:OPENING_CHARS]) for p in self.passages if part in p.record.text
        )
        return next(holding, None)


Messages = dict[Turn, SessionMessage]
"""Those of one exchange."""


class Dialogue:
    """One session as its exchanges, in order."""

    def __init__(self, vault: OpenVault, session: str) -> None:
        self._archive = Archive(vault, session)
        self.events = self._archive.events()
        passages: defaultdict[str, list[Entry[Memory]]] = defaultdict(list)
        withheld = set()
        for entry, is_withheld in _passages(vault, session):
            passages[message_id := entry.record.evidence[0].locator.message or ""].append(entry)
            if is_withheld:
                withheld.add(message_id)
        messages = [
            SessionMessage(
                entry.subject, entry.record.kind, entry.record.time, entry, passages.pop(entry.subject, [])
            )
            for entry in self.events
            if entry.record.kind in SPEAKERS
        ]
        messages += (
            SessionMessage(
                event_id, _KIND_BY_SPEAKER[own[0].record.speaker], own[0].record.valid_from, None, own
            )
            for event_id, own in passages.items()
            if own[0].record.speaker in _KIND_BY_SPEAKER and vault.store.keyring.was_destroyed(event_id)
        )
        for message in messages:
            message.is_withheld = message.id in withheld
        self.exchanges = list(_exchanges(sorted(messages, key=lambda message: message.time)))

    def text_of(self, message: SessionMessage) -> str:
        if message.event is None:
            return spoken_text(message.kind, "\n".join(passage.record.text for passage in message.passages))
        return spoken_text(message.kind, self._archive.text_of(message.event.record))

    def marked(self, message: SessionMessage, *labels: Label) -> list[str]:
        return marked_sentences(message.event.record, self._archive.text_of, *labels) if message.event else []

    def exchange_of(self, messages: Messages) -> Exchange:
        return Exchange(**{turn.value: self.text_of(message) for turn, message in messages.items()})


def _passages(vault: OpenVault, session: str) -> Iterator[tuple[Entry[Memory], bool]]:
    """Each with whether it is withheld."""
    for entry in vault.ledger.children(Memory, session):
        yield entry, entry.record.withdrawal is not None
    for held in vault.ledger.children(HeldPassage, session):
        if held.record.is_open:
            yield held.holding(held.record.passage), True
        elif held.record.state is not CandidateState.ADMITTED:
            yield held.holding(held.record.passage.but(valid_to=held.record.passage.valid_from)), True


def _exchanges(messages: Sequence[SessionMessage]) -> Iterator[Messages]:
    """What an agent says on its way to its last reply is narration."""
    exchange: Messages = {}
    for message in messages:
        if message.kind is EventKind.REPLY:
            exchange[Turn.REPLY] = message
            continue
        if exchange:
            yield exchange
        before = {Turn.BEFORE: exchange[Turn.REPLY]} if Turn.REPLY in exchange else {}
        exchange = before | {Turn.PROMPT: message}
    if exchange:
        yield exchange
