"""Imported once by the fork server, so that no command of a test spends its first seconds on loading."""

import gc
import pkgutil
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest  # noqa: F401  Each fork would import it, with the program that started the tests.

import tests.support.forking  # noqa: F401
from memvault import cli, core, features, store
from memvault.core.vault.settings import load_settings
from memvault.errors import MemvaultError
from memvault.models.catalogue import embedder_loader, entailment_loader, session_model_loader

for package in (cli, core, features, store):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        import_module(module.name)
for name in ("memvault.client.remote", "memvault.readers.markdown", "numpy.ma", "rich.console", "rich.table"):
    import_module(name)

with TemporaryDirectory() as home, suppress(MemvaultError):  # A command then loads, or misses, its own.
    cache = load_settings(Path(home)).model_cache
    for loader in (embedder_loader(None, cache), session_model_loader(cache), entailment_loader(cache)):
        loader.get()

gc.freeze()  # A collection in a fork would copy every page that it looks at.
