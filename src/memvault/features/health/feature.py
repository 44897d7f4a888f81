"""What health registers."""

from collections.abc import Iterable

from memvault.core.vault.registry import Feature, HealthCheck


class Health(Feature):
    """The checks of the vault itself."""

    def health_checks(self) -> Iterable[HealthCheck]:
        from memvault.features.health.checks import CHECKS

        return CHECKS


FEATURE = Health()
