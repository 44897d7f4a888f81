"""What the operations that write memories share: one idempotent write, and a reply made from the ledger.

A decision holds for a source or a memory as it was shown, and is refused once that has changed.
"""

from collections.abc import Callable, Sequence
from datetime import datetime

from memvault.core.memory.admission import decide
from memvault.core.memory.api import WriteOutcome, WriteReply
from memvault.core.memory.views import Viewer, open_viewer
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.vault.jobs import work_through
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import ensure_workspace
from memvault.domain.admission import Reason
from memvault.domain.claim import UNADMITTED_KINDS, Attestation, Candidate, CandidateState, Claim, Unadmitted
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry, IdKind, R, Written, new_id
from memvault.domain.job import Priority
from memvault.domain.memory import Memory, ReplacedBy
from memvault.domain.memory_view import MemoryView
from memvault.domain.operation import WriteRequest
from memvault.domain.source import Source
from memvault.errors import InvalidInput
from memvault.store.jobs import JobFilter

JOB_SECONDS_MAX = 600
MEANING_REPAIR = "The meaning check failed: keep closer to the words that were used, and add nothing to them."

_OUTCOME_BY_STATE = {
    CandidateState.PENDING_VERIFICATION: WriteOutcome.PENDING_VERIFICATION,
    CandidateState.QUARANTINED: WriteOutcome.WAITING,
    CandidateState.ADMITTED: WriteOutcome.ADMITTED,
}


def write_memories(
    vault: OpenVault,
    caller: Caller,
    request: WriteRequest,
    act: Callable[[MemoryWriter], Written],
    notices: Sequence[str] = (),
) -> WriteReply:
    """Returns once what `act` wrote is judged and can be recalled."""
    key = (type(request).__name__, caller.name, request.workspace, request.idempotency_key)
    with vault.ledger.writing(*key) as write:
        if not write.is_repeat:
            workspace = ensure_workspace(vault, write, request.workspace)
            with memory_writer(vault, write, workspace, Priority.AWAITED) as writer:
                written = act(writer)
            write.append(new_id(IdKind.WRITE), written)
        written = vault.ledger.written_with(Written, write)[0].record
    return reply_to(vault, caller, request.workspace, written, notices)


def reply_to(
    vault: OpenVault, caller: Caller, workspace: str, written: Written, notices: Sequence[str] = ()
) -> WriteReply:
    stuck = finish_jobs(vault, workspace)
    viewer = open_viewer(vault, caller.contract, workspace)
    memories = [viewer.view(entry) for entry in map(viewer.find, written.memories) if entry]
    candidate = vault.ledger.latest_any(UNADMITTED_KINDS, written.memories[0])
    outcome = (
        _OUTCOME_BY_STATE.get(candidate.record.state, WriteOutcome.REJECTED)
        if candidate
        else WriteOutcome.ADMITTED
    )
    # As this caller sees it.
    is_disputed = any(rival.preferred for memory in memories for rival in memory.conflicts)
    if candidate and is_disputed:
        outcome = WriteOutcome.WAITING
    reasons = candidate.record.reasons if candidate else ()
    if Reason.CONFLICT in reasons and not is_disputed:
        reasons = _reasons_without_a_rival(vault, written.memories[0])
    masked = [f"{written.secrets} secret(s) were masked."] if written.secrets else []
    return WriteReply(
        outcome=outcome,
        id=written.memories[0],
        reasons=(
            *(reason.explanation for reason in reasons),
            *_repairs(candidate.record if candidate else None),
        ),
        memories=tuple(memories),
        superseded=_superseded(vault, viewer, written),
        notices=(*notices, *masked, *stuck),
    )


def finish_jobs(vault: OpenVault, workspace_name: str) -> tuple[str, ...]:
    """Run the jobs that a caller waits for, and say which could not run."""
    awaited = JobFilter(workspace=vault.store.workspace_id(workspace_name), priority=Priority.AWAITED)
    return work_through(vault, awaited, JOB_SECONDS_MAX).notices


def _repairs(proposed: Unadmitted | None) -> list[str]:
    verification = proposed.verification if isinstance(proposed, Candidate) else None
    if proposed is None or verification is None or Reason.UNSUPPORTED not in proposed.reasons:
        return []
    return [mismatch.repair for mismatch in verification.mismatches] or [MEANING_REPAIR]


def _reasons_without_a_rival(vault: OpenVault, claim_id: str) -> tuple[Reason, ...]:
    """Any difference from a claim that met none would confirm a guess at a withheld value."""
    signals = vault.ledger.history(Attestation, claim_id)[0].record.signals
    return decide(signals.model_copy(update={"conflict": False})).reasons if signals else ()


def _superseded(vault: OpenVault, viewer: Viewer, written: Written) -> tuple[MemoryView, ...]:
    ids = list(written.withdrawn)
    if (entry := vault.ledger.latest(Claim, written.memories[0])) and entry.parent:
        neighbours = vault.ledger.children(Claim, entry.parent)
        ids += [
            each.subject
            for each in neighbours
            if each.record.superseded_by == entry.subject and not each.record.merged_into
        ]
    linked = (viewer.find(each) for each in vault.ledger.subjects_under(ReplacedBy, written.memories[0]))
    ids += (entry.subject for entry in linked if entry and entry.record.successor == written.memories[0])
    return tuple(viewer.view(entry) for entry in map(viewer.find, dict.fromkeys(ids)) if entry)


def require_unchanged_source(vault: OpenVault, source: Entry[Source], since: datetime | None) -> None:
    def state(each: Source) -> object:
        return each.snapshot, each.revoked, each.on_hold, each.sensitivity, each.domain, each.reliability

    _require_unchanged(vault, source, since, state, source.record.label)


def require_unchanged_memory(vault: OpenVault, memory: Entry[Memory], since: datetime | None) -> None:
    def state(each: Memory) -> object:
        return each.text, each.is_revoked, each.withdrawal, each.valid_to

    _require_unchanged(vault, memory, since, state, memory.subject)


def _require_unchanged(
    vault: OpenVault, entry: Entry[R], since: datetime | None, state: Callable[[R], object], name: str
) -> None:
    """Every version counts: what was reinstated and revoked again is not what was shown."""
    if since is None or entry.recorded_at == since:
        return
    versions = vault.ledger.history(type(entry.record), entry.subject)
    shown = [each for each in versions if each.recorded_at <= since][-1:]
    later = [each for each in versions if each.recorded_at > since]
    if not shown or any(state(each.record) != state(shown[0].record) for each in later):
        raise InvalidInput(
            f"{name} has changed since it was shown, so it is left as it is. Look again, and then decide."
        )
