"""How a mount stands, for its owner and for whoever works inside it."""

from collections.abc import Iterator, Mapping

from memvault.client.mount.changes import Change
from memvault.client.mount.planning import stays_here
from memvault.protocol.base import Reply


class Trouble(Reply):
    path: str
    reason: str


class Backlog(Reply):
    waiting: int = 0
    """Changes that are in the spool, and not yet in the vault."""
    refused: tuple[Trouble, ...] = ()
    """These stay in the spool, and are tried again."""
    editor_files: int = 0
    """Swap and backup files, which stay on this machine."""
    notices: tuple[Trouble, ...] = ()
    """Conflicts, and changes that were undone or dropped."""
    outage: str | None = None

    @classmethod
    def of(cls, changes: Mapping[str, Change]) -> "Backlog":
        refused = tuple(Trouble(path=path, reason=c.refusal) for path, c in changes.items() if c.refusal)
        local = sum(stays_here(path, change) and not change.refusal for path, change in changes.items())
        return cls(waiting=len(changes) - len(refused) - local, refused=refused, editor_files=local)

    @property
    def is_delivered(self) -> bool:
        return not (self.waiting or self.refused)

    def troubles(self) -> Iterator[str]:
        yield from (f"{each.path}: refused, and kept on this machine. {each.reason}" for each in self.refused)
        yield from (f"{each.path}: {each.reason}" for each in self.notices)


class MountStatus(Backlog):
    workspace: str
    path: str
    url: str | None = None
    pid: int | None = None
    """Of the process that serves it, if one does."""
