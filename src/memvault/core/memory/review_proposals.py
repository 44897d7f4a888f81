"""Renames and merges that wait for the owner. Each is a proposed ruling, and a group of its own."""

from memvault.core.memory.api import DecideRequest, Queue, ReviewGroup, RuleRequest, Verdict
from memvault.core.memory.rulings import rule
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.names import Ruling, RulingKind, RulingState

_STATE_BY_VERDICT = {Verdict.APPROVE: RulingState.RATIFIED, Verdict.REJECT: RulingState.DISMISSED}


def open_proposals(vault: OpenVault, workspace_name: str) -> list[ReviewGroup]:
    rulings = vault.ledger.current(Ruling, vault.store.workspace_id(workspace_name))
    return [
        _group(entry.subject, entry.record) for entry in rulings if entry.record.state is RulingState.PROPOSED
    ]


def decide_proposal(vault: OpenVault, caller: Caller, request: DecideRequest, proposal: str) -> None:
    state = _STATE_BY_VERDICT[request.verdict]
    rule(vault, caller, RuleRequest(workspace=request.workspace, id=proposal, state=state))


def _group(ruling_id: str, ruling: Ruling) -> ReviewGroup:
    kind, also = ("relation", "key") if ruling.kind is RulingKind.KEY_ALIAS else ("type", "subject")
    return ReviewGroup(
        id=ruling_id,
        queue=Queue.ONTOLOGY,
        blocked_by=f"The {kind} {ruling.name!r} would become {ruling.target!r}.",
        question=f"Approve to make them one {kind}, and one {also} of claims; reject to keep them apart.",
        count=1,
        items=(),
    )
