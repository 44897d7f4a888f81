"""Who is asking, and about when."""

from dataclasses import dataclass
from datetime import datetime

from memvault.domain.contract import Contract


@dataclass(frozen=True)
class Scope:
    contract: Contract
    position: int
    """Recorded time: the last ledger entry that counts."""
    as_of: datetime
    """Valid time."""
