"""The Python library. It behaves the same on a local vault and on a server."""

from memvault.core.forgetting.client import Forgetting
from memvault.core.memory.client import Curating, Remembering
from memvault.core.recall.client import Recalling
from memvault.core.sources.client.library import Browsing, Importing
from memvault.core.vault.client import Policies, Upkeep
from memvault.features.access.client import Governing
from memvault.features.export.client.library import Exporting
from memvault.features.files.client import Files, Shells
from memvault.features.graph.client import Graph
from memvault.features.hindsight.client import Hindsight
from memvault.features.histories.client.importing import Histories
from memvault.features.journal.client import Journal
from memvault.features.outcomes.client import Outcomes
from memvault.features.pages.client import Pages
from memvault.features.proofs.client.witnessing import Witnessing
from memvault.features.workers.client import Workers


class Vault(
    Recalling,
    Remembering,
    Outcomes,
    Browsing,
    Graph,
    Hindsight,
    Workers,
    Pages,
    Importing,
    Shells,
    Files,
    Curating,
    Forgetting,
    Governing,
    Policies,
    Histories,
    Journal,
    Exporting,
    Upkeep,
    Witnessing,
):
    """The vault in `home`, or the server at `url`. What is left out comes from the settings.

    Every method works in `workspace`, and raises a `MemvaultError` that names its cause.
    """
