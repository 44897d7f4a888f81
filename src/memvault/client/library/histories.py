from memvault.client.histories.plan import HistoryPlan, HistoryReport
from memvault.client.library.connection import PathLike
from memvault.client.library.sessions import Sessions
from memvault.protocol.base import DEFAULT_WORKSPACE


class Histories(Sessions):
    def plan_history(self, *paths: PathLike) -> HistoryPlan:
        """Say what `import_history` would do, and write nothing."""
        from memvault.client.histories.importing import plan_history

        workspace = DEFAULT_WORKSPACE if self.in_project else self.workspace
        return plan_history(paths, workspace=workspace, home=self.settings.home)

    def import_history(self, *paths: PathLike) -> HistoryReport:
        """Import agents' transcripts, each into its project, and chat exports.

        Those go to the workspace that the vault was opened with by name, else to `default`.
        """
        from memvault.client.histories.importing import import_history

        return import_history(self, paths)
