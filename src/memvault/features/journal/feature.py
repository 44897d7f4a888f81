"""What the journal registers."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from memvault.core.vault.registry import Dependants, Feature, Purged, PurgeRules
from memvault.core.vault.vault import OpenVault
from memvault.domain.job import JobKind
from memvault.domain.journal import Summary
from memvault.domain.session import SessionEvent

if TYPE_CHECKING:
    from memvault.core.vault.work import Prepare


class Journal(Feature):
    """The job that summarises a day, a week or a month, and the summaries that a purge takes."""

    def jobs(self) -> Mapping[JobKind, "Prepare"]:
        from memvault.features.journal.summaries import summarise

        return {JobKind.SUMMARISE: summarise}

    def purge_rules(self) -> PurgeRules:
        return {Summary: Dependants(_summaries)}


def _summaries(vault: OpenVault, purged: Purged) -> set[str]:
    """Any version that was written from something purged, or from an expired event that may have held it."""
    store = vault.store
    events = (each for source in purged.touched for each in store.ledger.subjects_under(SessionEvent, source))
    gone = {*purged.subjects, *purged.touched, *filter(store.keyring.was_destroyed, events)}
    versions = store.ledger.follow([Summary], purged.workspace)
    return {entry.subject for entry in versions if not gone.isdisjoint(entry.record.inputs)}


FEATURE = Journal()
