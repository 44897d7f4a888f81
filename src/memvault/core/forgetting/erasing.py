"""The write that destroys keys, and the clean-up after it: files, pages, the database's log, backups.

Each step of the clean-up can be taken again. One that discards what is rebuilt is not, once it has
succeeded: a retry may be for another step.
"""

import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator

from memvault.core.forgetting.api import CERTIFY, CertificateRequest
from memvault.core.memory.writer import MemoryWriter
from memvault.core.search.index import index_directory, index_subject
from memvault.core.vault.dispatch import handles
from memvault.core.vault.projections import Projection
from memvault.core.vault.registry import OutstandingCopy, features
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import Claim
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry, IdKind
from memvault.domain.forgetting import Certificate, Purge, Tombstone
from memvault.domain.job import Job, JobKind, Priority
from memvault.errors import NotFound, Unavailable
from memvault.store.ledger import Write
from memvault.store.staging import STAGING_SUBJECT

HELD_LOG = "The database's log, which a reader is holding. It is tried again."
_Step = Callable[[OpenVault, Entry[Purge]], Iterable[OutstandingCopy]]


def erase(writer: MemoryWriter, purge_id: str, purge: Purge) -> None:
    """The files are left to a job. Without their keys they are noise already."""
    store = writer.vault.store
    slots = {slot for subject in purge.subjects for slot in store.ledger.parents_of(Claim, subject)}
    entry = writer.write.append(purge_id, purge, workspace=writer.workspace)
    caches = () if purge.is_expiry else (index_subject(writer.workspace), STAGING_SUBJECT)
    store.keyring.destroy((*purge.subjects, *caches), entry.position)
    for bar in purge.bars:
        writer.write.append(bar, Tombstone(), workspace=writer.workspace)
    writer.forgotten(purge.subjects, slots)
    store.jobs.schedule(JobKind.CLEAN_UP, writer.workspace, [entry.position], Priority.SESSION)


@handles(CERTIFY)
def certify(vault: OpenVault, caller: Caller, request: CertificateRequest) -> Certificate:
    entry = vault.ledger.latest(Purge, request.purge)
    if entry is None or entry.workspace != vault.store.workspace_id(request.workspace):
        raise NotFound(f"purge: this workspace has no purge {request.purge}.")
    return clean_up_now(vault, entry)


def clean_up(vault: OpenVault, job: Job) -> Callable[[Write], None]:
    """The job's row is the retry record: it stays until every copy that can be cleared is."""
    if entry := vault.ledger.at(Purge, job.positions[0]):
        clean_up_now(vault, entry)
        if vault.store.jobs.is_pending(JobKind.CLEAN_UP, job.positions):
            raise Unavailable(f"a copy is out of reach; `memvault certificate {entry.subject}` names it")
    return lambda write: None


def clean_up_now(vault: OpenVault, entry: Entry[Purge]) -> Certificate:
    store, purge = vault.store, entry.record
    outside = _once(vault, entry, "files", _remove_files)
    outside += _once(vault, entry, "readable copies", _clear_readable_copies)
    for feature in features():
        if isinstance(feature, Projection):
            outside += _once(vault, entry, feature.name, feature.forget)
        else:
            outside += feature.forget(vault, entry)
    reachable_later = list(_clear_scratch(vault))
    reachable_later += [copy.name for copy in outside if copy.is_retried]
    is_log_emptied = store.database.empty_log()
    unreached = (
        *(copy.name for copy in outside if not copy.is_retried),
        *_beyond_reach(vault),
        *_remaining(vault, purge),
    )
    with vault.ledger.writing("certificate", entry.subject, secrets.token_hex(16)) as write:
        known = vault.ledger.latest(Certificate, entry.subject)
        # Once is enough, and on a server the request and the job both get here.
        if not is_log_emptied and (known is None or HELD_LOG in known.record.outstanding):
            reachable_later.append(HELD_LOG)
        if not reachable_later:
            store.jobs.cancel(JobKind.CLEAN_UP, [entry.position])
        outstanding = (*reachable_later, *unreached)
        if known and known.record.outstanding == outstanding:
            return known.record
        certificate = Certificate(
            purge=entry.subject,
            target=purge.target,
            position=entry.position,
            chain_hash=vault.ledger.head(entry.position).hash.hex(),
            keys_destroyed=len(purge.subjects),
            outstanding=outstanding,
            issued_at=write.now,
            public_key=store.signer.public_key,
        )
        return write.revise(
            entry, certificate.but(signature=store.signer.sign(certificate.signed_bytes()))
        ).record


def _once(vault: OpenVault, purge: Entry[Purge], name: str, step: _Step) -> list[OutstandingCopy]:
    """Takes the step, unless it has left no copy before."""
    marker = f"cleared {name} of {purge.subject}"
    if vault.store.markers.get(marker) is not None:
        return []
    if not (left := list(step(vault, purge))):
        vault.store.markers.set(marker, b"")
    return left


def _remove_files(vault: OpenVault, purge: Entry[Purge]) -> Iterable[OutstandingCopy]:
    store = vault.store
    for subject in purge.record.subjects:
        if subject.startswith(IdKind.SNAPSHOT) and store.keyring.was_destroyed(subject):
            store.snapshots.remove(subject)
    if not purge.record.is_expiry:
        store.staging.discard_all()
        shutil.rmtree(index_directory(store) / (purge.workspace or ""), ignore_errors=True)
    return ()


def _clear_readable_copies(vault: OpenVault, purge: Entry[Purge]) -> Iterable[OutstandingCopy]:
    return [copy for feature in features() for copy in feature.clear_copies(vault)]


def _clear_scratch(vault: OpenVault) -> Iterator[str]:
    for path in vault.home.discard_scratch():
        yield f"The unfinished restore in {path}, which cannot be removed. It is tried again."


def _remaining(vault: OpenVault, purge: Purge) -> Iterator[str]:
    if sources := [each for each in purge.remaining if not vault.store.keyring.was_destroyed(each)]:
        yield f"Some of the words, in sources that were not chosen: {', '.join(sources)}."


def _beyond_reach(vault: OpenVault) -> Iterator[str]:
    if vault.store.damage.findings().withheld:
        yield "Any copy in what damage withholds. Run `memvault mend`, and look again."
    for replaced in vault.home.set_aside():
        yield f"The vault that a restore set aside in {replaced}. Delete it."
