"""How a path on this machine differs from the vault's, and the pure plan that makes the vault's the same.

A change is the state that a path is to have, not a step towards it. So an editor's save, whatever files it
makes, renames and removes on the way, ends as one change.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any, NamedTuple, Self

from pydantic import AwareDatetime

from memvault.domain.files import is_scratch
from memvault.domain.value import Value
from memvault.features.files.api import VERSIONS_SEEN_MAX, FileInfo, FileKind

_OLDEST_KEPT = 10


class PathChange(Value):
    """The state that one path is to have in the vault."""

    kind: FileKind | None = None
    """None for a path that was removed."""
    sha256: str | None = None
    size_bytes: int = 0
    modified_at: AwareDatetime | None = None
    executable: bool = False
    is_spooled: bool = False
    """Its bytes are in the spool. Those of a file that was only moved are still at its origin."""
    origin: str | None = None
    """The id of the source that it continues."""
    replaces: tuple[str, ...] = ()
    """The versions that were known here. The vault keeps any other."""
    seen_position: int = 0
    refusal: str | None = None

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def knowing(self, *versions: str | None) -> Self:
        known = list(dict.fromkeys(filter(None, (*self.replaces, *versions))))
        del known[_OLDEST_KEPT : max(_OLDEST_KEPT, _OLDEST_KEPT + len(known) - VERSIONS_SEEN_MAX)]
        return self.but(replaces=tuple(known))

    def over(self, earlier: "PathChange") -> Self:
        """Taking the place of `earlier`, and knowing what that knew."""
        seen = min(self.seen_position, earlier.seen_position)
        return self.knowing(*earlier.replaces).but(seen_position=seen, refusal=None)

    def removed(self) -> "PathChange":
        return PathChange(replaces=self.replaces, seen_position=self.seen_position)

    def shown_at(self, path: str) -> FileInfo | None:
        shown = self.model_dump(include={"kind", "sha256", "size_bytes", "modified_at", "executable"})
        return FileInfo(path=path, **shown) if self.kind else None


class SyncAction(IntEnum):
    """What a step asks of the vault.

    In order: bytes are saved before their path is reused, and a folder is emptied before it goes.
    """

    SETTLE = 0
    """The vault has it already."""
    FETCH = 1
    """A moved file cannot be moved in the vault, so it is going to be written."""
    REMOVE_FILE = 2
    MOVE = 3
    REMOVE_FOLDER = 4
    WRITE = 5
    MAKE_FOLDER = 6


class SyncStep(NamedTuple):
    """The next thing to do about one change."""

    action: SyncAction
    path: str
    change: PathChange
    origin: FileInfo | None


def plan(changes: Mapping[str, PathChange], remote: Mapping[str, FileInfo]) -> list[SyncStep]:
    """The next step for each change that can take one."""
    by_source = {info.source_id: info for info in remote.values() if info.source_id}
    steps: list[SyncStep] = []
    needed: set[str] = set()
    for path, change in changes.items():
        origin = by_source.get(change.origin or "")
        can_move = (
            origin is not None and origin.path not in needed and _can_move(origin, path, changes, remote)
        )
        action = SyncAction.MOVE if can_move else _action(path, change, remote.get(path), origin)
        if origin and action in (SyncAction.MOVE, SyncAction.FETCH):
            needed.add(origin.path)
        if action is not None:
            steps.append(SyncStep(action, path, change, origin))
    free = (step for step in steps if step.action <= SyncAction.FETCH or step.path not in needed)
    return sorted(free, key=lambda step: (step.action, -step.path.count("/")))


def stays_here(path: str, change: PathChange) -> bool:
    """An editor's swap file holds text that was never saved."""
    return change.kind is FileKind.FILE and is_scratch(path)


def _can_move(
    origin: FileInfo, path: str, changes: Mapping[str, PathChange], remote: Mapping[str, FileInfo]
) -> bool:
    """Over another file it is written instead, since only a write can keep both in a conflict."""
    left, change = changes.get(origin.path), changes[path]
    is_vacated = left is not None and left.kind is None
    is_as_known = not change.is_spooled or origin.sha256 in change.replaces
    return is_vacated and is_as_known and path not in remote and not is_scratch(path)


def _action(
    path: str, change: PathChange, there: FileInfo | None, origin: FileInfo | None
) -> SyncAction | None:
    if change.kind is FileKind.FILE and not change.is_spooled:
        return SyncAction.FETCH if origin and origin.path != path else SyncAction.SETTLE
    if there and there.kind is not change.kind:
        return SyncAction.REMOVE_FOLDER if there.is_folder else SyncAction.REMOVE_FILE
    if change.kind is FileKind.FILE:
        return None if there is None and stays_here(path, change) else SyncAction.WRITE
    return SyncAction.MAKE_FOLDER if change.kind and there is None else SyncAction.SETTLE
