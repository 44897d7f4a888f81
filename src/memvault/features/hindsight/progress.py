"""What any process can know of the sync without asking Hindsight. None of it is content."""

from pydantic import AwareDatetime

from memvault.core.vault.api import ProjectionState
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.forgetting import Purge
from memvault.domain.source import Source
from memvault.domain.value import Value
from memvault.features.hindsight.api import HindsightStatus

NAME = "hindsight"


class Consolidation(Value):
    """Hindsight's drawing of observations from a bank, while it runs."""

    bank: str
    operation: str
    started_at: AwareDatetime


class SyncProgress(Value):
    """How the sync stood after its last step."""

    writer: str = ""
    """Whoever last changed Hindsight. Any other must list it anew."""
    position: int = 0
    held: int = 0
    to_send: int = 0
    to_remove: int = 0
    pending: int = 0
    waits_because: str | None = None
    failure: str | None = None
    unanswered_until: AwareDatetime | None = None
    """Until then, a retain that was never answered may still take effect."""
    consolidation: Consolidation | None = None

    @property
    def is_under_way(self) -> bool:
        return bool(self.to_remove or self.consolidation or (self.to_send and not self.waits_because))


def progress_of(vault: OpenVault) -> SyncProgress:
    marker = vault.store.markers.get(NAME)
    return SyncProgress.model_validate_json(marker) if marker else SyncProgress()


def note_progress(vault: OpenVault, **changes: object) -> None:
    """Call while holding the sync's lock."""
    before = progress_of(vault)
    if (after := before.model_copy(update=changes)) != before:
        vault.store.markers.set(NAME, after.model_dump_json().encode())


def status_of(vault: OpenVault) -> HindsightStatus:
    if vault.settings.hindsight.url is None:
        return HindsightStatus(
            name=NAME, state=ProjectionState.OFF, detail="See the setting `hindsight.url`."
        )
    progress = progress_of(vault)
    behind = progress.to_send + progress.to_remove + max(0, last_change(vault) - progress.position)
    state = ProjectionState.BEHIND if behind else ProjectionState.CURRENT
    details = (
        progress.failure or f"It holds {progress.held:,}.",
        progress.waits_because and f"{progress.to_send:,} wait: {progress.waits_because}.",
        progress.pending
        and f"{progress.pending:,} pending: it kept nothing of them, and they are sent again.",
    )
    return HindsightStatus(
        name=NAME,
        state=ProjectionState.DOWN if progress.failure else state,
        behind=behind,
        detail=" ".join(str(detail) for detail in details if detail),
        held=progress.held,
        pending=progress.pending,
        is_under_way=progress.is_under_way and not progress.failure,
    )


def last_change(vault: OpenVault) -> int:
    return max((last_change_in(vault, workspace) for workspace in workspace_names(vault)), default=0)


def last_change_in(vault: OpenVault, workspace: str) -> int:
    """The position of the last entry that could matter to Hindsight."""
    return max(vault.ledger.last_of_kind(kind, workspace) for kind in (*MEMORY_KINDS, Source, Purge))
