"""What a backup folder holds besides its objects, and which of its backups to keep."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Self

from pydantic import AwareDatetime

from memvault.domain.claim import MEMORY_KINDS, UNADMITTED_KINDS
from memvault.domain.entry import Record
from memvault.domain.forgetting import Purge, Restriction, Revocation
from memvault.domain.policy import HeldPolicy
from memvault.domain.reading import Reading
from memvault.domain.recovery import BackupFolder, PulledCopy
from memvault.domain.session import SessionEvent
from memvault.domain.source import Snapshot
from memvault.domain.value import Value
from memvault.features.backups.residence import Keeper
from memvault.store.keyring import KeyRow, unwrapped, wrap
from memvault.store.sealing import BrokenSeal, Key

_REWRITTEN_KINDS: tuple[type[Record], ...] = (*MEMORY_KINDS, *UNADMITTED_KINDS, SessionEvent)
_KIND_BY_NAME = {Snapshot.entry_kind: Snapshot} | {kind.entry_kind: kind for kind in _REWRITTEN_KINDS}

NEWEST_KEPT = 10
LEAP = timedelta(days=31)


class BackupManifest(Value):
    """What one backup consists of. Each file is an object of the folder, named by its SHA-256."""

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


Keep = Callable[[Sequence[BackupManifest]], set[str]]
"""Chooses, by id, the backups that stay."""


def survivors(manifests: Sequence[BackupManifest], just_made: BackupManifest, keep: Keep) -> set[str]:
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


def worth_keeping(manifests: Sequence[BackupManifest]) -> set[str]:
    """The newest few, and the last of each recent day, week and month."""
    newest_first = sorted(manifests, key=lambda manifest: manifest.created_at, reverse=True)
    kept = {manifest.id for manifest in newest_first[:NEWEST_KEPT]}
    for period_of, count in _PERIODS_KEPT:
        last_of_period: dict[object, str] = {}
        for manifest in newest_first:
            last_of_period.setdefault(period_of(manifest.created_at), manifest.id)
        kept.update(list(last_of_period.values())[:count])
    return kept


class Remnant(Value):
    """What a purge wrote anew without the forgotten words. A backup from before has lost the original.

    It is a snapshot that stands in for a purged one, with its files; or a memory or an event that stayed.
    """

    subject: str
    workspace: str
    parent: str
    kind: str
    body: str
    content: bytes = b""
    reading: Reading | None = None

    @property
    def record(self) -> Record:
        return _KIND_BY_NAME[self.kind].model_validate_json(self.body)


class SealedRemnant(Value):
    """A remnant under its subject's own key, so that a later purge reaches it as it does an entry."""

    subject: str
    sealed: bytes

    def opened(self, key: Key) -> Remnant:
        return Remnant.model_validate_json(key.unseal(self.sealed, f"remnant {self.subject}"))


_PERIODS_KEPT: tuple[tuple[Callable[[datetime], object], int], ...] = (
    (lambda time: time.date(), 7),
    (lambda time: time.isocalendar()[:2], 4),
    (lambda time: (time.year, time.month), 12),
)


class ListedPurge(Value):
    """A purge, as a folder lists it."""

    id: str
    workspace: str
    recorded_at: AwareDatetime
    purge: Purge


class FolderStanding(Value):
    """What outlives a restore besides purges. It has its own file, so that format 1 can read the rest."""

    keeper: Keeper | None = None
    records: tuple[BackupFolder, ...] = ()
    restrictions: tuple[Restriction, ...] = ()
    revocations: tuple[Revocation, ...] = ()
    remnants: tuple[SealedRemnant, ...] = ()
    policy: HeldPolicy | None = None


class FolderKeys(FolderStanding):
    """A folder's keyring. It is outside every manifest, so that a purge can replace it and harm no backup."""

    master: bytes
    keys: tuple[KeyRow, ...]
    purges: tuple[ListedPurge, ...]
    folders: tuple[str, ...]
    """The paths of `records`, which format 1 lacks."""
    copies: tuple[PulledCopy, ...] = ()

    @property
    def purged(self) -> set[str]:
        return {row.subject for row in self.keys if row.wrapped is None}

    def _purged_in_both(self, other: "FolderKeys") -> set[str]:
        """The subjects of which `other` knows every purge that is known here."""
        told = {listed.id for listed in other.purges}
        untold = {subject for each in self.purges if each.id not in told for subject in each.purge.subjects}
        return {subject for each in self.purges for subject in each.purge.subjects} - untold

    def joined(self, other: "FolderKeys") -> Self:
        """With what only `other` knows, and its good copy of any key that is damaged here."""
        rows = {row.subject: row for row in self.keys}
        settled = self._purged_in_both(other)
        for row in other.keys:
            own = rows.get(row.subject)
            if own and not own.wrapped and row.wrapped and row.since and row.subject in settled:
                own = None  # Made after its purge, for what was kept. The later backups need it.
            if own and own.wrapped and own.wrapped == row.wrapped:
                rows[row.subject] = row
            elif own is None or (own.wrapped and row.wrapped and not self._unwrapped(own)):
                key = other._unwrapped(row)
                rows[row.subject] = row._replace(
                    wrapped=wrap(Key(self.master), row.subject, key) if key else row.wrapped
                )
        purges = {listed.id: listed for listed in (*other.purges, *self.purges)}
        restrictions = {each.subject: each for each in (*other.restrictions, *self.restrictions)}
        remnants = {each.subject: each for each in (*other.remnants, *self.remnants)}
        gone = {subject for subject, row in rows.items() if row.wrapped is None}
        return self.model_copy(
            update={
                "keys": tuple(rows.values()),
                "purges": tuple(purges.values()),
                "restrictions": tuple(restrictions.values()),
                "revocations": tuple(dict.fromkeys((*other.revocations, *self.revocations))),
                "remnants": tuple(each for each in remnants.values() if each.subject not in gone),
                "policy": self.policy or other.policy,
            }
        )

    def opened_remnants(self) -> Iterator[tuple[Remnant, Key]]:
        rows = {row.subject: row for row in self.keys}
        for each in self.remnants:
            if (row := rows.get(each.subject)) and row.wrapped and (key := self._unwrapped(row)):
                with suppress(BrokenSeal):
                    yield each.opened(key), key

    def _unwrapped(self, row: KeyRow) -> Key | None:
        return unwrapped(Key(self.master), row.subject, row.wrapped)
