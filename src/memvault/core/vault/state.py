"""What a capability keeps in memory while a vault is open: its parts, and what follows the ledger."""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Generic, NamedTuple, TypeVar

from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import Entry, R, Record
from memvault.store.store import Store

T = TypeVar("T")

NO_WORKSPACE = ""
"""For a follower of the records outside any workspace, such as the workspaces themselves."""


def per_vault(make: Callable[[OpenVault], T]) -> Callable[[OpenVault], T]:
    """Has a part made at first use, once for each open vault. The part does not keep the vault open."""

    @wraps(make)
    def part_of(vault: OpenVault) -> T:
        if make not in vault.parts:
            with vault.making_parts:
                if make not in vault.parts:
                    vault.parts[make] = make(vault.weak)
        part: T = vault.parts[make]
        return part

    return part_of


class Changes(NamedTuple):
    """The stretch of one workspace's ledger that a follower has yet to see."""

    store: Store
    workspace: str
    after: int
    through: int
    damage: str
    """The stamp of the damage that was known when the value so far was made."""
    version: str | None
    giving_way: Callable[[Iterable[Any]], Iterator[Any]] = iter
    """Paces a long backlog, so that it slows no question. Not for a value that every question waits for."""
    kinds: Collection[str] | None = None
    """Those of its entries, where they are known."""

    def has_any(self, *kinds: type[Record]) -> bool:
        """Most writes concern few followers, and the others need not look."""
        return self.kinds is None or any(kind.entry_kind in self.kinds for kind in kinds)

    def of(self, kind: type[R]) -> Iterator[Entry[R]]:
        """The latest version of each record that changed."""
        if not self.has_any(kind):
            return iter(())
        return self.store.ledger.current(kind, self.workspace or None, self.through, self.after)


@dataclass
class _Cursor:
    value: Any
    through: int = 0
    hash: bytes | None = None
    made_under: tuple[str, str | None] = ("", None)
    lock: threading.Lock = field(default_factory=threading.Lock)


@per_vault
def _cursors(vault: OpenVault) -> dict[tuple[object, str], _Cursor]:
    return {}


@dataclass(frozen=True, eq=False)
class Follower(Generic[T]):
    """A value for each workspace that is kept at the head of the ledger, so that reads need not unseal it.

    It starts again from `empty` after a purge, when damage withholds something else than before, and when the
    entry that it last saw is gone, as after a write that was rolled back.
    `advance` returns a new value and leaves the old one as it is, since a reader may still hold that.
    """

    empty: T
    advance: Callable[[T, Changes], T]

    def __call__(self, vault: OpenVault, workspace: str, version: str | None = None) -> T:
        """Within a write, call it before appending, or other threads have to start again.

        `version` names whatever else the value depends on, such as a model. It starts again with another.
        """
        cursors, key = _cursors(vault), (self, workspace)
        cursor = cursors.get(key) or cursors.setdefault(key, _Cursor(self.empty))
        with cursor.lock:
            while True:
                damage = vault.store.damage.findings().stamp
                last = vault.ledger.progress(workspace or None, cursor.through)
                if last.has_purge or cursor.hash != last.seen_hash or cursor.made_under != (damage, version):
                    cursor.value, cursor.through, cursor.hash = self.empty, 0, None
                    cursor.made_under = damage, version
                if cursor.through < last.position:
                    stretch, pace = (cursor.through, last.position), vault.precedence.giving_way
                    kinds = last.kinds.split(",") if cursor.through else None
                    changes = Changes(vault.store, workspace, *stretch, damage, version, pace, kinds)
                    cursor.value = self.advance(cursor.value, changes)
                    cursor.through, cursor.hash = last.position, last.hash
                    if vault.store.damage.findings().stamp != damage:
                        continue  # What was met on the way may withhold what it held before.
                value: T = cursor.value
                return value

    def discard(self, vault: OpenVault, workspace: str) -> None:
        _cursors(vault).pop((self, workspace), None)


def discard_followers(vault: OpenVault) -> None:
    _cursors(vault).clear()
