"""The Python library. It behaves the same on a local vault and on a server."""

from memvault.client.library.browsing import Browsing
from memvault.client.library.curating import Curating
from memvault.client.library.exporting import Exporting
from memvault.client.library.files import Files
from memvault.client.library.forgetting import Forgetting
from memvault.client.library.governing import Governing
from memvault.client.library.graph import Graph
from memvault.client.library.hindsight import Hindsight
from memvault.client.library.histories import Histories
from memvault.client.library.importing import Importing
from memvault.client.library.journal import Journal
from memvault.client.library.outcomes import Outcomes
from memvault.client.library.pages import Pages
from memvault.client.library.policies import Policies
from memvault.client.library.recalling import Recalling
from memvault.client.library.remembering import Remembering
from memvault.client.library.shells import Shells
from memvault.client.library.upkeep import Upkeep
from memvault.client.library.witnessing import Witnessing
from memvault.client.library.workers import Workers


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
