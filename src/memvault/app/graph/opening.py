"""Opening a walk over one workspace's graph for one caller."""

import numpy as np

from memvault.app.vault import OpenVault
from memvault.app.views import Viewer
from memvault.domain.names import TypeStage
from memvault.projections.graph.walking import Walk
from memvault.projections.search.gate import Allowed


def open_walk(vault: OpenVault, viewer: Viewer, workspace: str, allowed: Allowed) -> Walk:
    graph, types = vault.graphs.of(workspace), viewer.vocabulary.types
    experimental = (name for name, stage in types.items() if stage is TypeStage.EXPERIMENTAL)
    unwanted = np.array([graph.numbering.of("claim type", name) for name in experimental], np.int64)
    return Walk(graph, allowed, graph.touching, unwanted_claim_types=unwanted)
