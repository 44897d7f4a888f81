"""What only the vault's own machine can say about its readiness."""

from pydantic import AwareDatetime

from memvault.domain.contract import Right
from memvault.protocol.base import Operation, Reply, Request
from memvault.protocol.upkeep import Check


class Safeguards(Reply):
    configuration: tuple[Check, ...]
    is_stack: bool
    off_disk_backup_at: AwareDatetime | None
    recovery_key_exported: bool


SAFEGUARDS = Operation(
    "safeguards", "GET", "/v1/safeguards", Right.MANAGE, Request, Safeguards, "What readiness rests on"
)
