"""What a session is told: a brief at its start, its map after a compaction, pointers for a prompt."""

import secrets
import time
from collections.abc import Iterable

from memvault.core.memory.dialogue.sessions import session_id
from memvault.core.vault.dispatch import handles
from memvault.core.vault.epochs import current_epoch
from memvault.core.vault.health import Shown
from memvault.core.vault.jobs import POLL_SECONDS, unfinished
from memvault.core.vault.registry import health_problems
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import ensure_workspace
from memvault.domain.contract import Caller, Right
from memvault.domain.framing import frame
from memvault.domain.job import JobKind, Priority
from memvault.domain.limits import QUERY_CHARS_MAX
from memvault.domain.session import Session
from memvault.errors import Unavailable
from memvault.features.journal.notes import has_discovery_note
from memvault.features.sessions.api import CONTEXT, ContextReply, ContextRequest, Occasion
from memvault.features.sessions.brief import brief
from memvault.features.sessions.pointers import Prompted
from memvault.features.sessions.working import active_map, is_readable
from memvault.store.jobs import JobFilter

READING_SECONDS_MAX = 1
_LEGEND = "Newest first; the words are the owner's unless marked. `recall` gives any line's id and source."


@handles(CONTEXT)
def context(vault: OpenVault, caller: Caller, request: ContextRequest) -> ContextReply:
    caller.contract.require(Right.READ)
    epoch = current_epoch(vault)
    if request.occasion is not Occasion.PROMPT:
        _await_reading(vault, request.workspace)
    return _for_occasion(vault, caller, request).model_copy(update={"era": epoch})


def _await_reading(vault: OpenVault, workspace_name: str) -> None:
    """The hook may just have delivered the last session. It is waited for briefly, and never run here."""
    wanted = JobFilter(
        (JobKind.DISTIL, JobKind.LINK), vault.store.workspace_id(workspace_name), Priority.SESSION
    )
    deadline = time.monotonic() + READING_SECONDS_MAX
    while unfinished(vault.store.jobs.counts(wanted)) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)


def _for_occasion(vault: OpenVault, caller: Caller, request: ContextRequest) -> ContextReply:
    workspace = vault.store.workspace_id(request.workspace)
    own_id = session_id(vault, workspace, request.session)
    session = vault.ledger.latest(Session, own_id)
    if request.occasion is Occasion.PROMPT:
        text = _pointers(vault, caller, request, own_id, session.record if session else None)
        return ContextReply(text=text, working_set_id=own_id)
    if request.occasion is Occasion.COMPACTION:
        has_map = session is not None and is_readable(vault, caller.contract, session)
        return ContextReply(
            text=active_map(vault, session) if session and has_map else "", working_set_id=own_id
        )
    lines, served = brief(vault, caller.contract.for_use(None), request.workspace, own_id)
    _note_served(vault, caller, request, own_id, served, is_in_context=False)
    heading = f"A brief for this project. {_LEGEND} This session's working_set_id is {own_id}."
    offline_heading = f"The last brief for this project; the vault is out of reach now. {_LEGEND}"
    ids = f"Memory ids: {' '.join(served)}"  # The hook reports them, so that an echo is known later.
    return ContextReply(
        text=frame(heading, lines) if lines else "",
        offline_text=frame(offline_heading, (*lines, ids)) if lines else "",
        working_set_id=own_id,
        project_is_new=not has_discovery_note(vault, workspace),
        warnings=_warnings(vault, caller, own_id),
    )


def _warnings(vault: OpenVault, caller: Caller, own_id: str) -> tuple[str, ...]:
    """A token that may capture is on one of the owner's machines. A mere reader's need not be."""
    is_owners = Right.CAPTURE in caller.contract.rights
    return health_problems(vault, Shown.AS_WARNING, own_id) if is_owners else ()


def _pointers(
    vault: OpenVault, caller: Caller, request: ContextRequest, own_id: str, session: Session | None
) -> str:
    prompt = (request.prompt or "")[:QUERY_CHARS_MAX].strip()
    try:
        model = vault.session_model.get()  # A prompt never waits for a download.
    except Unavailable:
        return ""
    pointers = (
        Prompted(vault, caller, request.workspace, own_id, session, prompt).pointers(model) if prompt else []
    )
    served = (memory_id for pointer in pointers for memory_id in pointer.ids)
    _note_served(vault, caller, request, own_id, served, is_in_context=True)
    return frame("Memory that may bear on this prompt.", (each.line for each in pointers)) if pointers else ""


def _note_served(
    vault: OpenVault,
    caller: Caller,
    request: ContextRequest,
    own_id: str,
    memory_ids: Iterable[str],
    *,
    is_in_context: bool,
) -> None:
    """So that an echo is not taken for evidence. A line of the brief may still be pointed to, once."""
    served = tuple(memory_ids)
    if not served:
        return
    vault.store.reads.add(caller.id, served, vault.clock())
    with vault.ledger.writing("served", own_id, secrets.token_hex(16)) as write:
        known = vault.ledger.latest(Session, own_id)
        session = (
            known.record
            if known
            else Session(
                agent=request.agent,
                agent_session=request.session,
                started_at=write.now,
                last_event_at=write.now,
            )
        )
        write.append(
            own_id,
            session.serving(served, is_in_context=is_in_context),
            workspace=ensure_workspace(vault, write, request.workspace),
        )
