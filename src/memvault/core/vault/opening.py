"""Opening a vault: its store first, then whatever new settings or a new release ask of it."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack

from memvault.core.vault.policy import take_settings
from memvault.core.vault.registry import features
from memvault.core.vault.settings import Settings
from memvault.core.vault.vault import OpenVault
from memvault.disk import held_lock
from memvault.domain.clock import Clock, system_clock
from memvault.store.database import explained_storage_errors
from memvault.store.masking import mask_once
from memvault.store.migrations import MIGRATIONS, Migration, is_outdated, migrate
from memvault.store.store import Store

logger = logging.getLogger(__name__)


def open_vault(settings: Settings, clock: Clock = system_clock) -> OpenVault:
    vault = OpenVault(settings, clock)
    with explained_storage_errors(), ExitStack() as on_failure:
        on_failure.callback(vault.close)
        has_new_masks = upgrade(vault.store)
        on_failure.pop_all()
    take_settings(vault)
    if has_new_masks:
        for copy in (copy for feature in features() for copy in feature.clear_copies(vault)):
            logger.warning("Secrets may still show. %s", copy.name)
    return vault


def upgrade(store: Store, migrations: Sequence[Migration] = MIGRATIONS) -> bool:
    """To today's format and rules for secrets. True if it masked some, which readable copies may show."""
    if is_outdated(store.database, migrations):
        with held_lock(store.directory / "lock"):  # Or one process would migrate under another's backup.
            if is_outdated(store.database, migrations):
                for feature in features():
                    feature.before_migration(store)
                migrate(store.database, migrations)
    return mask_once(store)
