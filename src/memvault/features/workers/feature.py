"""What workers register."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from memvault.core.vault.registry import Chore, Feature
from memvault.core.vault.vault import OpenVault

if TYPE_CHECKING:
    pass


class Workers(Feature):
    """The chore that wakes workers while jobs are due."""

    def chores(self, vault: OpenVault) -> Iterator[Chore]:
        if vault.settings.workers.broker_url:
            from memvault.features.workers.serving import Waker

            yield Waker(vault)


FEATURE = Workers()
