"""Working memory as an engine: what was said in one session, as far as it was admitted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from memvault.core.memory.dialogue.archive import SPEAKERS, Archive
from memvault.core.memory.views import Viewer
from memvault.core.recall.engines import asks_about_session, without_session_cues
from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory
from memvault.domain.session import Session, SessionEvent
from memvault.features.sessions.working import is_readable, readable_sessions
from memvault.features.sessions.working_set import working_set
from memvault.text.prose import stems

SHARED_WORDS_MIN = 0.5
_ABOUT_TALK = stems(
    "say said tell told talk discuss mention decide agree ask do did done doing happen work working"
)
"""In a question about a session, these name no topic."""


def propose(
    vault: OpenVault, viewer: Viewer, workspace_name: str, text: str, limit: int, working_set_id: str | None
) -> list[str]:
    """The turns that hold most of the question's words; for one with no topic, the latest turns."""
    session = _session(vault, viewer, vault.store.workspace_id(workspace_name), working_set_id)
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


def _session(
    vault: OpenVault, viewer: Viewer, workspace: str, working_set_id: str | None
) -> Entry[Session] | None:
    contract = viewer.gate.contract
    if working_set_id is None:
        return next(readable_sessions(vault, contract, workspace), None)
    entry = vault.ledger.latest(Session, working_set_id)
    return entry if entry and entry.workspace == workspace and is_readable(vault, contract, entry) else None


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
