"""What the pages register."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from memvault.core.vault.api import ProjectionState, ProjectionStatus
from memvault.core.vault.projections import Projection
from memvault.core.vault.registry import Chore, OutstandingCopy
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import LOCAL_OWNER
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Purge
from memvault.domain.operation import Request

if TYPE_CHECKING:
    pass


class Pages(Projection):
    """The home's own pages, and the export that a server keeps beside them."""

    name = "pages"

    def chores(self, vault: OpenVault) -> Iterator[Chore]:
        from memvault.features.pages.home import PageKeeper

        yield PageKeeper(vault)

    def refresh_copies(self, vault: OpenVault) -> None:
        from memvault.features.pages.home import home_folder, sync_home

        if home_folder(vault).is_in_use:
            sync_home(vault)

    def clear_copies(self, vault: OpenVault) -> Iterable[OutstandingCopy]:
        from memvault.features.pages.home import clear_readable_copies

        return [OutstandingCopy(name, is_retried=True) for name in clear_readable_copies(vault)]

    def forget(self, vault: OpenVault, purge: Entry[Purge]) -> Iterator[OutstandingCopy]:
        from memvault.features.pages.markup import ELSEWHERE_MARKER

        if vault.store.markers.get(ELSEWHERE_MARKER):
            kept = "Each folder of pages outside the home, until its next sync; and any Git history of pages."
            yield OutstandingCopy(kept, is_retried=False)

    def discard(self, vault: OpenVault) -> None:
        from memvault.features.pages.plan import pages_of

        pages_of(vault).discard()

    def status(self, vault: OpenVault) -> ProjectionStatus:
        from memvault.features.pages.serving import pages_status

        pages = pages_status(vault, LOCAL_OWNER, Request())
        if not pages.enabled:
            detail = "See `pages.enabled` in `memvault policy`."
            return ProjectionStatus(name=self.name, state=ProjectionState.OFF, detail=detail)
        state = ProjectionState.BEHIND if pages.lag else ProjectionState.CURRENT
        detail = " ".join((f"{pages.pages:,} in {pages.folder}.", *pages.notices[:3]))
        return ProjectionStatus(name=self.name, state=state, behind=pages.lag, detail=detail)

    def resync(self, vault: OpenVault) -> None:
        from memvault.features.pages.home import sync_home

        sync_home(vault)


FEATURE = Pages()
