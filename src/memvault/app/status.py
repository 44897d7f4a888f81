"""What the vault holds, and what it is busy with."""

from importlib.metadata import version

from memvault.app.backup_daily import reminders
from memvault.app.checkpoints import last_restoration
from memvault.app.concerns import concerns
from memvault.app.dispatch import handles
from memvault.app.review_items import open_items
from memvault.app.review_proposals import open_proposals
from memvault.app.vault import OpenVault
from memvault.app.workspaces import workspace_names
from memvault.domain.contract import OWNER_CONTRACT, Caller
from memvault.projections.search.gate import Gate
from memvault.protocol.base import Request
from memvault.protocol.upkeep import STATUS, JobGroup, StatusReply, WorkspaceStatus
from memvault.store.migrations import FORMAT_VERSION


@handles(STATUS)
def status(vault: OpenVault, caller: Caller, request: Request) -> StatusReply:
    workspaces = (
        WorkspaceStatus(
            name=name,
            sources=vault.sources.of(workspace).by_state,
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


def recallable_count(vault: OpenVault, workspace: str) -> int:
    position, now = vault.ledger.head().position, vault.ledger.now()
    return Gate(vault.corpus(workspace), OWNER_CONTRACT).allow(position, now).count
