"""A vault's way to its Hindsight, and the names of its banks there."""

import weakref

from memvault.app.settings import read_secret
from memvault.app.vault import OpenVault
from memvault.domain.errors import InvalidInput
from memvault.domain.ids import IdKind
from memvault.projections.hindsight.api import HindsightApi
from memvault.store.store import Store

_apis: weakref.WeakKeyDictionary[Store, HindsightApi] = weakref.WeakKeyDictionary()


def api_of(vault: OpenVault) -> HindsightApi:
    settings = vault.settings.hindsight
    if settings.url is None:
        raise InvalidInput("No Hindsight is set. See the setting `hindsight.url`.")

    def api_key() -> str | None:
        path = settings.api_key_file
        return read_secret(path, "hindsight.api_key_file").get_secret_value() if path else None

    if vault.store not in _apis:
        api = HindsightApi(settings.url, api_key)
        weakref.finalize(vault.store, api.close)
        _apis.setdefault(vault.store, api)
    return _apis[vault.store]


def bank_prefix(vault: OpenVault) -> str:
    """Each vault has its own, so that several can share one Hindsight."""
    return f"memvault-{vault.store.id_for(IdKind.GROUP, 'hindsight')[-8:]}-"


def bank_of(vault: OpenVault, workspace: str) -> str:
    return bank_prefix(vault) + workspace
