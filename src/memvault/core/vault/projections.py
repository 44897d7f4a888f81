"""Every projection, as the owner sees it: how far it lags, and a resync that can be asked for twice."""

from memvault.core.vault.api import PROJECTIONS, RESYNC, ProjectionsReply, ProjectionStatus, ResyncRequest
from memvault.core.vault.dispatch import handles
from memvault.core.vault.registry import all_projections
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.operation import Request
from memvault.errors import NotFound


@handles(PROJECTIONS)
def list_projections(vault: OpenVault, caller: Caller, request: Request) -> ProjectionsReply:
    return ProjectionsReply(projections=tuple(each.status(vault) for each in all_projections().values()))


@handles(RESYNC)
def resync(vault: OpenVault, caller: Caller, request: ResyncRequest) -> ProjectionStatus:
    projections = all_projections()
    if request.name not in projections:
        raise NotFound(f"name: the projections are {', '.join(projections)}.")
    projections[request.name].resync(vault)
    return projections[request.name].status(vault)
