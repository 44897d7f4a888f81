"""Masking what a vault already holds, once the rules for secrets find more.

An entry cannot change. One that holds a secret gets a masked copy, sealed with the same key, and every read
takes the copy in its place. The chain and the snapshots stay as they were written.
"""

import json
from collections.abc import Iterator
from contextlib import suppress

from memvault.disk import held_lock
from memvault.domain.claim import MEMORY_KINDS, Attestation, claim_digest, evidence_digest
from memvault.domain.entry import Entry
from memvault.domain.job import JobKind, Priority
from memvault.domain.memory import Memory, Vectors, Withdrawal
from memvault.domain.source import Snapshot
from memvault.errors import Damaged
from memvault.store.chain import HEADER_COLUMNS, Header
from memvault.store.ledger import PAGE_ENTRIES, Write
from memvault.store.markers import MASKED_COPY, READ_BODY, RULES_MARKER
from memvault.store.secret_records import KnownSecrets, masked_record, remarked
from memvault.store.store import Store
from memvault.text.secrets.finding import RULES_VERSION

DECIDER = "masking"
_PAGE = f"""SELECT {HEADER_COLUMNS}, {READ_BODY}, CAST(wrapped AS BLOB), {MASKED_COPY}
    FROM entries CROSS JOIN keyring USING (subject)
    WHERE wrapped IS NOT NULL AND position >= since AND position > ? ORDER BY position LIMIT {PAGE_ENTRIES}"""


def mask_once(store: Store) -> bool:
    """True if this call masked something."""
    if _is_masked(store):
        return False
    with held_lock(store.directory / "lock"):  # Every other process that opens the vault waits here.
        return not _is_masked(store) and mask_stored(store)


def _is_masked(store: Store) -> bool:
    """Whether today's rules for secrets have been applied to all that it holds."""
    return store.markers.get(RULES_MARKER) == b"%d" % RULES_VERSION


def mask_stored(store: Store) -> bool:
    """One write. True if it masked any entry."""
    with store.database.writing():
        known, masked = _search_readings(store), []
        for header, record, marker in _records(store):
            if (copy := masked_record(record, known)) != record:
                key = store.keyring.get_or_create(header.subject)
                store.markers.set(marker, key.seal(json.dumps(copy).encode(), header.identity))
                masked.append(header)
        if masked and store.ledger.head_is_signed():
            _restate(store, masked)
        store.markers.set(RULES_MARKER, b"%d" % RULES_VERSION)
    return bool(masked)


def _search_readings(store: Store) -> KnownSecrets:
    """Marks each that missed a secret."""
    known = KnownSecrets()
    for header, record, _ in _records(store, only=Snapshot.entry_kind):
        snapshot = Snapshot.model_validate_json(json.dumps(record))
        with suppress(Damaged):  # Mending it searches again.
            reading = store.snapshots.written_reading(header.parent or "", snapshot.sha256, snapshot.reader)
            if (today := remarked(reading)) != reading:
                known.learn(reading, today)
                store.snapshots.mark_outdated(header.subject)
    return known


def _records(store: Store, only: str | None = None) -> Iterator[tuple[Header, dict[str, object], str]]:
    """Each that can be read, with the name of the marker for its masked copy."""
    position = 0
    while rows := store.database.execute(_PAGE, (position,)).fetchall():
        for *columns, body, wrapped, marker in rows:
            header = Header(*columns)
            position = header.position
            if header.kind != Vectors.entry_kind and only in (None, header.kind):
                with suppress(Damaged):
                    yield header, json.loads(store.keyring.unseal_body(header, body, wrapped)), marker


def _restate(store: Store, masked: list[Header]) -> None:
    """A proof discloses an entry as it was written, so each masked memory gets a version fit for one."""
    with store.ledger.writing("masking", str(store.ledger.head().position)) as write:
        for header in masked:
            with suppress(Damaged):
                entry = store.ledger.latest_any(MEMORY_KINDS, header.subject)
                if entry and entry.position == header.position:
                    _reword(store, write, entry)
                    _attest_again(store, write, entry)


def _reword(store: Store, write: Write, entry: Entry[Memory]) -> None:
    """As a new wording, which an outside engine takes in place of the one that it holds."""
    memory = entry.record.but(worded_at=None)
    if not memory.withdrawal and not memory.sourced_quotes:
        memory = memory.but(withdrawal=Withdrawal(reason="It is nothing but a secret."))
    position = write.revise(entry, memory).position
    if vectors := store.ledger.latest(Vectors, entry.subject):
        write.revise(vectors, vectors.record.but(worded_at=position))
    elif entry.workspace:
        store.jobs.schedule(JobKind.EMBED, entry.workspace, [position], Priority.BACKLOG)


def _attest_again(store: Store, write: Write, entry: Entry[Memory]) -> None:
    if earlier := store.ledger.latest(Attestation, entry.subject):
        attestation = earlier.record.but(
            claim_sha256=claim_digest(entry.record),
            evidence_sha256=evidence_digest(entry.record),
            decided_by=DECIDER,
            decided_at=write.now,
        )
        write.revise(earlier, attestation.but(signature=store.signer.sign(attestation.signed_bytes())))
