"""Finding the owner's own words behind what an agent wants remembered."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from memvault.app.sessions.archive import Archive, session_id
from memvault.app.vault import OpenVault
from memvault.domain.case import Case
from memvault.domain.claim import HeldPassage
from memvault.domain.contract import Contract
from memvault.domain.dialogue import Dialogue, Turn, bearing_on, share_said, turn_of
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory
from memvault.domain.session import EventKind, Session, SessionEvent
from memvault.domain.source import Source
from memvault.projections.search.gate import permits_source

RECENT = timedelta(hours=12)
SESSIONS_READ = 4
PROMPTS_READ = 40
SAME_MATTER_MIN = 0.5
"""The share of a statement's words that an exchange about the same thing holds."""


class HeardTurn(NamedTuple):
    turn: Turn
    prompt: Entry[SessionEvent]
    reply_before: Entry[SessionEvent] | None
    share: float
    """Of the statement's words, in either."""


@dataclass(frozen=True)
class Heard:
    """The turns of one session that bear on a statement."""

    session: Entry[Session]
    turns: tuple[HeardTurn, ...]

    @property
    def is_on_the_matter(self) -> bool:
        return any(each.share >= SAME_MATTER_MIN for each in self.turns)

    @property
    def dialogue(self) -> Dialogue:
        return Dialogue(self.session.record.project or "", tuple(each.turn for each in self.turns))

    def case(self, statement: str, subject: str, key: str, value: str) -> Case:
        said = self.dialogue.said
        return Case(statement, subject, key, value, said, said, speaker="user", dialogue=self.dialogue)


def recent_sessions(
    vault: OpenVault, contract: Contract, workspace: str, agent_session: str | None
) -> list[Entry[Session]]:
    """The one that the agent names. Claude Code names none: then the most recently active, latest first."""
    if agent_session:
        named = vault.ledger.latest(Session, session_id(vault, workspace, agent_session))
        sessions = [named] if named else []
    else:
        since = vault.ledger.now() - RECENT
        changed = vault.ledger.current(Session, workspace, after=vault.ledger.position_at(since))
        sessions = [entry for entry in changed if entry.record.last_event_at >= since]
    sources = ((entry, vault.ledger.latest(Source, entry.subject)) for entry in sessions)
    readable = [entry for entry, source in sources if source and permits_source(contract, source.record)]
    return sorted(readable, key=lambda entry: entry.record.last_event_at, reverse=True)[:SESSIONS_READ]


def heard_in_any(vault: OpenVault, sessions: list[Entry[Session]], statement: str) -> Heard | None:
    """In the first session, unless another is plainly closer."""
    found = [heard for session in sessions if (heard := heard_in(vault, session, statement))]
    closeness = [max(each.share for each in heard.turns) * heard.is_on_the_matter for heard in found]
    return found[closeness.index(max(closeness))] if found else None


def heard_in(
    vault: OpenVault, session: Entry[Session], statement: str, until: datetime | None = None
) -> Heard | None:
    """Whether they support it is for the verifier to say."""
    archive, turns = Archive(vault, session.subject), []
    for prompt, reply in list(_prompts(vault, session.subject, archive, until))[-PROMPTS_READ:]:
        typed, before = archive.text_of(prompt.record), archive.text_of(reply.record) if reply else ""
        if (turn := turn_of(typed, before, statement)).said:
            share = share_said(statement, session.record.project or "", f"{before}\n{typed}")
            turns.append(HeardTurn(turn, prompt, reply, share))
    places = bearing_on(statement, [each.turn for each in turns]) if turns else []
    return Heard(session, tuple(turns[at] for at in places)) if places else None


def passages_of(vault: OpenVault, event: Entry[SessionEvent]) -> list[Entry[Memory]]:
    passages = vault.ledger.children(Memory, event.parent or "")
    return [entry for entry in passages if entry.record.evidence[0].locator.message == event.subject]


def _prompts(
    vault: OpenVault, session: str, archive: Archive, until: datetime | None
) -> Iterator[tuple[Entry[SessionEvent], Entry[SessionEvent] | None]]:
    """Each with the reply before it. A message that was retracted, or is held for review, is passed over."""
    held = (
        entry.record.passage for entry in vault.ledger.children(HeldPassage, session) if entry.record.is_open
    )
    retracted = (entry.record for entry in vault.ledger.children(Memory, session) if entry.record.withdrawal)
    barred, reply = {passage.evidence[0].locator.message for passage in (*held, *retracted)}, None
    for event in archive.events():
        is_usable = event.subject not in barred and (until is None or event.recorded_at <= until)
        if event.record.kind is EventKind.PROMPT:
            if is_usable:
                yield event, reply
            reply = None
        elif event.record.kind is EventKind.REPLY:
            reply = event if is_usable else None
