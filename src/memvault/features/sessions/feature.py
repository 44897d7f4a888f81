"""What sessions register."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

from memvault.core.recall.recall_engine import Proposing, RecallEngine
from memvault.core.vault.registry import HealthCheck, OutstandingCopy
from memvault.core.vault.vault import OpenVault
from memvault.domain.engines import Engine
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Purge
from memvault.domain.job import JobKind
from memvault.domain.query import Select
from memvault.domain.session import Session

if TYPE_CHECKING:
    from memvault.core.memory.views import Viewer
    from memvault.core.vault.work import Prepare


class Sessions(RecallEngine):
    """The job that distils a session, and working memory as an engine."""

    engine = Engine.WORKING

    def jobs(self) -> Mapping[JobKind, "Prepare"]:
        from memvault.features.sessions.distilling import distil

        return {JobKind.DISTIL: distil}

    def search(self, vault: OpenVault, viewer: "Viewer", workspace: str, select: Select) -> Proposing:
        from memvault.features.sessions.working import propose

        return partial(
            propose, vault, viewer, workspace, select.text or "", select.limit, select.working_set_id
        )

    def forget(self, vault: OpenVault, purge: Entry[Purge]) -> Iterator[OutstandingCopy]:
        if next(vault.ledger.everywhere(Session), None):
            kept = "The briefs and delivered events that a client keeps, until its next contact."
            yield OutstandingCopy(kept, is_retried=False)

    def health_checks(self) -> Iterable[HealthCheck]:
        from memvault.features.sessions.checks import CHECKS

        return CHECKS


FEATURE = Sessions()
