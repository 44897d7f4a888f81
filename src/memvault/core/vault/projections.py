"""What the core asks of a projection, and what the owner sees of them: their lag, and a resync."""

from abc import abstractmethod
from contextlib import suppress
from typing import ClassVar

from memvault.core.vault.api import PROJECTIONS, RESYNC, ProjectionsReply, ProjectionStatus, ResyncRequest
from memvault.core.vault.dispatch import handles
from memvault.core.vault.registry import Feature, features
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.operation import Request
from memvault.errors import MemvaultError, NotFound


class Projection(Feature):
    """A feature that keeps a copy of the ledger's content, which can be deleted and made again."""

    name: ClassVar[str]

    @abstractmethod
    def status(self, vault: OpenVault) -> ProjectionStatus:
        """It is quick, and waits for no other service."""

    @abstractmethod
    def resync(self, vault: OpenVault) -> None:
        """Asking twice does no harm."""

    def catch_up(self, vault: OpenVault, workspace: str) -> None:
        """Does now what the next question would have to wait for."""

    def refresh_copies(self, vault: OpenVault) -> None:
        """Takes out of its readable copies whatever was just withheld."""

    def discard(self, vault: OpenVault) -> None:
        """Throws away all that it can make again from the ledger."""


def projections() -> list[Projection]:
    return [each for each in features() if isinstance(each, Projection)]


def after_withholding(vault: OpenVault) -> None:
    """If a copy cannot be refreshed now, its next sync does it, or says why it cannot."""
    for projection in projections():
        with suppress(MemvaultError):
            projection.refresh_copies(vault)


@handles(PROJECTIONS)
def list_projections(vault: OpenVault, caller: Caller, request: Request) -> ProjectionsReply:
    return ProjectionsReply(projections=tuple(each.status(vault) for each in projections()))


@handles(RESYNC)
def resync(vault: OpenVault, caller: Caller, request: ResyncRequest) -> ProjectionStatus:
    by_name = {each.name: each for each in projections()}
    if request.name not in by_name:
        raise NotFound(f"name: the projections are {', '.join(by_name)}.")
    by_name[request.name].resync(vault)
    return by_name[request.name].status(vault)
