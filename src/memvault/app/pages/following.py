"""The home's pages, as one of the projections."""

from memvault.app.following import Projection
from memvault.app.pages.keeper import PageKeeper
from memvault.app.pages.serving import pages_status, resync_pages
from memvault.app.vault import OpenVault
from memvault.domain.contract import LOCAL_OWNER
from memvault.protocol.base import Request
from memvault.protocol.projections import ProjectionState, ProjectionStatus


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
