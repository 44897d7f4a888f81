"""Hindsight, as one of the projections. A vault that has none loads nothing more than this."""

from collections.abc import Iterable
from contextlib import suppress

from memvault.core.vault.registry import Chore, OutstandingCopy, Projection
from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Purge
from memvault.domain.ids import IdKind
from memvault.errors import MemvaultError
from memvault.features.hindsight.progress import progress_of, status_of

_ABANDONED = OutstandingCopy(
    "The Hindsight that `hindsight.url` once named. Delete its data.", is_retried=False
)


def _resync(vault: OpenVault) -> None:
    if vault.settings.hindsight.url:
        from memvault.features.hindsight.syncing import sync_of

        sync = sync_of(vault)
        with suppress(MemvaultError), sync.exclusively():  # The status says why it failed.
            sync.list_anew()
            sync.step()


def _follower(vault: OpenVault) -> Chore | None:
    if vault.settings.hindsight.url is None:
        return None
    from memvault.features.hindsight.upkeep import HindsightKeeper

    return HindsightKeeper(vault)


def _forget(vault: OpenVault, purge: Entry[Purge]) -> Iterable[OutstandingCopy]:
    if not any(subject.startswith(IdKind.MEMORY) for subject in purge.record.subjects):
        return ()
    if vault.settings.hindsight.url is None:
        return (_ABANDONED,) if progress_of(vault).writer else ()
    from memvault.features.hindsight.upkeep import clear_hindsight

    return clear_hindsight(vault, purge)


PROJECTION = Projection(status_of, _resync, _follower, _forget)
