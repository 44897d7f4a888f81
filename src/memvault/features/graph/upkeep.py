"""Keeping a vault's graphs up, and pushing them to `graphd` where there is one."""

from contextlib import suppress

from memvault.core.vault.api import ProjectionState, ProjectionStatus
from memvault.core.vault.settings import read_secret
from memvault.core.vault.state import per_vault
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.errors import Damaged, Unavailable
from memvault.features.graph.index import discard_graphs, graph_in
from memvault.features.graph.mirror import Graphd, Mirror

REST_SECONDS = 1
RETRY_SECONDS = 3


@per_vault
def mirror_of(vault: OpenVault) -> Mirror | None:
    """The graphs' copy in Neo4j, where there is one."""
    graph = vault.settings.graph

    def token() -> str:
        return (
            read_secret(graph.token_file, "graph.token_file").get_secret_value() if graph.token_file else ""
        )

    return Mirror(vault, Graphd(graph.url, token, graph.timeout_seconds)) if graph.url else None


def push_graphs(vault: OpenVault) -> float:
    """A server's chore. Returns the seconds to rest."""
    workspaces, mirror = [], mirror_of(vault)
    for workspace in workspace_names(vault):
        with suppress(Damaged):  # One damaged workspace must not hold the others back.
            graph_in(vault, workspace)
            workspaces.append(workspace)
    try:
        return REST_SECONDS if mirror is None or mirror.push(workspaces) else 0
    except Unavailable:  # The status says why.
        return RETRY_SECONDS


def status_of(vault: OpenVault) -> ProjectionStatus:
    mirror = mirror_of(vault)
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


def resync(vault: OpenVault) -> None:
    discard_graphs(vault)
    if mirror := mirror_of(vault):
        mirror.clear()
        mirror.push(workspace_names(vault))  # The first batches. A server's chore sends the rest.
