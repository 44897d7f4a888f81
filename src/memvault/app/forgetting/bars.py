"""What keeps a forgotten thing from coming back: keyed hashes of where it was, and of its bytes."""

from collections.abc import Iterable

from memvault.app.vault import OpenVault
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
    entries = (vault.ledger.latest(Bar, bar_id(vault, workspace, mark)) for mark in marks)
    return [entry for entry in entries if entry and not entry.record.lifted]


def lift(write: Write, bars: Iterable[Entry[Bar]]) -> None:
    for bar in bars:
        write.revise(bar, Bar(lifted=True))
