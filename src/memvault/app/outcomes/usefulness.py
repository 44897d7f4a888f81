"""Reading and writing the usefulness of memories."""

from memvault.app.vault import OpenVault
from memvault.domain.clock import NEVER
from memvault.domain.entry import Entry
from memvault.domain.outcomes import Usefulness
from memvault.store.ledger import Ledger, Write


def usefulness_of(ledger: Ledger, memory_id: str, position: int = NEVER) -> Usefulness | None:
    entry = ledger.latest(Usefulness, memory_id, position)
    return entry.record if entry else None


def record_usefulness(write: Write, memory_id: str, workspace: str | None, usefulness: Usefulness) -> None:
    """A promoted one has its workspace for a parent, so that a brief finds it without reading the rest."""
    write.append(
        memory_id, usefulness, workspace=workspace, parent=workspace if usefulness.promoted else None
    )


def promoted(vault: OpenVault, workspace: str) -> list[str]:
    """The most useful first."""
    return _most_useful_first(list(vault.ledger.children(Usefulness, workspace)))


def helpful(vault: OpenVault, workspace: str) -> list[str]:
    """The most useful first."""
    return _most_useful_first([e for e in vault.ledger.current(Usefulness, workspace) if e.record.score > 0])


def _most_useful_first(entries: list[Entry[Usefulness]]) -> list[str]:
    return [entry.subject for entry in sorted(entries, key=lambda entry: (-entry.record.lift, entry.subject))]
