"""A session's events on disk. Each delivery is one snapshot, so a backlog costs one sync for many events.

What an agent had remembered in its own words. Each is a note, and shares the fate of its session.

A passage of a session is a slice of an event, which must not serve it once it is revoked.
"""

import hashlib
from collections.abc import Sequence
from functools import lru_cache

from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import Entry
from memvault.domain.reading import Locator, Passage, Reading
from memvault.domain.session import CapturedEvent, EventKind, SessionEvent
from memvault.readers.splitting import split_span
from memvault.store.staging import Staged

READER = "session/1"
SPEAKERS = {EventKind.PROMPT: "user", EventKind.REPLY: "assistant"}
READINGS_KEPT = 16
_SEPARATOR = "\n\n"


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
