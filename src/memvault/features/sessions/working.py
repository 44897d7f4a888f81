"""A session's working set: the events that stay at hand. It is searched and paged, and never served whole.

The active map sums it up, and recall's working engine proposes what was said in it.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from memvault.core.memory.dialogue.archive import SPEAKERS, Archive, marked_sentences
from memvault.core.memory.dialogue.sessions import readable_session, readable_sessions
from memvault.core.memory.views import Viewer
from memvault.core.recall.engines import asks_about_session, without_session_cues
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.agents import OFFLOAD_TOKENS_MIN, frame, quoted
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.exchange import LASTING, Label
from memvault.domain.memory import Memory
from memvault.domain.session import EventKind, Salience, Session, SessionEvent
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
from memvault.text.prose import stems
from memvault.text.strings import estimate_tokens
from memvault.text.terms import fold, query_terms

WORKING_TOKENS_MAX = 100_000
MAP_TOKENS_MAX = 3_900
MAP_BYTES_MAX = 9_000
"""Both agents refuse more than 10,000 bytes of context from a hook."""
LINE_CHARS_MAX = 240

Events = Sequence[Entry[SessionEvent]]
Sections = dict[str, list[str]]

EXCERPT_CHARS = 600
LEAD_CHARS = 150
PAGE_CHARS = 8_000
PLACES_TRIED = 50

SHARED_WORDS_MIN = 0.5
_ABOUT_TALK = stems(
    "say said tell told talk discuss mention decide agree ask do did done doing happen work working"
)
"""In a question about a session, these name no topic."""


def cost(event: SessionEvent) -> int:
    """An offloaded output is held by reference."""
    return min(event.tokens, OFFLOAD_TOKENS_MIN)


def working_set(events: Events, goal: str | None) -> list[Entry[SessionEvent]]:
    """Pins, the goal, open errors and decisions go in first, then the newest of the rest."""
    errors = {entry.subject for entry in open_errors(events)}

    def precedence(entry: Entry[SessionEvent]) -> tuple[int, ...]:
        event = entry.record
        lasts = any(mark.label in LASTING for mark in event.marks or ())
        return event.pinned, entry.subject == goal, entry.subject in errors, lasts, event.number

    kept, room = set(), WORKING_TOKENS_MAX
    for entry in sorted(events, key=precedence, reverse=True):
        if cost(entry.record) <= room:
            kept.add(entry.subject)
            room -= cost(entry.record)
    return [entry for entry in events if entry.subject in kept]


def open_errors(events: Events) -> list[Entry[SessionEvent]]:
    """Failures of commands that have not succeeded since, as they were or with fewer arguments."""
    failures: dict[tuple[str | None, tuple[str, ...]], Entry[SessionEvent]] = {}
    for entry in (each for each in events if each.record.kind is EventKind.TOOL):
        tool, words = entry.record.tool, tuple((entry.record.command or "").split())
        if entry.record.failed:
            failures[tool, words] = entry
        else:
            failures = {
                (other, theirs): failure
                for (other, theirs), failure in failures.items()
                if other != tool or theirs[:1] != words[:1] or not _operands(words) <= _operands(theirs)
            }
    return list(failures.values())


def _operands(words: Sequence[str]) -> set[str]:
    return {word for word in words if not word.startswith("-")}


def map_sections(events: Events, goal: str | None, text_of: Callable[[SessionEvent], str]) -> Sections:
    """Each line cites its event. Within a section, the newest come last."""

    def said(*labels: Label, among: Events = events) -> list[str]:
        return [_line(text, e) for e in among for text in marked_sentences(e.record, text_of, *labels)]

    prompts = [entry for entry in events if entry.record.kind is EventKind.PROMPT]
    replies = [entry for entry in events if entry.record.kind is EventKind.REPLY]
    commits = [entry for entry in events if Salience.COMMIT in entry.record.salience]
    last_edits = {path: entry for entry in events for path in entry.record.files}
    return {
        "Goal": [_line(text_of(e.record), e) for e in prompts if e.subject == goal or e is prompts[-1]],
        "Constraints": [
            *said(Label.RULE, Label.PERSONAL, Label.ONCE),
            *(_line(entry.record.gist, entry) for entry in events if entry.record.pinned),
        ],
        "Done": [
            _line(e.record.command or e.record.gist, e)
            for e in sorted((*replies, *commits), key=lambda e: e.record.number)
        ],
        "Decisions": said(Label.OFFER, Label.DECISION, Label.FACT, Label.GOTCHA),
        "Files": [
            _line(path, entry)
            for path, entry in sorted(last_edits.items(), key=lambda pair: pair[1].record.number)
        ],
        "Errors": [
            _line(f"{e.record.command or e.record.tool}: {e.record.gist}", e) for e in open_errors(events)
        ],
        "Next steps": said(Label.HANDOFF, among=[*prompts[-1:], *replies[-1:]]),
    }


def fitted(sections: Sections, tokens_max: int = MAP_TOKENS_MAX) -> list[str]:
    """The sections take turns, newest lines first, so that a long one cannot crowd out the others."""
    kept: Sections = {name: [] for name in sections}
    tokens, size = tokens_max - estimate_tokens(" ".join(sections)), MAP_BYTES_MAX
    for depth in range(1, max(map(len, sections.values()), default=0) + 1):
        for name, lines in sections.items():
            if (
                depth <= len(lines)
                and estimate_tokens(line := lines[-depth]) < tokens
                and len(line.encode()) < size
            ):
                kept[name].insert(0, line)
                tokens, size = tokens - estimate_tokens(line) - 1, size - len(line.encode()) - 1
    return [line for name, lines in kept.items() if lines for line in (f"{name}:", *lines)]


def _line(text: str, entry: Entry[SessionEvent]) -> str:
    return f"- {quoted(text, LINE_CHARS_MAX)} [{entry.subject}]"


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


def _session(vault: OpenVault, caller: Caller, request: WorkingRequest) -> Entry[Session]:
    workspace = vault.store.workspace_id(request.workspace)
    if entry := readable_session(vault, caller.contract, workspace, request.working_set_id):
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
            include={"agent", "agent_session", "project", "started_at", "last_event_at", "gaps"}
        ),
        working_set_id=entry.subject,
        events=vault.ledger.count_under(SessionEvent, entry.subject),
        goal=goal.record.gist if goal and not goal.record.revoked else None,
        coverage=session.coverage,
        injected=session.served,
    )


def propose(
    vault: OpenVault, viewer: Viewer, workspace_name: str, text: str, limit: int, working_set_id: str | None
) -> list[str]:
    """The turns that hold most of the question's words; for one with no topic, the latest turns."""
    contract, workspace = viewer.gate.contract, vault.store.workspace_id(workspace_name)
    if working_set_id is None:
        session = next(readable_sessions(vault, contract, workspace), None)
    else:
        session = readable_session(vault, contract, workspace, working_set_id)
    wanted = stems(without_session_cues(text)) - _ABOUT_TALK
    if session is None or not (wanted or asks_about_session(text)):
        return []
    said = defaultdict(list)
    for entry in vault.ledger.children(Memory, session.subject, viewer.position):
        if viewer.gate.permits(entry.position):
            said[entry.record.evidence[0].locator.message].append(entry)
    scored = [
        (len(wanted & (stems(entry.record.text) | actions)), entry.position, entry.subject)
        for event_id, actions in _turns(
            working_set(Archive(vault, session.subject).events(), session.record.goal)
        )
        for entry in said[event_id]
    ]
    best = sorted(scored, reverse=True)[:limit]
    return [memory for shared, _, memory in best if shared > SHARED_WORDS_MIN * len(wanted) or not wanted]


def _turns(events: Sequence[Entry[SessionEvent]]) -> Iterator[tuple[str, set[str]]]:
    """Each spoken event, with the words of the tool calls that led to it. Those are no memory themselves."""
    actions: set[str] = set()
    for entry in events:
        event = entry.record
        if event.kind in SPEAKERS:
            yield entry.subject, actions
            actions = set()
        else:
            actions |= stems(" ".join((event.gist, event.command or "", *event.files)))
