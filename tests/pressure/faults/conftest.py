import os
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from itertools import count

import pytest

from memvault import Vault
from memvault.client.local import LocalBackend
from memvault.core.vault.opening import open_vault
from memvault.core.vault.settings import load_settings
from tests.pressure.faults.forks import load_models
from tests.pressure.faults.workday import Workday, provider
from tests.support.extraction import provider_environment
from tests.support.forking import forks
from tests.support.needs import lacking
from tests.support.scripted_model import scripted_model
from tests.support.vaults import SetClock

PATIENCE_SECONDS = 3_600

_undisturbed = {}


@pytest.fixture(scope="package")
def laboratory(fork_server, entailer, tmp_path_factory):
    """Runs a function in one process that has the models loaded, and no threads, so that it can fork."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("MEMVAULT_") or name == "MEMVAULT_MODEL_CACHE"
    }
    setup = (tmp_path_factory.mktemp("laboratory"), environment)
    with ProcessPoolExecutor(1, forks(), load_models, setup) as pool:

        def run(function, *arguments):
            try:
                return pool.submit(function, *arguments).result(PATIENCE_SECONDS)
            except NotImplementedError as missing:
                lacking(missing)

        yield run


@pytest.fixture
def workday(loaded_models, tmp_path, monkeypatch):
    """Gives a `Workday` in a vault of its own, on that clock and behind that kind of back end."""
    numbers = count()
    with scripted_model(provider) as model, ExitStack() as vaults:
        for name, value in provider_environment(model).items():
            monkeypatch.setenv(name, value)

        def begin(clock, backend=LocalBackend):
            number = next(numbers)
            settings = load_settings(tmp_path / f"home {number}")
            vault = vaults.enter_context(Vault(settings.home, backend=backend(open_vault(settings, clock))))
            return Workday(vault, tmp_path / f"work {number}")

        yield begin


@pytest.fixture
def undisturbed(workday):
    """The outcomes of a workday with no fault. It is run once."""
    if not _undisturbed:
        day = workday(SetClock())
        day.run()
        _undisturbed.update({"at once": day.outcome(), "later": day.outcome_months_later()})
    assert (_undisturbed["later"]["standup"], _undisturbed["later"]["file"]) == (["ten"], b"Plan two.")
    return _undisturbed
