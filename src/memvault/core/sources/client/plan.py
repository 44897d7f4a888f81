"""An import's plan, its progress and its report. A plan can be saved, and committed later.

A file's *location* is a `file:` URI, which can spell any file name. Its *label* is what people read.
"""

import os
import unicodedata
from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path, PurePath
from typing import Literal
from urllib.parse import unquote_to_bytes

from pydantic import Field, ValidationError, computed_field

from memvault.core.sources.api import Described, ExtractionEstimate, Preview, Provenance
from memvault.disk import replace_file
from memvault.domain.fields import Name, describe_problems
from memvault.domain.policy import Classes
from memvault.domain.reading import Format
from memvault.domain.value import Value
from memvault.errors import InvalidInput, Unreadable
from memvault.text.decoding import decode
from memvault.text.secrets.finding import mask_name

_SCHEME = "file://"


class ImportAction(StrEnum):
    """What an import does about one file."""

    NEW = "new"
    CHANGED = "changed"
    MOVED = "moved"
    RETURNED = "returned"
    UNCHANGED = "unchanged"
    MISSING = "missing"
    UNAVAILABLE = "unavailable"
    SKIPPED = "skipped"
    REFUSED = "refused"
    """Only in a report: the file changed between the plan and its commit."""


class PlannedFile(Value):
    """One file of a plan, or of its report."""

    action: ImportAction
    label: str
    reason: str | None = None
    location: str
    root: str | None = None
    aliases: tuple[str, ...] = ()
    source_id: str | None = None
    source_version: int | None = None
    least: Classes = Field(default_factory=Classes)
    """A copy is as guarded as what it is a copy of."""
    classes: Described | None = None
    vanished_from: str | None = None
    """The imported place that it is no longer in."""
    format: Format | None = None
    sha256: str | None = None
    size_bytes: int = 0
    has_new_bytes: bool = False
    writes: bool = False
    """Whether committing this file changes the vault."""
    preview: Preview | None = None

    def turned(self, action: ImportAction, reason: str, *, writes: bool = False) -> "PlannedFile":
        changes = {"action": action, "reason": reason, "writes": writes, "has_new_bytes": False}
        return self.model_copy(update=changes)


class _Listing(Value):
    workspace: Name
    files: tuple[PlannedFile, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def counts(self) -> dict[ImportAction, int]:
        counted = Counter(file.action for file in self.files)
        return {action: counted[action] for action in ImportAction if counted[action]}


class ImportPlan(_Listing):
    """What an import would do."""

    plan_format: Literal[1] = 1
    id: str
    client: str
    origin: str | None = None
    origin_id: str | None = None
    reread: bool = False
    extraction: ExtractionEstimate | None = None
    provenance: Provenance
    mass_disappearance: tuple[str, ...] = ()
    """Folders that lost so many of their files that suspending them needs its own confirmation."""

    @property
    def writes(self) -> bool:
        return any(file.writes for file in self.files)

    def save(self, path: Path) -> None:
        try:
            replace_file(path.absolute(), self.model_dump_json(indent=2, exclude_none=True).encode())
        except OSError as error:
            raise InvalidInput(f"The plan cannot be saved to {path}: {error.strerror}.") from None

    @classmethod
    def load(cls, path: Path) -> "ImportPlan":
        try:
            return cls.model_validate_json(decode(path.read_bytes()).text, extra="ignore")
        except OSError as error:
            raise InvalidInput(f"The plan {path} cannot be read: {error.strerror}.") from None
        except Unreadable as error:
            raise InvalidInput(f"{path} is not a saved plan: {error}.") from None
        except ValidationError as error:
            raise InvalidInput(
                f"{path} is not a saved plan. {describe_problems(error.errors()[:1])}"
            ) from None


class ImportReport(_Listing):
    """What an import did."""

    passages_added: int
    passages_ended: int
    notices: tuple[str, ...]

    @property
    def refused(self) -> list[PlannedFile]:
        return [file for file in self.files if file.action is ImportAction.REFUSED]

    def news_since(self, earlier: "_Listing") -> list[PlannedFile]:
        """What this import changed, and the problems that `earlier` did not already have."""
        known = {(file.location, file.action, file.reason) for file in earlier.files}
        return [
            file
            for file in self.files
            if file.action is not ImportAction.UNCHANGED
            and (file.writes or (file.location, file.action, file.reason) not in known)
        ]


class Phase(StrEnum):
    """What an import is busy with."""

    SCANNING = "Scanning"
    READING = "Reading"
    COMMITTING = "Committing"
    EMBEDDING = "Embedding"
    COMPARING = "Comparing"
    EXTRACTING = "Extracting claims"


OnProgress = Callable[[Phase, int, int | None], None]
"""Called with the phase, the steps done, and their total where it is known."""


def unobserved(phase: Phase, done: int, total: int | None) -> None:
    pass


def path_of(location: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(location.removeprefix(_SCHEME))))


def is_within(location: str, folder: str) -> bool:
    return location == folder or location.startswith(f"{folder.removesuffix('/')}/")


def label_of(path: PurePath) -> str:
    raw = os.fsencode(path.as_posix())
    try:
        name = raw.decode()
    except UnicodeDecodeError:  # Names from old Windows archives.
        name = raw.decode("cp1252", errors="replace")
    return mask_name(unicodedata.normalize("NFC", name))


def resolved(path: Path) -> Path:
    """Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))
