"""Types of claim grow by review: candidate, experimental, stable, deprecated."""

from memvault.app.claims.vocabulary import record_type, vocabulary_of
from memvault.app.dispatch import handles
from memvault.app.vault import OpenVault
from memvault.app.workspaces import ensure_workspace
from memvault.domain.claim import Candidate
from memvault.domain.contract import Caller
from memvault.protocol.base import WorkspaceRequest
from memvault.protocol.governing import STAGE_TYPE, TYPES, StageTypeRequest, TypesReply


@handles(TYPES)
def list_types(vault: OpenVault, caller: Caller, request: WorkspaceRequest) -> TypesReply:
    workspace = vault.store.workspace_id(request.workspace)
    vocabulary, known = vocabulary_of(vault, workspace), vault.claims.of(workspace)
    waiting = filter(None, (vault.ledger.at(Candidate, position) for position in known.candidates.values()))
    names = {
        *vocabulary.types,
        *(claim.type for claim in known.claims.values()),
        *(e.record.claim.type for e in waiting),
    }
    return TypesReply(types={name: vocabulary.stage_of(name) for name in sorted(names)})


@handles(STAGE_TYPE)
def stage_type(vault: OpenVault, caller: Caller, request: StageTypeRequest) -> TypesReply:
    with vault.ledger.writing("type", request.workspace, request.idempotency_key) as write:
        if not write.is_repeat:
            record_type(
                vault, write, ensure_workspace(vault, write, request.workspace), request.type, request.stage
            )
    return list_types(vault, caller, request)
