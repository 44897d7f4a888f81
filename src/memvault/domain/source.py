"""Sources, which change, and snapshots, which do not."""

from enum import StrEnum
from typing import Self

from pydantic import AwareDatetime

from memvault.domain.classification import KINDS, Domain, Reliability, Sensitivity
from memvault.domain.entry import Record
from memvault.domain.files import FileState
from memvault.domain.policy import Classes
from memvault.domain.reading import Format


class SourceKind(StrEnum):
    """What sort of thing a source is."""

    FILE = "file"
    WEB_PAGE = "web_page"
    EMAIL = "email"
    RECORD = "record"
    NOTE = "note"
    SESSION = "session"


SAID_KINDS = (SourceKind.NOTE, SourceKind.SESSION)
"""What comes a statement at a time, and is read by the session model."""


class SourceState(StrEnum):
    """Whether a source was there when it was last looked for."""

    PRESENT = "present"
    MISSING = "missing"
    UNAVAILABLE = "unavailable"


class Source(Record):
    """Something that can change: a file, a conversation, a session or a note."""

    entry_kind = "source"

    kind: SourceKind
    label: str
    location: str
    """A `file:` URI or a given origin. With the workspace and `client`, this is the source's identity."""
    origin_id: str | None = None
    """The SHA-256 of an origin whole, since `location` shows it with its secrets masked."""
    client: str | None = None
    """The machine that holds the file. An origin or a note has none."""
    former_clients: tuple[str, ...] = ()
    root: str | None = None
    """The `file:` URI of the imported folder that the label starts from."""
    aliases: tuple[str, ...] = ()
    """Its paths through a link, or before a folder was renamed. Folder rules hold for these too."""
    snapshot: str
    """The SHA-256 of the current bytes."""
    format: Format
    state: SourceState = SourceState.PRESENT
    state_reason: str | None = None
    missing_since: AwareDatetime | None = None
    revoked: bool = False
    on_hold: bool = False
    edited_at: AwareDatetime | None = None
    """An agent changed the file then, and it has not been imported since."""
    sensitivity: Sensitivity
    domain: Domain
    reliability: Reliability
    chosen: tuple[str, ...] = ()
    """Which of those three the owner set. No rule or front matter changes these."""
    extract: bool = False
    """Whether its passages go to the provider for claims."""
    tags: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    file: FileState | None = None
    """Set for one of the workspace's own files."""

    def classified(self, classes: Classes) -> Self:
        chosen = tuple(name for name in KINDS if name in self.chosen or name in classes.given)
        return self.but(**classes.given, chosen=chosen)


class Snapshot(Record):
    """A source's exact bytes at one time, and how they were read."""

    entry_kind = "snapshot"

    sha256: str
    size_bytes: int
    format: Format
    reader: str
    previous: str | None = None
    """The SHA-256 of the snapshot that this one replaced."""
    label: str
    owner: str
    reason: str | None = None
    import_id: str | None = None
    warnings: tuple[str, ...] = ()
    stands_for: tuple[str, ...] = ()
    """The ids of purged snapshots that this one is, without the forgotten words. Their links lead here."""
