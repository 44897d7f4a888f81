"""Imported once by the fork server, so that no command of a test spends its first second on imports."""

import pkgutil
from importlib import import_module

import pytest  # noqa: F401  Each fork would import it, with the program that started the tests.

from memvault import app, cli

for package in (app, cli):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        import_module(module.name)
