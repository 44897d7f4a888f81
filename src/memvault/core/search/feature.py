"""What the search index registers."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from memvault.core.vault.api import ProjectionState, ProjectionStatus
from memvault.core.vault.projections import Projection
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import LOCAL_OWNER
from memvault.domain.job import JobKind
from memvault.domain.operation import Request
from memvault.errors import Unavailable

if TYPE_CHECKING:
    from memvault.core.vault.work import Prepare


class Search(Projection):
    """The index, and the job that embeds what it holds."""

    name = "search"

    def jobs(self) -> Mapping[JobKind, "Prepare"]:
        from memvault.core.search.embedding import embed

        return {JobKind.EMBED: embed}

    def adopt_models(self, vault: OpenVault) -> None:
        from memvault.core.search.embedding import adopt_model

        with suppress(Unavailable):  # The jobs that need the model report this.
            adopt_model(vault, vault.embedder.get().version)

    def catch_up(self, vault: OpenVault, workspace: str) -> None:
        from memvault.core.search.index import corpus_of

        corpus_of(vault, workspace)

    def discard(self, vault: OpenVault) -> None:
        from memvault.core.search.index import index_directory

        shutil.rmtree(index_directory(vault.store), ignore_errors=True)

    def status(self, vault: OpenVault) -> ProjectionStatus:
        detail = "It catches up before it answers."
        return ProjectionStatus(name=self.name, state=ProjectionState.CURRENT, detail=detail)

    def resync(self, vault: OpenVault) -> None:
        from memvault.core.search.index import rebuild

        rebuild(vault, LOCAL_OWNER, Request())


FEATURE = Search()
