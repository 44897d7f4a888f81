"""Every operation. The REST routes are made from this list."""

from typing import Any

from memvault.protocol import (
    history,
    importing,
    names,
    provider,
    recall,
    remembering,
    review,
    sources,
    tokens,
    upkeep,
)
from memvault.protocol.base import Operation

OPERATIONS: tuple[Operation[Any, Any], ...] = tuple(
    value
    for module in (recall, remembering, history, review, names, importing, sources, provider, tokens, upkeep)
    for value in vars(module).values()
    if isinstance(value, Operation)
)
