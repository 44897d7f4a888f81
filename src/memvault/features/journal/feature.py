"""What the journal registers."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from memvault.core.vault.registry import Feature
from memvault.domain.job import JobKind

if TYPE_CHECKING:
    from memvault.core.vault.work import Prepare


class Journal(Feature):
    """The job that summarises a day, a week or a month."""

    def jobs(self) -> Mapping[JobKind, "Prepare"]:
        from memvault.features.journal.summaries import summarise

        return {JobKind.SUMMARISE: summarise}


FEATURE = Journal()
