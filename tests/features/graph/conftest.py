import pytest

from tests.support.neo4j import Graphd, Neo4j


@pytest.fixture(scope="session")
def running_graphd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graphd")
    with Neo4j(folder / "neo4j") as neo4j, Graphd(neo4j, folder) as service:
        yield service


@pytest.fixture
def graphd(running_graphd, monkeypatch):
    """Every vault of this test uses it, and waits for it however busy the machine is."""
    for name, value in (running_graphd.settings | {"MEMVAULT_GRAPH__TIMEOUT_SECONDS": "60"}).items():
        monkeypatch.setenv(name, value)
    return running_graphd


@pytest.fixture
def owner(loaded_models, open_vault):
    return open_vault()
