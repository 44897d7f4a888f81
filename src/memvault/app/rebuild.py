"""Throwing the projections away and making them again from the ledger, with no parser or model."""

from memvault.app.dispatch import handles
from memvault.app.following import Projection
from memvault.app.pages.projection import pages_of
from memvault.app.status import recallable_count
from memvault.app.vault import OpenVault
from memvault.app.workspaces import workspace_names
from memvault.domain.contract import LOCAL_OWNER, Caller
from memvault.protocol.base import Request
from memvault.protocol.projections import ProjectionState, ProjectionStatus
from memvault.protocol.upkeep import REBUILD, RebuildReply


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
