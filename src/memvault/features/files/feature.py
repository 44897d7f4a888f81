"""What files register."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from memvault.core.vault.registry import Feature, OutstandingCopy
from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Purge

if TYPE_CHECKING:
    pass


MOUNTED_MARKER = "mounted"
"""Set once a write has come out of a mount's spool."""


class Files(Feature):
    """The copies that a mount keeps."""

    def forget(self, vault: OpenVault, purge: Entry[Purge]) -> Iterator[OutstandingCopy]:
        if vault.store.markers.get(MOUNTED_MARKER):
            kept = (
                "The undelivered changes and editors' files in a mount's spool, until it is next in contact."
            )
            yield OutstandingCopy(kept, is_retried=False)


FEATURE = Files()
