"""What an agent had remembered in its own words. Each is a note, and shares the fate of its session."""

from memvault.app.claims.book import ClaimBook
from memvault.app.vault import OpenVault
from memvault.domain.claim import RestsOn
from memvault.domain.entry import Entry
from memvault.domain.source import Source


def tie_to_session(book: ClaimBook, note_id: str, session_id: str) -> None:
    book.write.append(note_id, RestsOn(), workspace=book.workspace, parent=session_id)


def notes_of(vault: OpenVault, session_id: str) -> list[Entry[Source]]:
    """None for a source that is no session."""
    resting = vault.ledger.subjects_under(RestsOn, session_id)
    return [note for subject in resting if (note := vault.ledger.latest(Source, subject))]
