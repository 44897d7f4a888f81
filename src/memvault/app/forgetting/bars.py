"""What keeps a forgotten thing from coming back: keyed hashes of where it was, and of its bytes."""

from collections.abc import Iterable

from memvault.app.vault import OpenVault
from memvault.domain.clock import EPOCH
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Bar
from memvault.domain.ids import IdKind
from memvault.domain.source import Source, SourceKind
from memvault.store.ledger import Write


def bar_id(vault: OpenVault, workspace: str, mark: str) -> str:
    """`mark` is the id of a place or a session, or the SHA-256 of a file."""
    return vault.store.id_for(IdKind.BAR, workspace, mark)


def bars_of(vault: OpenVault, source: Entry[Source], digests: Iterable[str], *, whole: bool) -> set[str]:
    if source.record.kind is SourceKind.SESSION:  # Its events are known by their ids, and never stored twice.
        marks = [source.subject] if whole else []
    else:
        marks = [source.parent, *digests] if source.parent else []
    return {bar_id(vault, source.workspace or "", mark) for mark in marks}


def standing_bars(vault: OpenVault, workspace: str, *marks: str) -> list[Entry[Bar]]:
    entries = (_bar(vault, workspace, bar_id(vault, workspace, mark)) for mark in marks)
    return [entry for entry in entries if entry and not entry.record.lifted]


def _bar(vault: OpenVault, workspace: str, subject: str) -> Entry[Bar] | None:
    """One that cannot be read stands. Its key shows it even where damage hides its entry from every search."""
    if entry := vault.ledger.latest(Bar, subject):
        return entry
    is_unread = vault.store.keyring.wrapped(subject) or vault.ledger.is_withheld(Bar, subject)
    return Entry(0, EPOCH, subject, workspace, None, None, Bar()) if is_unread else None


def lift(write: Write, bars: Iterable[Entry[Bar]]) -> None:
    for bar in bars:
        write.revise(bar, Bar(lifted=True))
