"""What an import of history would do, and what it did."""

from pathlib import Path

from memvault.domain.value import Value


class Remark(Value):
    """What is wrong with one file."""

    name: str
    """A file, or a member of a zip."""
    reason: str


class Destination(Value):
    """The sessions of one format that go to one workspace."""

    format: str
    project: str | None
    workspace: str | None
    """In a plan, None for a project that has no workspace yet."""
    sessions: int
    events: int


class HistoryFindings(Value):
    """What was found in the files, and what was left out."""

    destinations: tuple[Destination, ...]
    skipped: tuple[Remark, ...]
    """Files that cannot be read, and sessions of excluded projects."""
    warnings: tuple[Remark, ...]
    """What is wrong in files that are imported otherwise."""

    @property
    def events(self) -> int:
        return sum(destination.events for destination in self.destinations)


class HistoryPlan(HistoryFindings):
    """What an import would do. Its events include those that the vault holds already."""

    paths: tuple[Path, ...]
    workspace: str
    """For chat exports."""


class HistoryReport(HistoryFindings):
    """What an import did."""

    stored: int
    duplicates: int
    refused: tuple[Remark, ...]
    """Events that the vault rejected."""
    notices: tuple[str, ...]
