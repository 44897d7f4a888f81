"""The Python library. It behaves the same on a local vault and on a server.

A method that only sends an operation is one line here. A capability whose client does more has a class of
its own, in its `client`. Whatever is slow to load is imported by the method that needs it.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from memvault.client.connection import Connection, PathLike
from memvault.client.methods import Method
from memvault.core.forgetting import api as forgetting
from memvault.core.memory.client import MemoryMethods
from memvault.core.recall import api as recalling
from memvault.core.sources.client.library import SourceMethods
from memvault.core.vault import api as upkeep
from memvault.domain.contract import Right
from memvault.domain.fields import checked_input, local_path
from memvault.domain.operation import DEFAULT_WORKSPACE
from memvault.domain.query import Receipt
from memvault.features.access.client import AccessMethods
from memvault.features.backups.client.library import BackupMethods
from memvault.features.export.api import ExportReport, LoadReport
from memvault.features.files.client import FileMethods
from memvault.features.graph import api as graph
from memvault.features.health.client.library import HealthMethods
from memvault.features.hindsight import api as hindsight
from memvault.features.histories.api import HistoryPlan, HistoryReport
from memvault.features.journal.client import JournalMethods
from memvault.features.outcomes import api as outcomes
from memvault.features.pages.client.library import PageMethods
from memvault.features.proofs import api as proofs
from memvault.features.sessions import api as sessions
from memvault.features.workers import api as workers

if TYPE_CHECKING:
    from memvault.client.shell.shell import Shell


def _within_a_project(vault: Connection, include_shared: bool | None) -> bool:
    return vault.in_project if include_shared is None else include_shared


def _as_text(_: Connection, values: dict[str, object] | None) -> dict[str, str]:
    return {name: str(value) for name, value in (values or {}).items()}  # JSON has no `inf`.


class Vault(
    MemoryMethods,
    AccessMethods,
    BackupMethods,
    FileMethods,
    HealthMethods,
    JournalMethods,
    PageMethods,
    SourceMethods,
):
    """The vault in `home`, or the server at `url`. What is left out comes from the settings.

    Every method works in `workspace`, and raises a `MemvaultError` that names its cause. A time or one of
    a set of values can also be given as text. `include_shared` is on by default within a project.
    """

    # Recall

    recall = Method(recalling.RECALL, "query", include_shared=_within_a_project)
    ask = Method(recalling.ASK, "question", include_shared=_within_a_project)
    query = Method(recalling.QUERY, "query")
    prove = Method(
        proofs.PROVE, "question", "`memvault.check_proof` checks its JSON.", include_shared=_within_a_project
    )

    def replay(self, receipt_or_id: Receipt | str) -> recalling.ReplayReply:
        """Run a receipt again, or the query of a derived claim, and say whether the answer is the same."""
        field = "id" if isinstance(receipt_or_id, str) else "receipt"
        return self.call(recalling.REPLAY, workspace=self.workspace, **{field: receipt_or_id})

    # Forgetting

    plan_forget = Method(forgetting.PLAN_PURGE, "target")
    forget = Method(forgetting.PURGE, "target", "A source is named by its id or its label.")
    certificate = Method(forgetting.CERTIFY, "purge")
    revoke = Method(forgetting.REVOKE, "target revoked")
    hold = Method(forgetting.HOLD, "source held", "Nothing of it can then be purged.")
    expire = Method(forgetting.EXPIRE, note="The vault does so by itself once a day.")

    # Upkeep

    verify = Method(upkeep.VERIFY)
    rebuild = Method(upkeep.REBUILD)
    list_projections = Method(upkeep.PROJECTIONS)
    resync = Method(upkeep.RESYNC, "name", "An outside one goes on in the server's background.")
    provider_status = Method(upkeep.PROVIDER)
    policy = Method(upkeep.SHOW_POLICY)
    set_policy = Method(upkeep.SET_POLICY, "values", "Write them as the settings are.", values=_as_text)
    list_workers = Method(workers.WORKERS)

    def run_jobs(self, *, retry: bool = False) -> upkeep.RunJobsReply:
        """Run the jobs of every workspace until none is waiting."""
        reply = self.backend.call(upkeep.RUN_JOBS, upkeep.RunJobsRequest(retry=retry))
        while reply.remaining:
            reply = self.backend.call(upkeep.RUN_JOBS, upkeep.RunJobsRequest())
        return reply

    def pause_provider(self, paused: bool = True) -> upkeep.ProviderReply:
        """While it is paused, nothing is sent to it and its jobs wait."""
        return self.call(upkeep.PAUSE, paused=paused)

    def clock(self, *, confirm: bool = False) -> upkeep.ClockReply:
        """The vault's clock, and any doubt about it. `confirm` says that it is right."""
        return self.call(upkeep.CONFIRM_CLOCK if confirm else upkeep.SHOW_CLOCK)

    # Sessions

    capture = Method(sessions.CAPTURE, "events", "Each names its workspace. Returns once they are durable.")
    session_context = Method(sessions.CONTEXT, "session")
    list_sessions = Method(sessions.SESSIONS, note="The most recently active come first.")
    working_search = Method(sessions.WORKING_SEARCH, "working_set_id query")
    working_open = Method(sessions.WORKING_OPEN, "working_set_id event")
    working_pin = Method(sessions.WORKING_PIN, "working_set_id event")
    working_map = Method(sessions.WORKING_MAP, "working_set_id")

    # Outcomes

    open_episode = Method(outcomes.OPEN_EPISODE, "task", "Give its id to `recall`, then to `report_outcome`.")
    report_outcome = Method(outcomes.REPORT_OUTCOME, "episode outcome")
    show_episode = Method(outcomes.SHOW_EPISODE, "episode")
    list_episodes = Method(outcomes.LIST_EPISODES, note="A token sees only those that it opened.")
    consolidate = Method(outcomes.CONSOLIDATE)
    summarize = Method(outcomes.SUMMARIZE, "topic", "The provider's claims go through admission.")
    dream = Method(outcomes.DREAM, note="The provider's claims go through admission.")

    # The graph

    neighbours = Method(graph.NEIGHBOURS, "entity", "The nearest come first, and among those the newest.")
    paths = Method(graph.PATHS, "start goal", "Edges count in either direction. The shortest comes first.")
    timeline = Method(graph.TIMELINE, "entity", "The oldest comes first.")
    explain_path = Method(graph.EXPLAIN, "*edges", "It says whether and when they were all true together.")
    entities = Method(graph.ENTITIES)
    ontology = Method(graph.ONTOLOGY, note="`limit` counts only those in shadow.")
    rename_term = Method(graph.RENAME_TERM, "name target", "It waits for the owner's review.")

    # Hindsight

    hindsight_status = Method(hindsight.HINDSIGHT_STATUS)
    plan_hindsight = Method(hindsight.HINDSIGHT_PLAN, note="It changes nothing.")

    def sync_hindsight(
        self,
        *,
        rebuild: bool = False,
        on_step: Callable[[hindsight.HindsightStatus], object] = lambda status: None,
    ) -> hindsight.HindsightStatus:
        """Bring Hindsight in line with the ledger, as far as the budget allows."""
        start = hindsight.SyncStart.FROM_NOTHING if rebuild else hindsight.SyncStart.FROM_A_LISTING
        status = self.call(hindsight.HINDSIGHT_SYNC, start=start)
        while status.is_under_way:
            on_step(status)
            status = self.call(hindsight.HINDSIGHT_SYNC)
        return status

    # Past conversations

    def plan_history(self, *paths: PathLike) -> HistoryPlan:
        """Say what `import_history` would do, and write nothing."""
        from memvault.features.histories.client.importing import plan_history

        workspace = DEFAULT_WORKSPACE if self.in_project else self.workspace
        return plan_history(paths, workspace=workspace, home=self.settings.home)

    def import_history(self, *paths: PathLike) -> HistoryReport:
        """Import agents' transcripts, each into its project, and chat exports.

        Those go to the workspace that the vault was opened with by name, else to `default`.
        """
        from memvault.features.histories.client.importing import import_history

        return import_history(self, paths)

    # Exports

    def export(self, directory: PathLike, *, with_secrets: bool = False) -> ExportReport:
        """Write every workspace, unsealed, to a folder on this machine, or update an earlier export.

        Files and sessions have their secrets masked, unless `with_secrets` asks for their exact bytes.
        """
        from memvault.features.export.writing import write_export

        return write_export(self.backend.call, local_path(directory), with_secrets=with_secrets)

    def load_export(self, directory: PathLike) -> LoadReport:
        """Fill this vault, which must be empty, from an export on this machine. All of it loads, or none."""
        from memvault.features.export.uploading import load_export

        return load_export(self.backend.call, local_path(directory))

    # The shell

    def shell(self, *, read_only: bool = False, as_agent: bool = True, **limits: float) -> "Shell":
        """A virtual bash over the workspace's files. A token that may not write gets a read-only one.

        What it writes is an agent's word, even under the owner's token, unless `as_agent` is false.
        The `limits` are `seconds`, `memory_mib`, `commands`, `changes`, `written_mib` and `output_chars`.
        """
        from memvault.client.shell.shell import Shell
        from memvault.client.shell.wire import ShellLimits

        with checked_input():
            checked = ShellLimits.model_validate(limits)
        may_write = Right.WRITE in self.whoami().contract.rights
        return Shell(self, checked, read_only=read_only or not may_write, as_agent=as_agent)
