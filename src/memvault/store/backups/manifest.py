"""What one backup consists of, and which backups to keep.

Rows of the database, to and from bytes.
"""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from pydantic import AwareDatetime

from memvault.domain.value import Value

NEWEST_KEPT = 10
LEAP = timedelta(days=31)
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
    damage: tuple[str, ...] = ()
    """What was damaged in the vault, and is so in this backup."""
    signature: str = ""

    def live_snapshots(self, purged: set[str]) -> dict[str, str]:
        return {file: name for file, name in self.snapshots.items() if file.partition(".")[0] not in purged}

    def needed_objects(self, purged: set[str]) -> set[str]:
        return {*self.ledger.values(), self.state, *self.live_snapshots(purged).values()}

    def signed_text(self) -> str:
        return self.model_dump_json(exclude={"signature"}, exclude_defaults=True)


Keep = Callable[[Sequence[Manifest]], set[str]]
"""Chooses, by id, the backups that stay."""


def survivors(manifests: Sequence[Manifest], just_made: Manifest, keep: Keep) -> set[str]:
    """Those on either side of a leap of the clock are thinned apart, so that none is crowded out."""
    in_order = sorted(manifests, key=lambda each: each.created_at)
    ahead = [each for each in in_order if each.created_at > just_made.created_at]
    past = in_order[: len(in_order) - len(ahead)]
    gaps = (
        at for at, (one, other) in enumerate(pairwise(past), 1) if other.created_at - one.created_at > LEAP
    )
    leap = max(gaps, default=0)
    kept = {just_made.id, *keep(ahead), *keep(past[:leap]), *keep(past[leap:])}
    if just_made.damage:  # The last one before each piece of damage came has the last good copy.
        by_length = sorted(in_order, key=lambda each: each.position)
        kept.update({each.damage: each.id for each in by_length}.values())
    return kept


def newest(count: int | None) -> Keep:
    """With `None`, all."""
    return lambda manifests: {
        each.id for each in sorted(manifests, key=lambda each: each.created_at, reverse=True)[:count]
    }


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
