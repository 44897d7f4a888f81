from uuid import uuid4

import pytest

from memvault import Vault


@pytest.fixture
def owner(loaded_models, server):
    with Vault(url=server.url, token=server.token) as vault:
        yield vault


@pytest.fixture
def agent_with(owner):
    def connect(**contract):
        token = owner.create_token(contract.pop("name", uuid4().hex), **contract).token
        return Vault(url=owner.settings.url, token=token, workspace=owner.workspace)

    return connect
