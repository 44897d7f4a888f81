import pytest

from memvault import Vault


@pytest.fixture
def vault(loaded_models, open_vault):
    return open_vault()


@pytest.fixture
def owner(loaded_models, server):
    with Vault(url=server.url, token=server.token) as vault:
        yield vault


@pytest.fixture
def agent_with(owner):
    def connect(name="agent", **contract):
        token = owner.create_token(name, **{"write": True, "workspaces": [owner.workspace]} | contract).token
        return Vault(url=owner.settings.url, token=token, workspace=owner.workspace)

    return connect
