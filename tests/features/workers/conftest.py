import pytest

from tests.support.servers import free_port


@pytest.fixture(autouse=True)
def broker(monkeypatch, loaded_models):
    """Nobody is woken here, so nothing listens there."""
    monkeypatch.setenv("MEMVAULT_WORKERS__BROKER_URL", f"redis://127.0.0.1:{free_port()}/0")
    monkeypatch.setenv("MEMVAULT_PROVIDER__DAILY_TOKENS", "5000")
