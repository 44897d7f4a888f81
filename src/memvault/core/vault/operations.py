"""Every operation that the capabilities declare. The REST routes are made from this list."""

from typing import Any

from memvault.core.vault.registry import modules
from memvault.domain.operation import Operation

OPERATIONS: tuple[Operation[Any, Any], ...] = tuple(
    dict.fromkeys(
        value for api in modules("api") for value in vars(api).values() if isinstance(value, Operation)
    )
)
