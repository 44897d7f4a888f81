"""Every operation that this package declares. The REST routes are made from this list."""

import pkgutil
from importlib import import_module
from typing import Any

from memvault import protocol
from memvault.protocol.base import Operation

_MODULES = [
    import_module(f"{protocol.__name__}.{module.name}") for module in pkgutil.iter_modules(protocol.__path__)
]

OPERATIONS: tuple[Operation[Any, Any], ...] = tuple(
    dict.fromkeys(
        value for module in _MODULES for value in vars(module).values() if isinstance(value, Operation)
    )
)
