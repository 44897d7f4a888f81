"""What a session is told: a brief at its start, its map after a compaction, pointers for a prompt."""

import secrets
import time
from collections.abc import Sequence

from memvault.core.memory.dialogue.sessions import readable_session, session_id
from memvault.core.vault.dispatch import handles
from memvault.core.vault.epochs import current_epoch
from memvault.core.vault.jobs import POLL_SECONDS, unfinished
from memvault.core.vault.registry import Shown, health_problems
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import ensure_workspace
from memvault.domain.agents import frame
from memvault.domain.contract import Caller, Right
from memvault.domain.fields import QUERY_CHARS_MAX
from memvault.domain.job import JobKind, Priority
from memvault.domain.session import Session
from memvault.errors import Unavailable
from memvault.features.journal.notes import has_discovery_note
from memvault.features.sessions.api import CONTEXT, Occasion, SessionContextReply, SessionContextRequest
from memvault.features.sessions.brief import brief
from memvault.features.sessions.lines import Audience
from memvault.features.sessions.pointers import SessionPrompt
from memvault.features.sessions.working import active_map
from memvault.store.jobs import JobFilter

READING_SECONDS_MAX = 1
_LEGEND = "Newest first; the words are the owner's unless marked. `recall` gives any line's id and source."


@handles(CONTEXT)
def context(vault: OpenVault, caller: Caller, request: SessionContextRequest) -> SessionContextReply:
    caller.contract.require(Right.READ)
    epoch, workspace = current_epoch(vault), vault.store.workspace_id(request.workspace)
    own_id = session_id(vault, workspace, request.session)
    audience = Audience(vault, caller, request.workspace, workspace, own_id)
    if request.occasion is Occasion.PROMPT:
        return SessionContextReply(text=_at_prompt(audience, request), working_set_id=own_id, era=epoch)
    _await_reading(vault, workspace)
    if request.occasion is Occasion.COMPACTION:
        session = readable_session(vault, caller.contract, workspace, own_id)
        return SessionContextReply(
            text=active_map(vault, session) if session else "", working_set_id=own_id, era=epoch
        )
    return _at_start(audience, request, epoch)


def _await_reading(vault: OpenVault, workspace: str) -> None:
    """The hook may just have delivered the last session. It is waited for briefly, and never run here."""
    wanted = JobFilter((JobKind.DISTIL, JobKind.LINK), workspace, Priority.SESSION)
    deadline = time.monotonic() + READING_SECONDS_MAX
    while unfinished(vault.store.jobs.counts(wanted)) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)


def _at_start(audience: Audience, request: SessionContextRequest, epoch: str) -> SessionContextReply:
    vault, own_id = audience.vault, audience.session_id
    lines, served = brief(audience)
    _note_served(audience, request, served)
    # A token that may capture is on one of the owner's machines. A mere reader's need not be.
    is_owners = Right.CAPTURE in audience.caller.contract.rights
    heading = f"A brief for this project. {_LEGEND} This session's working_set_id is {own_id}."
    offline_heading = f"The last brief for this project; the vault is out of reach now. {_LEGEND}"
    ids = f"Memory ids: {' '.join(served)}"  # The hook reports them, so that an echo is known later.
    return SessionContextReply(
        text=frame(heading, lines) if lines else "",
        offline_text=frame(offline_heading, (*lines, ids)) if lines else "",
        working_set_id=own_id,
        project_is_new=not has_discovery_note(vault, audience.workspace),
        warnings=health_problems(vault, Shown.AS_WARNING, own_id) if is_owners else (),
        era=epoch,
    )


def _at_prompt(audience: Audience, request: SessionContextRequest) -> str:
    try:
        model = audience.vault.session_model.get()  # A prompt never waits for a download.
    except Unavailable:
        return ""
    if not (text := (request.prompt or "")[:QUERY_CHARS_MAX].strip()):
        return ""
    session = audience.vault.ledger.latest(Session, audience.session_id)
    pointers = SessionPrompt(audience, session.record if session else None, text).pointers(model)
    _note_served(audience, request, [memory_id for pointer in pointers for memory_id in pointer.ids])
    return frame("Memory that may bear on this prompt.", (each.line for each in pointers)) if pointers else ""


def _note_served(audience: Audience, request: SessionContextRequest, served: Sequence[str]) -> None:
    """So that an echo is not taken for evidence. A line of the brief may still be pointed to, once."""
    if not served:
        return
    vault, own_id = audience.vault, audience.session_id
    vault.store.reads.add(audience.caller.id, served, vault.clock())
    with vault.ledger.writing("served", own_id, secrets.token_hex(16)) as write:
        known = vault.ledger.latest(Session, own_id)
        session = known.record if known else Session.begun(request.agent, request.session, write.now)
        session = session.serving(served, is_in_context=request.occasion is Occasion.PROMPT)
        workspace = known.workspace if known else ensure_workspace(vault, write, request.workspace)
        write.append(own_id, session, workspace=workspace)
