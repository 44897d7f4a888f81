"""What a session is told: a brief at its start, its map after a compaction, pointers for a prompt."""

import secrets
from collections.abc import Iterable
from datetime import UTC, datetime

from memvault.app.checkpoints import current_era
from memvault.app.concerns import concerns
from memvault.app.dispatch import handles
from memvault.app.journal.discovery import has_discovery_note
from memvault.app.outcomes.usefulness import promoted
from memvault.app.recall import query
from memvault.app.sessions.archive import Archive, session_id
from memvault.app.sessions.pointers import pointer_to
from memvault.app.sessions.working import active_map, is_readable, readable_sessions
from memvault.app.vault import OpenVault
from memvault.app.workspaces import ensure_workspace, shared_with
from memvault.domain.budget import estimate_tokens
from memvault.domain.contract import Caller, Right
from memvault.domain.framing import frame
from memvault.domain.freshness import Freshness
from memvault.domain.limits import QUERY_CHARS_MAX, RESULTS_MAX
from memvault.domain.prose import stems
from memvault.domain.query import Query, Select
from memvault.domain.risks import risks_in
from memvault.domain.session import Session
from memvault.domain.working_set import Sections, fitted, map_sections
from memvault.protocol.recall import QueryRequest, Result
from memvault.protocol.sessions import CONTEXT, ContextReply, ContextRequest, Occasion

POINTERS_MAX = 4
POINTERS_CONSIDERED = 12
POINTER_TOKENS_MAX = 460
POINTER_SCORE_MIN = 0.3
BRIEF_TOKENS_MAX = 700
BRIEF_CLAIMS = {
    "Preferences": ("preference", 8),
    "Recent decisions": ("decision", 5),
    "Lessons": ("lesson", 3),
}
BRIEF_PROMOTED = 3
_NEVER = datetime.min.replace(tzinfo=UTC)


@handles(CONTEXT)
def context(vault: OpenVault, caller: Caller, request: ContextRequest) -> ContextReply:
    caller.contract.require(Right.READ)
    era = current_era(vault)
    return _for_occasion(vault, caller, request).model_copy(update={"era": era})


def _for_occasion(vault: OpenVault, caller: Caller, request: ContextRequest) -> ContextReply:
    workspace = vault.store.workspace_id(request.workspace)
    own_id = session_id(vault, workspace, request.session)
    session = vault.ledger.latest(Session, own_id)
    if request.occasion is Occasion.PROMPT:
        pointers = _pointers(vault, caller, request, own_id, session.record if session else None)
        _note_served(vault, caller, request, own_id, pointers)
        text = frame("Memory that may bear on this prompt.", pointers.values()) if pointers else ""
        return ContextReply(text=text, working_set_id=own_id)
    if request.occasion is Occasion.COMPACTION:
        has_map = session is not None and is_readable(vault, caller.contract, session)
        return ContextReply(
            text=active_map(vault, session) if session and has_map else "", working_set_id=own_id
        )
    lines = _brief(vault, caller, request, workspace, own_id)
    heading = f"A brief for this project. This session's working_set_id is {own_id}."
    offline_heading = "The last brief for this project; the vault is out of reach now."
    return ContextReply(
        text=frame(heading, lines) if lines else "",
        offline_text=frame(offline_heading, lines) if lines else "",
        working_set_id=own_id,
        project_is_new=not has_discovery_note(vault, workspace),
        warnings=_warnings(vault, caller, own_id),
    )


def _brief(
    vault: OpenVault, caller: Caller, request: ContextRequest, workspace: str, own_id: str
) -> list[str]:
    claims = {heading: _newest(vault, caller, request, *wanted) for heading, wanted in BRIEF_CLAIMS.items()}
    claims["Keeps helping"] = _promoted(vault, caller, request, told=set().union(*claims.values()))
    sections = {heading: list(lines.values())[::-1] for heading, lines in claims.items()}
    lines = fitted(sections | _open_threads(vault, caller, workspace, own_id), BRIEF_TOKENS_MAX)
    served = [memory_id for each in claims.values() for memory_id, line in each.items() if line in lines]
    _note_served(vault, caller, request, own_id, served)
    return lines


def _warnings(vault: OpenVault, caller: Caller, own_id: str) -> tuple[str, ...]:
    """A token that may capture is on one of the owner's machines. A mere reader's need not be."""
    is_owners = Right.CAPTURE in caller.contract.rights
    return tuple(concern.message for concern in concerns(vault, own_id)) if is_owners else ()


def _pointers(
    vault: OpenVault, caller: Caller, request: ContextRequest, own_id: str, session: Session | None
) -> dict[str, str]:
    prompt = (request.prompt or "")[:QUERY_CHARS_MAX]
    if not stems(prompt):
        return {}
    results = _run(vault, caller, request, Query.select(prompt, limit=POINTERS_CONSIDERED))
    told = [result for result in results if session and result.id in session.in_context]
    pointers: dict[str, str] = {}
    room, compacted_at = POINTER_TOKENS_MAX, (session and session.compacted_at) or _NEVER
    for result in results:
        is_own = result.citations[0].source_id == own_id and result.valid_from > compacted_at
        is_told = any(result.text in each.text or each.text in result.text for each in told)
        line = pointer_to(result, prompt)
        if (
            result.score >= POINTER_SCORE_MIN
            and not is_own
            and not is_told
            and estimate_tokens(line) <= room
            and len(pointers) < POINTERS_MAX
        ):
            pointers[result.id] = line
            told.append(result)
            room -= estimate_tokens(line)
    return pointers


def _newest(
    vault: OpenVault, caller: Caller, request: ContextRequest, claim_type: str, limit: int
) -> dict[str, str]:
    return {
        result.id: pointer_to(result)
        for result in _run(vault, caller, request, Query.select(type=claim_type, limit=limit))
    }


def _promoted(vault: OpenVault, caller: Caller, request: ContextRequest, told: set[str]) -> dict[str, str]:
    """Unasked for, so only what is fresh and looks harmless."""
    workspaces = map(vault.store.workspace_id, (request.workspace, *shared_with(vault, caller.contract)))
    ids = [each for workspace in workspaces for each in promoted(vault, workspace) if each not in told]
    if not ids:
        return {}
    wanted = Query(steps=(Select(ids=tuple(ids[:RESULTS_MAX]), statuses=(Freshness.FRESH,)),))
    harmless = {r.text: r for r in _run(vault, caller, request, wanted) if not risks_in(r.text)}
    return {result.id: pointer_to(result) for result in list(harmless.values())[:BRIEF_PROMOTED]}


def _run(vault: OpenVault, caller: Caller, request: ContextRequest, wanted: Query) -> tuple[Result, ...]:
    return query(
        vault, caller, QueryRequest(workspace=request.workspace, query=wanted, include_shared=True)
    ).results


def _open_threads(vault: OpenVault, caller: Caller, workspace: str, own_id: str) -> Sections:
    others = (
        entry
        for entry in readable_sessions(vault, caller.contract, workspace)
        if entry.subject != own_id and entry.record.goal
    )
    last = next(others, None)
    if last is None:
        return {}
    archive = Archive(vault, last.subject)
    sections = map_sections(archive.events(), last.record.goal, archive.text_of)
    # These lines never passed admission, so the policy's test for risk is applied here.
    goal, errors, steps = (
        [line for line in sections[name] if not risks_in(line)] for name in ("Goal", "Errors", "Next steps")
    )
    threads = [*errors[-2:], *steps[-3:]]
    heading = f"Left open in the last session (working_set_id {last.subject})"
    return {heading: [*goal[:1], *threads]} if threads else {}


def _note_served(
    vault: OpenVault, caller: Caller, request: ContextRequest, own_id: str, memory_ids: Iterable[str]
) -> None:
    """So that they are not injected again, and the agent's echo of them is not taken for evidence."""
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
            own_id, session.serving(served), workspace=ensure_workspace(vault, write, request.workspace)
        )
