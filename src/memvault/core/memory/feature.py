"""What memory registers."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from memvault.core.vault.registry import Feature
from memvault.core.vault.vault import OpenVault
from memvault.domain.job import JobKind

if TYPE_CHECKING:
    from memvault.core.vault.work import Prepare


class MemoryFeature(Feature):
    """The jobs that extract, verify, label and link memories."""

    def jobs(self) -> Mapping[JobKind, "Prepare"]:
        from memvault.core.memory import admission, extraction, rechecking, replacements, takeaways

        return {
            JobKind.EXTRACT: extraction.extract_claims,
            JobKind.LABEL: takeaways.label,
            JobKind.LINK: replacements.link,
            JobKind.COMPARE: replacements.link,
            JobKind.VERIFY: admission.verify,
            JobKind.VERIFY_BY_PROVIDER: admission.verify,
            JobKind.RECHECK: rechecking.recheck,
            JobKind.REVALIDATE: rechecking.revalidate,
        }

    def adopt_models(self, vault: OpenVault) -> None:
        from memvault.core.memory.takeaways import adopt_session_model

        adopt_session_model(vault)

    def follow_the_clock(self, vault: OpenVault) -> None:
        from memvault.core.memory.redating import follow_the_clock_back

        follow_the_clock_back(vault)


FEATURE = MemoryFeature()
