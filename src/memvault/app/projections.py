"""Every projection, as the owner sees it: how far it lags, and a resync that can be asked for twice."""

from collections.abc import Callable
from typing import NamedTuple

from memvault.app.dispatch import handles
from memvault.app.rebuild import rebuild
from memvault.app.vault import OpenVault
from memvault.domain.contract import LOCAL_OWNER, Caller
from memvault.domain.errors import NotFound
from memvault.protocol.base import Request
from memvault.protocol.projections import (
    PROJECTIONS,
    RESYNC,
    ProjectionsReply,
    ProjectionState,
    ProjectionStatus,
    ResyncRequest,
)


class Projection(NamedTuple):
    status: Callable[[OpenVault], ProjectionStatus]
    """It must be quick, and wait for no other service."""
    resync: Callable[[OpenVault], object]


def _search_status(vault: OpenVault) -> ProjectionStatus:
    return ProjectionStatus(
        name="search", state=ProjectionState.CURRENT, detail="It catches up before it answers."
    )


_BY_NAME = {
    "search": Projection(_search_status, lambda vault: rebuild(vault, LOCAL_OWNER, Request())),
}


@handles(PROJECTIONS)
def list_projections(vault: OpenVault, caller: Caller, request: Request) -> ProjectionsReply:
    return ProjectionsReply(projections=tuple(each.status(vault) for each in _BY_NAME.values()))


@handles(RESYNC)
def resync(vault: OpenVault, caller: Caller, request: ResyncRequest) -> ProjectionStatus:
    if request.name not in _BY_NAME:
        raise NotFound(f"name: the projections are {', '.join(_BY_NAME)}.")
    _BY_NAME[request.name].resync(vault)
    return _BY_NAME[request.name].status(vault)
