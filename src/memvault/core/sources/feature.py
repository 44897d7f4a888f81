"""What sources register."""

from collections.abc import Sequence

from memvault.core.vault.registry import Feature
from memvault.core.vault.vault import OpenVault
from memvault.domain.policy import FolderRule
from memvault.store.ledger import Write


class Sources(Feature):
    """The files that new rules must guard."""

    def apply_rules(self, vault: OpenVault, write: Write, rules: Sequence[FolderRule]) -> None:
        from memvault.core.sources.classifying import apply_rules

        apply_rules(vault, write, rules)


FEATURE = Sources()
