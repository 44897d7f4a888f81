"""Throwing the projections away and making them again from the ledger, with no parser or model."""

from memvault.core.vault.api import REBUILD, ProjectionState, ProjectionStatus, RebuildReply
from memvault.core.vault.dispatch import handles
from memvault.core.vault.registry import Projection
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.contract import LOCAL_OWNER, Caller
from memvault.domain.operation import Request
from memvault.features.health.status import recallable_count
from memvault.features.pages.plan import pages_of


@handles(REBUILD)
def rebuild(vault: OpenVault, caller: Caller, request: Request) -> RebuildReply:
    vault.index.discard()
    vault.claims.discard()
    pages_of(vault).discard()
    for workspace in workspace_names(vault):
        vault.graphs.discard(workspace)
    counts = [recallable_count(vault, workspace) for workspace in workspace_names(vault)]
    return RebuildReply(workspaces=len(counts), memories=sum(counts))


PROJECTION = Projection(
    status=lambda vault: ProjectionStatus(
        name="search", state=ProjectionState.CURRENT, detail="It catches up before it answers."
    ),
    resync=lambda vault: rebuild(vault, LOCAL_OWNER, Request()),
)
