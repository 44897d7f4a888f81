"""What Hindsight registers. A vault that has none loads nothing more than this."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from memvault.core.recall.recall_engine import Proposing, RecallEngine
from memvault.core.vault.api import ProjectionStatus
from memvault.core.vault.projections import Projection
from memvault.core.vault.registry import Chore, OutstandingCopy
from memvault.core.vault.vault import OpenVault
from memvault.domain.engines import Effort, Engine
from memvault.domain.entry import Entry, IdKind
from memvault.domain.forgetting import Purge
from memvault.domain.query import Select
from memvault.errors import MemvaultError

if TYPE_CHECKING:
    from memvault.core.memory.views import Viewer


_ABANDONED = OutstandingCopy(
    "The Hindsight that `hindsight.url` once named. Delete its data.", is_retried=False
)


class Hindsight(Projection, RecallEngine):
    """The memories that Hindsight holds, and the engine that asks it."""

    name = "hindsight"
    engine = Engine.HINDSIGHT

    def chores(self, vault: OpenVault) -> Iterator[Chore]:
        if vault.settings.hindsight.url:
            from memvault.features.hindsight.syncing import HindsightChore

            yield HindsightChore(vault)

    def reason_to_skip(self, vault: OpenVault, select: Select) -> str | None:
        if vault.settings.hindsight.url is None:
            return "the setting `hindsight.url` is empty"
        return "only the effort `deep` waits for it" if select.effort is Effort.FAST else None

    def deadline_seconds(self, vault: OpenVault, select: Select) -> float:
        return vault.settings.hindsight.deadline_seconds

    def search(self, vault: OpenVault, viewer: "Viewer", workspace: str, select: Select) -> Proposing:
        from memvault.features.hindsight.engine import propose

        return partial(propose, vault, viewer, workspace, select.text or "", select.limit)

    def forget(self, vault: OpenVault, purge: Entry[Purge]) -> Iterable[OutstandingCopy]:
        from memvault.features.hindsight.progress import progress_of

        if not any(subject.startswith(IdKind.MEMORY) for subject in purge.record.subjects):
            return ()
        if vault.settings.hindsight.url is None:
            return (_ABANDONED,) if progress_of(vault).writer else ()
        from memvault.features.hindsight.syncing import clear_hindsight

        return clear_hindsight(vault, purge)

    def status(self, vault: OpenVault) -> ProjectionStatus:
        from memvault.features.hindsight.progress import status_of

        return status_of(vault)

    def resync(self, vault: OpenVault) -> None:
        if vault.settings.hindsight.url:
            from memvault.features.hindsight.syncing import sync_of

            sync = sync_of(vault)
            with suppress(MemvaultError), sync.exclusively():  # The status says why it failed.
                sync.list_anew()
                sync.step()


FEATURE = Hindsight()
