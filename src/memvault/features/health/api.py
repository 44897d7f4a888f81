"""What only the vault's own machine can say about its readiness."""

from pydantic import AwareDatetime

from memvault.core.vault.api import Check
from memvault.domain.contract import Right
from memvault.domain.operation import Operation, Reply, Request


class Safeguards(Reply):
    configuration: tuple[Check, ...]
    is_stack: bool
    off_disk_backup_at: AwareDatetime | None
    recovery_key_exported: bool


SAFEGUARDS = Operation(
    "features.health.status",
    "GET",
    "/v1/safeguards",
    Right.MANAGE,
    Request,
    Safeguards,
    "What readiness rests on",
)
