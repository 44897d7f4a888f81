"""What forgetting registers."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from memvault.core.vault.registry import Feature, PurgeRules
from memvault.core.vault.vault import OpenVault
from memvault.domain.job import JobKind

if TYPE_CHECKING:
    from memvault.core.vault.work import Prepare


class Forgetting(Feature):
    """The rules of a purge, the clean-up after it, and expiry under the owner's policy."""

    def jobs(self) -> Mapping[JobKind, "Prepare"]:
        from memvault.core.forgetting.erasing import clean_up

        return {JobKind.CLEAN_UP: clean_up}

    def when_idle(self, vault: OpenVault) -> None:
        from memvault.core.forgetting.retention import expire_once_a_day

        expire_once_a_day(vault)

    def purge_rules(self) -> PurgeRules:
        """Those of the core's own records."""
        from memvault.core.forgetting.rules import CORE_RULES

        return CORE_RULES


FEATURE = Forgetting()
