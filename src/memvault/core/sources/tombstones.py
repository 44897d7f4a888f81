"""What keeps a forgotten thing from coming back: keyed hashes of where it was, and of its bytes."""

from collections.abc import Iterable
from contextlib import suppress

from memvault.core.sources.blanking import BLANK
from memvault.core.vault.vault import OpenVault
from memvault.domain.clock import EPOCH
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Bar, Purge
from memvault.domain.ids import IdKind
from memvault.domain.source import Source, SourceKind
from memvault.errors import Damaged
from memvault.store.ledger import Write


def bar_id(vault: OpenVault, workspace: str, mark: str) -> str:
    """`mark` is the id of a place or a session, or the SHA-256 of a file."""
    return vault.store.id_for(IdKind.BAR, workspace, mark)


def bars_of(vault: OpenVault, source: Entry[Source], digests: Iterable[str], *, whole: bool) -> set[str]:
    """An imported file that only loses some words lives on: those are barred, and it is not."""
    if source.record.kind is SourceKind.SESSION:  # Its events are known by their ids, and never stored twice.
        marks = [source.subject] if whole else []
    else:
        marks = [source.parent, *digests] if source.parent and (whole or source.record.file) else []
    return {bar_id(vault, source.workspace or "", mark) for mark in marks}


def standing_bars(vault: OpenVault, workspace: str, *marks: str) -> list[Entry[Bar]]:
    entries = (_bar(vault, workspace, bar_id(vault, workspace, mark)) for mark in marks)
    return [entry for entry in entries if entry and not entry.record.lifted]


def _bar(vault: OpenVault, workspace: str, subject: str) -> Entry[Bar] | None:
    """One that cannot be read stands. Its key shows it even where damage hides its entry from a search."""
    if entry := vault.ledger.latest(Bar, subject):
        return entry
    is_unread = vault.store.keyring.wrapped(subject) or vault.ledger.is_withheld(Bar, subject)
    return Entry(0, EPOCH, subject, workspace, None, None, Bar()) if is_unread else None


def bar_blanked_files(vault: OpenVault, write: Write) -> None:
    """After a load. An export has no bars on words, so a file that still holds some is not read again."""
    for workspace in {entry.workspace or "" for entry in vault.ledger.everywhere(Purge)}:
        for source in list(vault.ledger.current(Source, workspace)):
            if source.parent and not source.record.file and _is_blanked(vault, source):
                write.append(bar_id(vault, workspace, source.parent), Bar(), workspace=workspace)


def _is_blanked(vault: OpenVault, source: Entry[Source]) -> bool:
    snapshots, sha256 = vault.store.snapshots, source.record.snapshot
    if snapshots.was_purged(source.subject, sha256):
        return True
    with suppress(Damaged):  # An export of a damaged vault can lack it.
        return BLANK.encode() in snapshots.original(source.subject, sha256)
    return False


def lift(write: Write, bars: Iterable[Entry[Bar]]) -> None:
    for bar in bars:
        write.revise(bar, Bar(lifted=True))
