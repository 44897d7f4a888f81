"""Every operation. The REST routes are made from this list."""

from typing import Any

from memvault.protocol import importing, recall, remembering, sources, tokens, upkeep
from memvault.protocol.base import Operation

OPERATIONS: tuple[Operation[Any, Any], ...] = tuple(
    value
    for module in (recall, remembering, importing, sources, tokens, upkeep)
    for value in vars(module).values()
    if isinstance(value, Operation)
)
