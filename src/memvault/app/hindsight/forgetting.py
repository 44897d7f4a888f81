"""Clearing Hindsight of what was purged, and naming what its API cannot reach."""

from collections.abc import Iterator

from memvault.app.following import OutstandingCopy
from memvault.app.hindsight.progress import progress_of
from memvault.app.hindsight.spending import is_observing
from memvault.app.hindsight.syncing import sync_of
from memvault.app.vault import OpenVault
from memvault.domain.entry import Entry
from memvault.domain.errors import MemvaultError
from memvault.domain.forgetting import Purge
from memvault.domain.job import JobKind
from memvault.store.jobs import JobFilter

DOCUMENTS = OutstandingCopy(
    "Hindsight's documents, as it is busy or out of reach. It is tried again.", is_retried=True
)
REMAINS = OutstandingCopy(
    "Hindsight's deleted rows, in its PostgreSQL files and write-ahead log, and any mention in its logs. "
    "`memvault-stack scrub` clears them; outside the stack, delete its database's folder and its logs.",
    is_retried=False,
)
_AWAITED_MARKER = "a purge awaits hindsight"


def clear_hindsight(vault: OpenVault, purge: Entry[Purge]) -> Iterator[OutstandingCopy]:
    sync = sync_of(vault)
    vault.store.markers.clear(_AWAITED_MARKER)
    try:
        with sync.exclusively() as in_use_since:
            if vault.ledger.head(purge.position).recorded_at <= in_use_since:  # It began after the purge.
                return
            is_observed = not is_observing(vault)
            is_cleared = sync.remove_outdated() and is_observed and not _may_yet_retain(vault)
            sync.take_stock(progress_of(vault).waits_because)
    except MemvaultError:
        is_cleared = False
    if not is_cleared:
        vault.store.markers.set(_AWAITED_MARKER, b"yes")
        yield DOCUMENTS
    yield REMAINS


def resume_purges(vault: OpenVault) -> None:
    """Call when Hindsight has caught up, so that a purge which it held up need not wait out its pause."""
    if vault.store.markers.get(_AWAITED_MARKER) and vault.store.jobs.retry(JobFilter((JobKind.CLEAN_UP,))):
        vault.work_waiting.set()


def _may_yet_retain(vault: OpenVault) -> bool:
    until = progress_of(vault).unanswered_until
    return until is not None and vault.clock() < until
