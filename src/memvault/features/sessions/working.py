"""Sessions and their working sets: searched and paged, never served whole."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from memvault.core.memory.dialogue.archive import Archive
from memvault.core.search.gate import permits_source
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller, Contract
from memvault.domain.entry import Entry
from memvault.domain.framing import frame
from memvault.domain.session import Session, SessionEvent
from memvault.domain.source import Source
from memvault.errors import NotFound
from memvault.features.sessions.api import (
    SESSIONS,
    WORKING_MAP,
    WORKING_OPEN,
    WORKING_PIN,
    WORKING_SEARCH,
    ActiveMapReply,
    EventView,
    SessionsReply,
    SessionsRequest,
    SessionView,
    WorkingOpenRequest,
    WorkingPinRequest,
    WorkingRequest,
    WorkingSearchReply,
    WorkingSearchRequest,
)
from memvault.features.sessions.working_set import cost, fitted, map_sections, working_set
from memvault.text.terms import fold, query_terms

EXCERPT_CHARS = 600
LEAD_CHARS = 150
PAGE_CHARS = 8_000
PLACES_TRIED = 50


@handles(SESSIONS)
def list_sessions(vault: OpenVault, caller: Caller, request: SessionsRequest) -> SessionsReply:
    sessions = readable_sessions(vault, caller.contract, vault.store.workspace_id(request.workspace))
    wanted = (
        entry for entry in sessions if request.session in (None, entry.record.agent_session, entry.subject)
    )
    return SessionsReply(
        sessions=tuple(
            _session_view(vault, entry)
            for entry in islice(wanted, request.offset, request.offset + request.limit)
        )
    )


@handles(WORKING_SEARCH)
def search_working_set(vault: OpenVault, caller: Caller, request: WorkingSearchRequest) -> WorkingSearchReply:
    session = _session(vault, caller, request)
    archive = Archive(vault, session.subject)
    events = working_set(archive.events(), session.record.goal)[::-1]
    found = (
        list(_matches(archive, events, request.query)) if request.query else [(entry, 0) for entry in events]
    )
    end = request.offset + request.limit
    return WorkingSearchReply(
        events=tuple(
            _event_view(archive, entry, offset, EXCERPT_CHARS)
            for entry, offset in found[request.offset : end]
        ),
        next_offset=end if end < len(found) else None,
        tokens=sum(cost(entry.record) for entry in events),
    )


@handles(WORKING_OPEN)
def open_event(vault: OpenVault, caller: Caller, request: WorkingOpenRequest) -> EventView:
    entry = _event(vault, _session(vault, caller, request), request.event)
    return _event_view(Archive(vault, request.working_set_id), entry, request.offset, PAGE_CHARS)


@handles(WORKING_PIN)
def pin_event(vault: OpenVault, caller: Caller, request: WorkingPinRequest) -> EventView:
    entry = _event(vault, _session(vault, caller, request), request.event)
    with vault.ledger.writing("pin", entry.subject, str(entry.position)) as write:
        if not write.is_repeat and entry.record.pinned != request.pinned:
            entry = write.revise(entry, entry.record.but(pinned=request.pinned))
    return _event_view(Archive(vault, request.working_set_id), entry, 0, EXCERPT_CHARS)


@handles(WORKING_MAP)
def show_active_map(vault: OpenVault, caller: Caller, request: WorkingRequest) -> ActiveMapReply:
    return ActiveMapReply(text=active_map(vault, _session(vault, caller, request)))


def active_map(vault: OpenVault, session: Entry[Session]) -> str:
    archive = Archive(vault, session.subject)
    lines = fitted(map_sections(archive.events(), session.record.goal, archive.text_of))
    return frame(
        f"This session so far. Its working_set_id is {session.subject}; working_open reads any [event].",
        lines,
    )


def readable_sessions(vault: OpenVault, contract: Contract, workspace: str) -> Iterator[Entry[Session]]:
    """The most recently active first."""
    sessions = sorted(
        vault.ledger.current(Session, workspace), key=lambda entry: entry.record.last_event_at, reverse=True
    )
    return (entry for entry in sessions if is_readable(vault, contract, entry))


def is_readable(vault: OpenVault, contract: Contract, session: Entry[Session]) -> bool:
    source = vault.ledger.latest(Source, session.subject)
    return source is not None and permits_source(contract, source.record)


def _session(vault: OpenVault, caller: Caller, request: WorkingRequest) -> Entry[Session]:
    entry = vault.ledger.latest(Session, request.working_set_id)
    if (
        entry
        and entry.workspace == vault.store.workspace_id(request.workspace)
        and is_readable(vault, caller.contract, entry)
    ):
        return entry
    raise NotFound("working_set_id: this project has no such working set.")


def _event(vault: OpenVault, session: Entry[Session], event_id: str) -> Entry[SessionEvent]:
    entry = vault.ledger.latest(SessionEvent, event_id)
    if entry is None or entry.parent != session.subject or entry.record.revoked:
        raise NotFound("event: this working set has no such event.")
    return entry


def _matches(
    archive: Archive, events: Sequence[Entry[SessionEvent]], query: str
) -> Iterator[tuple[Entry[SessionEvent], int]]:
    """By substring, as logs are searched, rare words counting most. Also where to start reading."""
    words = set(query_terms(query).words.values())
    texts = [
        fold(f"{archive.text_of(e.record)}\n{e.record.command or ''} {' '.join(e.record.files)}")
        for e in events
    ]
    weights = {
        word: math.log(1 + len(texts) / count)
        for word in words
        if (count := sum(word in text for text in texts))
    }
    scored = [
        (sum(weight for word, weight in weights.items() if word in text), index)
        for index, text in enumerate(texts)
    ]
    for score, index in sorted(scored, key=lambda pair: -pair[0]):
        if score:
            text = archive.text_of(events[index].record)
            places = (
                match.start()
                for word in weights
                for match in islice(re.finditer(re.escape(word), text, re.IGNORECASE), PLACES_TRIED)
            )
            starts = sorted({max(0, place - LEAD_CHARS) for place in places}) or [0]
            yield (
                events[index],
                max(starts, key=lambda start: _weight_in(text[start : start + EXCERPT_CHARS], weights)),
            )


def _weight_in(excerpt: str, weights: dict[str, float]) -> float:
    folded = fold(excerpt)
    return sum(weight for word, weight in weights.items() if word in folded)


def _event_view(archive: Archive, entry: Entry[SessionEvent], offset: int, chars: int) -> EventView:
    text = archive.text_of(entry.record)
    return EventView(
        **entry.record.model_dump(include={"kind", "time", "tool", "command", "failed", "pinned", "tokens"}),
        id=entry.subject,
        text=text[offset : offset + chars],
        offset=offset,
        next_offset=offset + chars if offset + chars < len(text) else None,
    )


def _session_view(vault: OpenVault, entry: Entry[Session]) -> SessionView:
    session = entry.record
    goal = vault.ledger.latest(SessionEvent, session.goal) if session.goal else None
    return SessionView(
        **session.model_dump(
            include={"agent", "agent_session", "project", "started_at", "last_event_at", "events", "gaps"}
        ),
        working_set_id=entry.subject,
        goal=goal.record.gist if goal and not goal.record.revoked else None,
        coverage=session.coverage,
        injected=session.served,
    )
