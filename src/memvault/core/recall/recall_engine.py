"""What a feature implements to propose memories beside the local index."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar

from memvault.core.vault.registry import Feature
from memvault.core.vault.vault import OpenVault
from memvault.domain.engines import Effort, Engine
from memvault.domain.query import Select

if TYPE_CHECKING:
    from memvault.core.memory.views import Viewer

SECONDS_BY_EFFORT = {Effort.FAST: 1.0, Effort.DEEP: 5.0}

Proposing = Callable[[], Sequence[str]]
"""A search that returns ids, best first. It runs in the engine's own thread."""


class RecallEngine(Feature):
    """A feature that proposes ids for a question. The gate checks each of them."""

    engine: ClassVar[Engine]

    @abstractmethod
    def search(self, vault: OpenVault, viewer: "Viewer", workspace: str, select: Select) -> Proposing:
        """It loads the engine's code here, so that no deadline pays for that."""

    def deadline_seconds(self, vault: OpenVault, select: Select) -> float:
        return SECONDS_BY_EFFORT[select.effort]

    def reason_to_skip(self, vault: OpenVault, select: Select) -> str | None:
        return None
