"""What the vault holds, and what it is busy with."""

from importlib.metadata import version

from memvault.core.memory.review_queues import open_items, open_proposals
from memvault.core.search.rebuild import recallable_count
from memvault.core.sources.catalogue import sources_in
from memvault.core.vault.api import STATUS, JobGroup, StatusReply, WorkspaceStatus
from memvault.core.vault.dispatch import handles
from memvault.core.vault.epochs import last_restoration
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.contract import Caller
from memvault.domain.operation import Request
from memvault.features.backups.daily import reminders
from memvault.features.health.warnings import concerns
from memvault.store.migrations import FORMAT_VERSION


@handles(STATUS)
def status(vault: OpenVault, caller: Caller, request: Request) -> StatusReply:
    workspaces = (
        WorkspaceStatus(
            name=name,
            sources=sources_in(vault, workspace).by_state,
            memories=recallable_count(vault, workspace),
            to_review=len(open_items(vault, name)) + len(open_proposals(vault, name)),
        )
        for workspace, name in workspace_names(vault).items()
    )
    restoration = last_restoration(vault)
    return StatusReply(
        version=version("memvault"),
        format=FORMAT_VERSION,
        ledger_entries=vault.ledger.head().position,
        workspaces=tuple(sorted(workspaces, key=lambda workspace: workspace.name)),
        jobs=tuple(JobGroup(**count._asdict()) for count in vault.store.jobs.counts()),
        restored_from=restoration.backup if restoration else None,
        warnings=tuple(concern.message for concern in concerns(vault)),
        reminders=tuple(reminders(vault)),
    )
