"""The graph as one of the projections: enrichment that runs on, and the pushes to `graphd`."""

from contextlib import suppress

from memvault.core.vault.api import ProjectionState, ProjectionStatus
from memvault.core.vault.registry import OutstandingCopy, Projection
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Purge
from memvault.errors import Damaged, Unavailable

REST_SECONDS = 1
RETRY_SECONDS = 3


class GraphKeeper:
    def __init__(self, vault: OpenVault) -> None:
        self._vault = vault

    def __call__(self) -> float:
        workspaces, mirror = [], self._vault.graph_mirror
        for workspace in workspace_names(self._vault):
            with suppress(Damaged):  # One damaged workspace must not hold the others back.
                self._vault.graphs.of(workspace)
                workspaces.append(workspace)
        try:
            return REST_SECONDS if mirror is None or mirror.push(workspaces) else 0
        except Unavailable:  # The status says why.
            return RETRY_SECONDS


def _status(vault: OpenVault) -> ProjectionStatus:
    mirror = vault.graph_mirror
    if mirror is None:
        detail = "Walked in process. It catches up before it answers."
        return ProjectionStatus(name="graph", state=ProjectionState.CURRENT, detail=detail)
    lags = (vault.ledger.last_position(each) - mirror.through.get(each, 0) for each in workspace_names(vault))
    behind = max((0, *lags))
    if outage := mirror.outage:
        detail = f"{outage.cause} Meanwhile the graph is walked in process."
        return ProjectionStatus(name="graph", state=ProjectionState.DOWN, behind=behind, detail=detail)
    state = ProjectionState.BEHIND if behind else ProjectionState.CURRENT
    is_unknown = behind and not mirror.through
    detail = "This process has not yet seen how far Neo4j has got." if is_unknown else "Served from Neo4j."
    return ProjectionStatus(name="graph", state=state, behind=behind, detail=detail)


def _resync(vault: OpenVault) -> None:
    workspaces, mirror = workspace_names(vault), vault.graph_mirror
    for workspace in workspaces:
        vault.graphs.discard(workspace)
    if mirror:
        mirror.clear()
        mirror.push(workspaces)  # The first batches. A server's keeper sends the rest.


def _forget(vault: OpenVault, purge: Entry[Purge]) -> tuple[OutstandingCopy, ...]:
    """Nothing is outstanding even while `graphd` is down: the key of all its numbers went with the purge."""
    if purge.workspace and not purge.record.is_expiry:
        vault.graphs.discard(purge.workspace)
    return ()


PROJECTION = Projection(_status, _resync, GraphKeeper, _forget)
