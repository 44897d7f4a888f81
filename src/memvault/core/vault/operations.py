"""Every operation that the capabilities declare. The REST routes are made from this list."""

import pkgutil
from importlib import import_module
from typing import Any

from memvault import core, features
from memvault.domain.operation import Operation

_APIS = [
    import_module(module.name)
    for package in (core, features)
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    if module.name.endswith(".api")
]

OPERATIONS: tuple[Operation[Any, Any], ...] = tuple(
    dict.fromkeys(value for api in _APIS for value in vars(api).values() if isinstance(value, Operation))
)
