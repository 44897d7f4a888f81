"""The home's pages, as one of the projections."""

from memvault.core.vault.api import ProjectionState, ProjectionStatus
from memvault.core.vault.registry import Projection
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import LOCAL_OWNER
from memvault.domain.operation import Request
from memvault.features.pages.home import PageKeeper
from memvault.features.pages.serving import pages_status, resync_pages


def _status(vault: OpenVault) -> ProjectionStatus:
    pages = pages_status(vault, LOCAL_OWNER, Request())
    if not pages.enabled:
        return ProjectionStatus(
            name="pages", state=ProjectionState.OFF, detail="See `pages.enabled` in `memvault policy`."
        )
    state = ProjectionState.BEHIND if pages.lag else ProjectionState.CURRENT
    detail = " ".join((f"{pages.pages:,} in {pages.folder}.", *pages.notices[:3]))
    return ProjectionStatus(name="pages", state=state, behind=pages.lag, detail=detail)


PROJECTION = Projection(_status, lambda vault: resync_pages(vault, LOCAL_OWNER, Request()), PageKeeper)
