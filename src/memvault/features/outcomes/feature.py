"""What outcomes register."""

from collections.abc import Iterator

from memvault.core.vault.registry import Dependants, Feature, Purged, PurgeRules, Reached
from memvault.core.vault.vault import OpenVault
from memvault.domain.outcomes import Episode, Fold, Usefulness


class Outcomes(Feature):
    """The episodes that a purge takes."""

    def purge_rules(self) -> PurgeRules:
        return {
            Episode: Dependants(_episodes_served, title=lambda episode: episode.task),
            Usefulness: Reached.WITH_ITS_SUBJECT,
            Fold: Reached.WITH_ITS_SUBJECT,
        }


def _episodes_served(vault: OpenVault, purged: Purged) -> Iterator[str]:
    """An episode's task may repeat what it was served, here or from a shared workspace."""
    from memvault.core.recall.usefulness import served_in

    latest = {entry.subject: entry for entry in vault.ledger.everywhere(Episode)}
    return (each for each, entry in latest.items() if not purged.memories.isdisjoint(served_in(vault, entry)))


FEATURE = Outcomes()
