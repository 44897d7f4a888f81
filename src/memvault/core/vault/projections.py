"""Projections as the owner sees them: how far each lags, and a resync that can be asked for twice."""

from abc import abstractmethod
from typing import ClassVar

from memvault.core.vault.api import PROJECTIONS, RESYNC, ProjectionsReply, ProjectionStatus, ResyncRequest
from memvault.core.vault.dispatch import handles
from memvault.core.vault.registry import Feature, features
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.operation import Request
from memvault.errors import NotFound


class Projection(Feature):
    """A feature that keeps a copy of the ledger's content, which can be deleted and made again."""

    name: ClassVar[str]

    @abstractmethod
    def status(self, vault: OpenVault) -> ProjectionStatus:
        """It is quick, and waits for no other service."""

    @abstractmethod
    def resync(self, vault: OpenVault) -> None:
        """Asking twice does no harm."""


def all_projections() -> dict[str, Projection]:
    return {each.name: each for each in features() if isinstance(each, Projection)}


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
