"""Opening a walk over a graph for one caller."""

import numpy as np

from memvault.app.views import Viewer
from memvault.domain.names import TypeStage
from memvault.projections.graph.edges import Graph
from memvault.projections.graph.walking import Walk
from memvault.projections.search.gate import Allowed


def open_walk(graph: Graph, viewer: Viewer, allowed: Allowed) -> Walk:
    """As in recall, claims of an experimental type are left out."""
    experimental = (
        name for name, stage in viewer.vocabulary.types.items() if stage is TypeStage.EXPERIMENTAL
    )
    unwanted = np.array([graph.numbering.claim_type(name) for name in experimental], np.int64)
    return Walk(graph, allowed, graph.touching, unwanted_claim_types=unwanted)
