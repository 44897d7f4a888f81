"""How a path on this machine differs from the vault's.

A change is the state that a path is to have, not a step towards it. So an editor's save, whatever files it
makes, renames and removes on the way, ends as one change.
"""

from typing import Any, Self

from pydantic import AwareDatetime

from memvault.domain.value import Value
from memvault.protocol.files import VERSIONS_SEEN_MAX, FileInfo, FileKind

_OLDEST_KEPT = 10


class Change(Value):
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

    def over(self, earlier: "Change") -> Self:
        """Taking the place of `earlier`, and knowing what that knew."""
        seen = min(self.seen_position, earlier.seen_position)
        return self.knowing(*earlier.replaces).but(seen_position=seen, refusal=None)

    def removed(self) -> "Change":
        return Change(replaces=self.replaces, seen_position=self.seen_position)

    def shown_at(self, path: str) -> FileInfo | None:
        shown = self.model_dump(include={"kind", "sha256", "size_bytes", "modified_at", "executable"})
        return FileInfo(path=path, **shown) if self.kind else None
