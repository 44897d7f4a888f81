"""Finding the owner's own words behind what an agent wants remembered."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from memvault.core.memory.dialogue.archive import Dialogue, Messages, SessionMessage
from memvault.core.memory.dialogue.sessions import readable_session, session_id
from memvault.core.vault.vault import OpenVault
from memvault.domain.case import Case, DialogueExcerpt, OwnerTurn, bearing_on, owner_turn, share_said
from memvault.domain.contract import Contract
from memvault.domain.entry import Entry
from memvault.domain.exchange import Turn
from memvault.domain.session import Session

RECENT = timedelta(hours=12)
SESSIONS_READ = 4
PROMPTS_READ = 40
SAME_MATTER_MIN = 0.5
"""The share of a statement's words that an exchange about the same thing holds."""


class HeardTurn(NamedTuple):
    """One of the owner's turns that bears on a statement, and its messages."""

    turn: OwnerTurn
    prompt: SessionMessage
    reply_before: SessionMessage | None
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
    def dialogue(self) -> DialogueExcerpt:
        return DialogueExcerpt(self.session.record.project or "", tuple(each.turn for each in self.turns))

    def case(self, statement: str, subject: str, key: str, value: str) -> Case:
        said = self.dialogue.said
        return Case(statement, subject, key, value, said, said, speaker="user", dialogue=self.dialogue)


def recent_sessions(
    vault: OpenVault, contract: Contract, workspace: str, agent_session: str | None
) -> list[Entry[Session]]:
    """The one that the agent names. Claude Code names none: then the most recently active, latest first."""
    if agent_session:
        named = readable_session(vault, contract, workspace, session_id(vault, workspace, agent_session))
        return [named] if named else []
    since = vault.ledger.now() - RECENT
    changed = vault.ledger.current(Session, workspace, after=vault.ledger.position_at(since))
    active = (entry.subject for entry in changed if entry.record.last_event_at >= since)
    readable = filter(None, (readable_session(vault, contract, workspace, each) for each in active))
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
    dialogue, turns = Dialogue(vault, session.subject), []
    usable = (_usable(messages, until) for messages in dialogue.exchanges)
    for messages in [each for each in usable if Turn.PROMPT in each][-PROMPTS_READ:]:
        exchange = dialogue.exchange_of(messages)
        if (turn := owner_turn(exchange, statement)).said:
            share = share_said(
                statement, session.record.project or "", f"{exchange.before}\n{exchange.prompt}"
            )
            turns.append(HeardTurn(turn, messages[Turn.PROMPT], messages.get(Turn.BEFORE), share))
    places = bearing_on(statement, [each.turn for each in turns]) if turns else []
    return Heard(session, tuple(turns[at] for at in places)) if places else None


def _usable(messages: Messages, until: datetime | None) -> Messages:
    """The agent's reply to a prompt is no evidence of what the owner said."""
    return {
        turn: message
        for turn, message in messages.items()
        if turn is not Turn.REPLY and message.event and not message.is_withheld
        if until is None or message.event.recorded_at <= until
    }
