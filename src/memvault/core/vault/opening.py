"""Opening a vault: its store first, then whatever new settings or a new release ask of it."""

import logging

from memvault.core.vault.policy import take_settings
from memvault.core.vault.registry import features
from memvault.core.vault.settings import Settings
from memvault.core.vault.vault import OpenVault
from memvault.domain.clock import Clock, system_clock

logger = logging.getLogger(__name__)


def open_vault(settings: Settings, clock: Clock = system_clock) -> OpenVault:
    vault = OpenVault(settings, clock)
    take_settings(vault)
    if vault.store.has_new_masks:
        for copy in (copy for feature in features() for copy in feature.clear_copies(vault)):
            logger.warning("Secrets may still show. %s", copy.name)
    return vault
