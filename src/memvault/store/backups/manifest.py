"""What one backup consists of, and which backups to keep."""

from collections.abc import Callable, Sequence
from datetime import datetime

from pydantic import AwareDatetime

from memvault.domain.value import Value

NEWEST_KEPT = 10
_PERIODS_KEPT: tuple[tuple[Callable[[datetime], object], int], ...] = (
    (lambda time: time.date(), 7),
    (lambda time: time.isocalendar()[:2], 4),
    (lambda time: (time.year, time.month), 12),
)


class Manifest(Value):
    """Each file is an object of the folder, named by its SHA-256."""

    id: str
    format: int
    created_at: AwareDatetime
    position: int
    chain_hash: str
    ledger: dict[str, str]
    """In order, by the chain's hash at the end of each stretch of entries."""
    state: str
    """Jobs, usage and markers."""
    snapshots: dict[str, str]
    """By file name."""
    signature: str = ""

    def live_snapshots(self, purged: set[str]) -> dict[str, str]:
        return {file: name for file, name in self.snapshots.items() if file.partition(".")[0] not in purged}

    def needed_objects(self, purged: set[str]) -> set[str]:
        return {*self.ledger.values(), self.state, *self.live_snapshots(purged).values()}

    def signed_text(self) -> str:
        return self.model_dump_json(exclude={"signature"})


def worth_keeping(manifests: Sequence[Manifest]) -> set[str]:
    """The newest few, and the last of each recent day, week and month."""
    newest_first = sorted(manifests, key=lambda manifest: manifest.created_at, reverse=True)
    kept = {manifest.id for manifest in newest_first[:NEWEST_KEPT]}
    for period_of, count in _PERIODS_KEPT:
        last_of_period: dict[object, str] = {}
        for manifest in newest_first:
            last_of_period.setdefault(period_of(manifest.created_at), manifest.id)
        kept.update(list(last_of_period.values())[:count])
    return kept
