import re

import pytest

from memvault.core.vault.settings import load_settings
from memvault.features.hindsight.connection import bank_of
from tests.support.hindsight import API_KEY, running_hindsight
from tests.support.scripted_model import scripted_model
from tests.support.servers import PATIENCE_SECONDS
from tests.support.vaults import opened


class Script:
    """Hindsight's model: the fact that it finds in a text, and the observation that it draws from a fact."""

    def __init__(self):
        self.facts, self.observations = {}, {}

    def __call__(self, request):
        if listed := re.findall(r"^\[(F\d+)\] (.*)", request.data, re.MULTILINE):
            return {"facts": [self._observed(*each) for each in listed]}
        unknown = dict.fromkeys(("when", "where", "who", "why"), "N/A")
        found = (fact for trigger, fact in self.facts.items() if trigger in request.data)
        return {
            "facts": [
                {"what": fact, "fact_type": "world", "entities": ["Quillon"], **unknown} for fact in found
            ]
        }

    def _observed(self, fact_id, text):
        new = [observation for trigger, observation in self.observations.items() if trigger in text]
        return {
            "fact_id": fact_id,
            "about": "it",
            "kind": "lasting",
            "existing": [],
            "adds": "yes",
            "new": new,
        }


@pytest.fixture(scope="package")
def its_model():
    with scripted_model() as model:
        yield model


@pytest.fixture(scope="package")
def running(its_model, embedder, tmp_path_factory):
    """It has a model, so that the tests without a provider show that it is not called."""
    folder = tmp_path_factory.mktemp("hindsight")
    provider = {"PROVIDER": "openai", "MODEL": "scripted", "API_KEY": "none", "BASE_URL": its_model.url}
    settings = {f"LLM_{name}": value for name, value in provider.items()}
    settings |= {"SKIP_LLM_VERIFICATION": "true", "LLM_MAX_RETRIES": "0"}
    with running_hindsight(folder, load_settings(folder).model_cache, **settings) as hindsight:
        yield hindsight


@pytest.fixture
def script(its_model):
    its_model.reply = Script()
    its_model.requests.clear()
    return its_model.reply


@pytest.fixture
def hindsight(running, script, loaded_models, tmp_path, monkeypatch):
    """Each test's vault has banks of its own."""
    (tmp_path / "key").write_bytes(f"\ufeff{API_KEY}\r\n".encode())
    monkeypatch.setenv("MEMVAULT_HINDSIGHT__URL", running.url)
    monkeypatch.setenv("MEMVAULT_HINDSIGHT__API_KEY_FILE", str(tmp_path / "key"))
    monkeypatch.setenv("MEMVAULT_HINDSIGHT__DEADLINE_SECONDS", str(PATIENCE_SECONDS))
    return running


@pytest.fixture
def vault(hindsight, open_vault):
    return open_vault()


@pytest.fixture
def bank():
    return lambda vault, name="default": bank_of(opened(vault), opened(vault).store.workspace_id(name))


@pytest.fixture
def keep():
    """Remembers a note, and gives its id."""
    return lambda vault, text, **more: vault.remember(text, **more).memories[0].id
