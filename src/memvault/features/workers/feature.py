"""What workers register."""

from collections.abc import Iterator

from memvault.core.vault.registry import Chore, Feature
from memvault.core.vault.vault import OpenVault


class Workers(Feature):
    """The chore that wakes workers while jobs are due."""

    def chores(self, vault: OpenVault) -> Iterator[Chore]:
        if vault.settings.workers.broker_url:
            from memvault.features.workers.serving import Waker

            yield Waker(vault)


FEATURE = Workers()
