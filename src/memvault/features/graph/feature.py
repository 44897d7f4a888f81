"""What the graph registers."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from memvault.core.recall.recall_engine import Proposing, RecallEngine
from memvault.core.vault.api import ProjectionStatus
from memvault.core.vault.projections import Projection
from memvault.core.vault.registry import Chore
from memvault.core.vault.vault import OpenVault
from memvault.domain.engines import Engine
from memvault.domain.query import Select

if TYPE_CHECKING:
    from memvault.core.memory.views import Viewer


class Graphs(Projection, RecallEngine):
    """The graphs, their copy in Neo4j, and the engine that walks them."""

    name = "graph"
    engine = Engine.GRAPH

    def chores(self, vault: OpenVault) -> Iterator[Chore]:
        from memvault.features.graph.mirror import push_graphs

        yield partial(push_graphs, vault)

    def search(self, vault: OpenVault, viewer: "Viewer", workspace: str, select: Select) -> Proposing:
        from memvault.features.graph.engine import propose

        return partial(propose, vault, viewer, workspace, select.text or "", select.limit)

    def discard(self, vault: OpenVault) -> None:
        from memvault.features.graph.index import discard_graphs

        discard_graphs(vault)

    def status(self, vault: OpenVault) -> ProjectionStatus:
        from memvault.features.graph.mirror import status_of

        return status_of(vault)

    def resync(self, vault: OpenVault) -> None:
        from memvault.features.graph.mirror import resync

        resync(vault)


FEATURE = Graphs()
