import gc
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from memvault import Vault
from memvault.__main__ import OBJECTS_BETWEEN_COLLECTIONS
from memvault.client.local import LocalBackend
from memvault.core.vault import opening
from memvault.core.vault.settings import load_settings
from memvault.errors import Unavailable
from memvault.models.catalogue import (
    ENTAILMENT_MODEL,
    SESSION_ENCODER,
    embedder_loader,
    entailment_loader,
    session_model_loader,
)
from memvault.models.loader import ModelLoader
from memvault.readers.sandbox import Sandbox
from tests.support.cli import Cli
from tests.support.extraction import Extractor, provider_environment
from tests.support.folders import Folder
from tests.support.forking import forks
from tests.support.needs import lacking
from tests.support.scripted_model import scripted_model
from tests.support.servers import running_server
from tests.support.vaults import SetClock

hypothesis_settings.register_profile("untimed", deadline=None)
hypothesis_settings.load_profile("untimed")


def pytest_collection_finish():
    """As in the command. Each full collection would also walk all the modules and tests, which stay."""
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test can reach the vault or the server of whoever runs it."""
    for name in list(os.environ):
        if name.startswith("MEMVAULT_") and name != "MEMVAULT_MODEL_CACHE":
            monkeypatch.delenv(name)
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    monkeypatch.setenv("MEMVAULT_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)  # The checkout may be a project of theirs.
    return tmp_path / "home"


@pytest.fixture(scope="session")
def embedder(tmp_path_factory):
    cache = load_settings(tmp_path_factory.mktemp("settings")).model_cache
    try:
        return embedder_loader(None, cache).fetch()
    except Unavailable as cause:
        lacking(f"the embedder: {cause}")


@pytest.fixture(scope="session")
def entailer(tmp_path_factory):
    try:
        return entailment_loader(load_settings(tmp_path_factory.mktemp("settings")).model_cache).fetch()
    except Unavailable as cause:
        lacking(f"the entailment model: {cause}")


@pytest.fixture(scope="session")
def session_model(tmp_path_factory):
    return session_model_loader(load_settings(tmp_path_factory.mktemp("settings")).model_cache)


@pytest.fixture(scope="session")
def fork_server(embedder, tmp_path_factory):
    """It loads only the models that are on this machine when it starts."""
    cache = load_settings(tmp_path_factory.mktemp("settings")).model_cache
    with suppress(Unavailable):
        for model in (SESSION_ENCODER, ENTAILMENT_MODEL):
            model.fetch_into(cache)
    forks()


class KeptSandbox(Sandbox):
    """Its process outlives the vault that started it."""

    def close(self):
        pass


@pytest.fixture(scope="session", autouse=True)
def kept_sandboxes():
    """Starting the process that reads files would be most of a small import, so vaults share a real one."""
    by_limits = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "memvault.core.vault.vault.Sandbox",
            lambda limits: by_limits.setdefault(limits, KeptSandbox(limits)),
        )
        yield
    for sandbox in by_limits.values():
        Sandbox.close(sandbox)


@pytest.fixture
def loaded_models(embedder, entailer, monkeypatch):
    """Every vault of this test shares the real models, instead of loading its own."""
    for name, model in (("embedder_loader", embedder), ("entailment_loader", entailer)):
        loader = ModelLoader(Path(name), Path(), lambda _, model=model: model)
        monkeypatch.setattr(f"memvault.core.vault.vault.{name}", lambda *_, loader=loader: loader)


@pytest.fixture
def notes(tmp_path):
    return Folder(tmp_path / "notes")


@pytest.fixture
def vault(embedder):
    with Vault() as opened:
        yield opened


@pytest.fixture
def server(embedder, tmp_path):
    with running_server(tmp_path / "server-home") as running:
        yield running


@pytest.fixture(params=["local", "remote"])
def either_vault(request):
    """For behaviour that must be the same on a local vault and through a server."""
    if request.param == "local":
        yield request.getfixturevalue("vault")
        return
    server = request.getfixturevalue("server")
    with Vault(url=server.url, token=server.token) as remote:
        yield remote


@pytest.fixture
def cli(fork_server, tmp_path):
    return Cli(tmp_path)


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
        vaults.append(Vault(backend=LocalBackend(opening.open_vault(load_settings(), clock))))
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
