"""The journal's operations."""

import datetime
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from memvault.core.memory.api import WriteReply
from memvault.domain.classification import Sensitivity
from memvault.domain.contract import Right
from memvault.domain.fields import Name, NoteText
from memvault.domain.journal import Line, Section
from memvault.domain.memory_view import MemoryView
from memvault.domain.operation import Operation, Reply, WorkspaceRequest, WriteRequest
from memvault.features.journal.periods import Span, zone_named

SECTION_LINES = 30
FINDING_CHARS_MAX = 60
FINDINGS_MAX = 40


def _known_zone(name: str) -> str:
    zone_named(name)
    return name


Day = Annotated[datetime.date, Field(ge=datetime.date(1970, 1, 1), lt=datetime.date(9999, 1, 1))]
Finding = Annotated[str, StringConstraints(max_length=FINDING_CHARS_MAX, pattern=r"^[\w .+#@/():-]+$")]
Findings = Annotated[tuple[Finding, ...], Field(max_length=FINDINGS_MAX)]


class JournalRequest(WorkspaceRequest):
    """The period to show."""

    span: Span = Span.DAY
    date: Day | None = None
    """Any day of the period. Defaults to today."""
    zone: Annotated[Name, AfterValidator(_known_zone)] = "UTC"
    """Where days begin: a name such as `Europe/Paris`, or an offset such as `+02:00`."""
    limit: int = Field(SECTION_LINES, ge=1, le=10_000)
    """Lines in each section."""


class JournalReply(Reply):
    """One period's journal."""

    span: Span
    first_day: datetime.date
    last_day: datetime.date
    zone: str
    finished: bool
    summary: tuple[Line, ...]
    """By the provider, for a finished period."""
    summary_pending: bool
    """A job is to write the summary, or to write it again."""
    sections: tuple[Section, ...]


class DiscoverRequest(WorkspaceRequest):
    """What a client found in a checkout, as short names."""

    project: Finding
    stack: Findings = ()
    layout: Findings = ()
    conventions: Findings = ()


class DiscoverReply(Reply):
    """A workspace's discovery note, and whether it is new."""

    created: bool
    memories: tuple[MemoryView, ...]
    """The workspace's discovery note, whether new or not."""
    notices: tuple[str, ...] = ()


class InjectRequest(WriteRequest):
    """A thought or a meeting note."""

    text: NoteText
    meeting: bool = False
    sensitivity: Sensitivity | None = None


JOURNAL = Operation(
    "features.journal.summaries",
    "GET",
    "/v1/journal",
    Right.READ,
    JournalRequest,
    JournalReply,
    "A day, week or month",
)
DISCOVER = Operation(
    "features.journal.notes",
    "POST",
    "/v1/discover",
    Right.CAPTURE,
    DiscoverRequest,
    DiscoverReply,
    "Keep a project's discovery note",
)
INJECT = Operation(
    "features.journal.notes",
    "POST",
    "/v1/inject",
    Right.MANAGE,
    InjectRequest,
    WriteReply,
    "File a thought or a meeting note",
)
