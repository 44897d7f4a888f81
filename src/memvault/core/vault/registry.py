"""What every projection offers, and the list of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import NamedTuple

from memvault.core.vault.api import ProjectionStatus
from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Purge

Chore = Callable[[], float]
"""Work that is done again and again. It returns the seconds to rest."""

_MODULE_BY_NAME = {
    "search": "core.search.rebuild",
    "pages": "features.pages.feature",
    "graph": "features.graph.feature",
    "hindsight": "features.hindsight.feature",
}


class OutstandingCopy(NamedTuple):
    name: str
    """As the certificate says it, with what clears it."""
    is_retried: bool


@dataclass(frozen=True)
class Projection:
    status: Callable[[OpenVault], ProjectionStatus]
    """It is quick, and waits for no other service."""
    resync: Callable[[OpenVault], object]
    """Asking twice does no harm."""
    follower: Callable[[OpenVault], Chore | None] = lambda vault: None
    """What a server runs to keep it up."""
    forget: Callable[[OpenVault, Entry[Purge]], Iterable[OutstandingCopy]] = lambda vault, purge: ()
    """Clears its copies of what was purged, and names those that it could not."""


def all_projections() -> dict[str, Projection]:
    """Loaded late, since every write passes through a module that needs them only for a purge."""
    return {name: import_module(f"memvault.{module}").PROJECTION for name, module in _MODULE_BY_NAME.items()}
