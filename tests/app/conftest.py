from datetime import UTC, datetime

import pytest

from memvault import Vault
from memvault.app.settings import load_settings
from memvault.app.vault import OpenVault
from memvault.client.local import LocalBackend
from tests.support.extraction import Extractor, provider_environment
from tests.support.memory_disk import tmp_path  # noqa: F401
from tests.support.scripted_model import scripted_model
from tests.support.vaults import SetClock


@pytest.fixture
def extractor():
    return Extractor()


@pytest.fixture
def model(extractor, loaded_models, monkeypatch):
    with scripted_model(extractor) as running:
        for name, value in provider_environment(running).items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture
def clock():
    return SetClock(datetime(2026, 4, 5, 12, tzinfo=UTC))


@pytest.fixture
def open_vault(clock, embedder):
    """Opens the vault with the settings as they are by then, on the test's clock."""
    vaults = []

    def open_vault():
        vaults.append(Vault(backend=LocalBackend(OpenVault(load_settings(), clock))))
        return vaults[-1]

    yield open_vault
    for each in vaults:
        each.close()


@pytest.fixture
def extracting(model, open_vault):
    return open_vault()


@pytest.fixture
def shared_vault(open_vault):
    return open_vault()
