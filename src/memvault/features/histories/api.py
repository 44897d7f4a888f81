from pathlib import Path

from memvault.domain.value import Value


class Remark(Value):
    name: str
    """A file, or a member of a zip."""
    reason: str


class Destination(Value):
    format: str
    project: str | None
    workspace: str | None
    """In a plan, None for a project that has no workspace yet."""
    sessions: int
    events: int


class HistoryFindings(Value):
    destinations: tuple[Destination, ...]
    skipped: tuple[Remark, ...]
    """Files that cannot be read, and sessions of excluded projects."""
    warnings: tuple[Remark, ...]
    """What is wrong in files that are imported otherwise."""

    @property
    def events(self) -> int:
        return sum(destination.events for destination in self.destinations)


class HistoryPlan(HistoryFindings):
    """Its events include those that the vault holds already."""

    paths: tuple[Path, ...]
    workspace: str
    """For chat exports."""


class HistoryReport(HistoryFindings):
    stored: int
    duplicates: int
    refused: tuple[Remark, ...]
    """Events that the vault rejected."""
    notices: tuple[str, ...]
