"""What access registers."""

from memvault.core.vault.registry import Dependants, Feature, Purged, PurgeRules, Reached
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Action, Token


class Access(Feature):
    """The requests for actions that a purge takes."""

    def purge_rules(self) -> PurgeRules:
        return {Token: Reached.NEVER, Action: Dependants(_actions)}


def _actions(vault: OpenVault, purged: Purged) -> set[str]:
    """One may quote the memories that it names."""
    actions = vault.ledger.current(Action, purged.workspace)
    return {entry.subject for entry in actions if not purged.memories.isdisjoint(entry.record.memories)}


FEATURE = Access()
