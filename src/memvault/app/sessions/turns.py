"""Finding the owner's own words behind what an agent wants remembered."""

from datetime import timedelta

from memvault.app.sessions.archive import SPEAKERS, session_id
from memvault.app.vault import OpenVault
from memvault.app.views import Viewer
from memvault.domain.drafting import ClaimDraft
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory
from memvault.domain.prose import stems
from memvault.domain.session import EventKind, Session

RECENT = timedelta(hours=12)
SHARED_WORDS_MIN = 0.5


def owners_turn(
    vault: OpenVault, viewer: Viewer, workspace: str, agent_session: str | None, draft: ClaimDraft
) -> Entry[Memory] | None:
    """The likeliest passage. Whether it supports the claim is for the verifier to say."""
    if agent_session:
        sessions = [session_id(vault, workspace, agent_session)]
    else:
        after = vault.ledger.position_at(viewer.clock - RECENT)
        sessions = [entry.subject for entry in vault.ledger.current(Session, workspace, after=after)]
    wanted = stems(draft.statement)
    turns = (
        entry
        for session in sessions
        for entry in vault.ledger.children(Memory, session, viewer.position)
        if entry.record.speaker == SPEAKERS[EventKind.PROMPT]
        and not entry.record.has_ended(viewer.clock)
        and viewer.gate.permits(entry.position)
    )
    scored = ((len(wanted & stems(entry.record.text)), entry.position, entry) for entry in turns)
    shared, _, best = max(scored, default=(0, 0, None))
    return best if shared and shared >= SHARED_WORDS_MIN * len(wanted) else None
