"""What a capability keeps in memory while a vault is open: its parts, and what follows the ledger."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Generic, NamedTuple, TypeVar

from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import Entry, R
from memvault.domain.forgetting import Purge
from memvault.store.ledger import Ledger

T = TypeVar("T")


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

    ledger: Ledger
    workspace: str
    after: int
    through: int

    def of(self, kind: type[R]) -> Iterator[Entry[R]]:
        """The latest version of each record that changed."""
        return self.ledger.current(kind, self.workspace, self.through, self.after)


@dataclass
class _Cursor:
    value: Any
    through: int = 0
    damage: str = ""
    lock: threading.Lock = field(default_factory=threading.Lock)


@per_vault
def _cursors(vault: OpenVault) -> dict[tuple[object, str], _Cursor]:
    return {}


@dataclass(frozen=True, eq=False)
class Follower(Generic[T]):
    """A value for each workspace that is kept at the head of the ledger, so that reads need not unseal it.

    It starts again from `empty` after a purge, and when damage withholds something else than before.
    `advance` returns a new value and leaves the old one as it is, since a reader may still hold that.
    """

    empty: T
    advance: Callable[[T, Changes], T]

    def __call__(self, vault: OpenVault, workspace: str) -> T:
        """Within a write, call it before appending: that could still be rolled back."""
        cursors, key = _cursors(vault), (self, workspace)
        cursor = cursors.get(key) or cursors.setdefault(key, _Cursor(self.empty))
        with cursor.lock:
            damage, head = vault.store.damage.findings().stamp, vault.ledger.last_position(workspace)
            is_behind = cursor.through < head
            if cursor.damage != damage or (
                is_behind and cursor.through < vault.ledger.last_of_kind(Purge, workspace)
            ):
                cursor.value, cursor.through, cursor.damage = self.empty, 0, damage
            if cursor.through < head:
                cursor.value = self.advance(
                    cursor.value, Changes(vault.ledger, workspace, cursor.through, head)
                )
                cursor.through = head
            value: T = cursor.value
            return value


def discard_followers(vault: OpenVault) -> None:
    _cursors(vault).clear()
