"""What the pages register."""

from collections.abc import Iterator
from contextlib import suppress

from memvault.core.vault.api import ProjectionState, ProjectionStatus
from memvault.core.vault.projections import Projection
from memvault.core.vault.registry import Chore, OutstandingCopy
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import LOCAL_OWNER
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Purge
from memvault.domain.operation import Request
from memvault.errors import MemvaultError


class Pages(Projection):
    """The home's own pages, and the folders elsewhere that a purge cannot reach."""

    name = "pages"

    def chores(self, vault: OpenVault) -> Iterator[Chore]:
        from memvault.features.pages.serving import PagesChore

        yield PagesChore(vault)

    def refresh_copies(self, vault: OpenVault) -> None:
        from memvault.features.pages.serving import home_folder, sync_home

        if home_folder(vault).is_in_use:
            sync_home(vault)

    def clear_copies(self, vault: OpenVault) -> Iterator[OutstandingCopy]:
        from memvault.features.pages.serving import home_folder, sync_home

        self.discard(vault)
        if (folder := home_folder(vault)).is_in_use:
            with suppress(MemvaultError):
                if sync_home(vault).is_cleared:
                    return
            kept = f"The pages in {folder.path}; `memvault pages sync` says why. They are tried again."
            yield OutstandingCopy(kept, is_retried=True)

    def forget(self, vault: OpenVault, purge: Entry[Purge]) -> Iterator[OutstandingCopy]:
        from memvault.features.pages.serving import ELSEWHERE_MARKER

        if vault.store.markers.get(ELSEWHERE_MARKER):
            kept = "Each folder of pages outside the home, until its next sync; and any Git history of pages."
            yield OutstandingCopy(kept, is_retried=False)

    def discard(self, vault: OpenVault) -> None:
        from memvault.features.pages.plan import planner_of

        planner_of(vault).discard()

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
        from memvault.features.pages.serving import sync_home

        sync_home(vault)


FEATURE = Pages()
