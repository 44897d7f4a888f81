"""The reports on a vault. Each shows its own part of the one list of checks."""

from importlib.metadata import version

from memvault.core.memory.review_queues import open_items, open_proposals
from memvault.core.search.index import recallable_count
from memvault.core.sources.catalogue import sources_in
from memvault.core.vault.dispatch import handles
from memvault.core.vault.epochs import last_restoration
from memvault.core.vault.registry import Examination, Shown, health_checks, health_problems
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.contract import Caller
from memvault.domain.operation import Request
from memvault.features.backups.checks import is_key_saved, off_disk_backup_at
from memvault.features.health.api import (
    DOCTOR,
    SAFEGUARDS,
    STATUS,
    Check,
    DoctorReply,
    JobGroup,
    Safeguards,
    StatusReply,
    WorkspaceStatus,
)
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
        warnings=health_problems(vault, Shown.AS_WARNING),
        reminders=health_problems(vault, Shown.AS_REMINDER),
    )


@handles(DOCTOR)
def doctor(vault: OpenVault, caller: Caller, request: Request) -> DoctorReply:
    checks = _results(vault, Shown.BY_DOCTOR)
    return DoctorReply(ok=all(check.ok for check in checks), checks=checks)


@handles(SAFEGUARDS)
def safeguards(vault: OpenVault, caller: Caller, request: Request) -> Safeguards:
    return Safeguards(
        configuration=_results(vault, Shown.BY_READINESS),
        is_stack=vault.settings.workers.broker_url is not None,
        off_disk_backup_at=off_disk_backup_at(vault),
        recovery_key_exported=is_key_saved(vault),
    )


def warned_topics(vault: OpenVault) -> dict[str, bool]:
    """For each topic that a warning can have, whether one stands."""
    examination, checks = Examination(vault, Shown.AS_WARNING), health_checks(Shown.AS_WARNING)
    raised = {check.topic for check in checks if any(check.problems(examination))}
    return {check.topic: check.topic in raised for check in checks}


def _results(vault: OpenVault, shown: Shown) -> tuple[Check, ...]:
    found = ((check, " ".join(check.problems(Examination(vault, shown)))) for check in health_checks(shown))
    return tuple(
        Check(name=check.name, ok=not problems, detail=problems or check.when_well(vault))
        for check, problems in found
    )
