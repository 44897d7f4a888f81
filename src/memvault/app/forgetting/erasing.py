"""The write that purges: one entry, the destruction of keys, and what follows for the claims that remain."""

from collections.abc import Sequence

from memvault.app.claims.book import ClaimBook, claim_book
from memvault.app.vault import OpenVault
from memvault.domain.claim import Claim
from memvault.domain.forgetting import Bar, Purge
from memvault.domain.job import JobKind, Priority
from memvault.projections.search.segment_files import index_subject
from memvault.store.backups.folder import ListedPurge
from memvault.store.staging import STAGING_SUBJECT


def erase(book: ClaimBook, purge_id: str, purge: Purge) -> None:
    """The files are left to a job. Without their keys they are noise already."""
    store = book.vault.store
    slots = {slot for subject in purge.subjects for slot in store.ledger.parents_of(Claim, subject)}
    entry = book.write.append(purge_id, purge, workspace=book.workspace)
    caches = () if purge.is_expiry else (index_subject(book.workspace), STAGING_SUBJECT)
    store.keyring.destroy((*purge.subjects, *caches), entry.position)
    for bar in purge.bars:
        book.write.append(bar, Bar(), workspace=book.workspace)
    book.forgotten(purge.subjects, slots)
    store.jobs.schedule(JobKind.CLEAN_UP, book.workspace, [entry.position], Priority.SESSION)


def reapply(vault: OpenVault, purges: Sequence[ListedPurge]) -> int:
    """Record, in a restored vault, the purges that came after its backup."""
    later = [listed for listed in purges if vault.ledger.latest(Purge, listed.id) is None]
    for listed in sorted(later, key=lambda listed: listed.recorded_at):
        with (
            vault.ledger.writing("reapply", listed.id) as write,
            claim_book(vault, write, listed.workspace, Priority.SESSION) as book,
        ):
            erase(book, listed.id, listed.purge)
    return len(later)
