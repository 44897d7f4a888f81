"""What backups register."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from memvault.core.vault.registry import Chore, Feature, HealthCheck, OutstandingCopy, PurgeRules, Reached
from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Purge
from memvault.domain.operation import Operation
from memvault.domain.recovery import BackupFolder, Loss, PulledCopy, Restoration
from memvault.store.store import Store


class Backups(Feature):
    """The daily backup, and telling every backup folder what was purged or withheld."""

    def chores(self, vault: OpenVault) -> Iterator[Chore]:
        from memvault.features.backups.daily import tend_backups

        yield partial(tend_backups, vault)

    def before_migration(self, store: Store) -> None:
        from memvault.features.backups.writing import back_up_before_migration

        back_up_before_migration(store)

    def after_operation(self, vault: OpenVault, operation: Operation[Any, Any]) -> None:
        from memvault.features.backups.daily import after_operation

        after_operation(vault, may_back_up=operation.method != "GET")

    def forget(self, vault: OpenVault, purge: Entry[Purge]) -> Iterable[OutstandingCopy]:
        from memvault.features.backups.listing import clear_backups

        return clear_backups(vault, purge)

    def health_checks(self) -> Iterable[HealthCheck]:
        from memvault.features.backups.checks import CHECKS

        return CHECKS

    def purge_rules(self) -> PurgeRules:
        return dict.fromkeys((BackupFolder, PulledCopy, Restoration, Loss), Reached.NEVER)


FEATURE = Backups()
