"""The cited lines of the journal, and the summaries that are stored of them."""

from enum import StrEnum

from memvault.domain.entry import Record
from memvault.domain.value import Value


class Heading(StrEnum):
    """What a section is about, in the order shown."""

    SESSIONS = "sessions"
    DECISIONS = "decisions"
    LESSONS = "lessons"
    PREFERENCES = "preferences"
    FACTS = "facts"
    SUPERSEDED = "superseded"
    COMMITS = "commits"
    FILES = "files"
    ERRORS = "errors"
    GAPS = "gaps"
    NOTES = "notes"
    IMPORTS = "imports"


class Line(Value):
    """One statement, with what it cites."""

    text: str
    cites: tuple[str, ...]
    """Ids of memories or sources; or of a session, followed by that of one of its events."""


class Section(Value):
    """A period's lines under one heading."""

    heading: Heading
    lines: tuple[Line, ...]
    left_out: int
    """Earlier lines, beyond the limit."""


class Summary(Record):
    """What a provider made of one period's roll-up."""

    entry_kind = "summary"

    sentences: tuple[Line, ...]
    inputs: tuple[str, ...]
    """Every id behind the text that the provider was shown."""
    digest: str
    writer: str
