import pytest

from tests.stack.client import client_behind_sshd
from tests.stack.engine import running_engine, sandbox
from tests.stack.images import stand_ins
from tests.stack.server import Server


@pytest.fixture(scope="session")
def engine():
    with running_engine() as running:
        yield running


@pytest.fixture(scope="session")
def server(engine):
    return Server(stand_ins())


@pytest.fixture(scope="session")
def client():
    with client_behind_sshd() as connected:
        yield connected


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """The containers are gone by the time that anyone reads a failure, so it shows their logs."""
    report = yield
    if report.failed and (server := getattr(item, "funcargs", {}).get("server")):
        files = [sandbox() / "engine.log", server.volume / "hindsight/logs/hindsight.log"]
        tails = {path.name: path.read_text(errors="replace")[-3_000:] for path in files if path.exists()}
        report.sections += [(f"log of {name}", text) for name, text in (server.logs(30) | tails).items()]
    return report
