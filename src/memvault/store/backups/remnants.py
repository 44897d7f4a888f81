"""What a purge wrote anew without the forgotten words. A backup from before it has lost the originals."""

from collections.abc import Iterator
from contextlib import suppress

from memvault.domain.claim import MEMORY_KINDS, UNADMITTED_KINDS
from memvault.domain.entry import Entry, Record
from memvault.domain.forgetting import Purge
from memvault.domain.reading import Reading
from memvault.domain.session import SessionEvent
from memvault.domain.source import Snapshot
from memvault.domain.value import Value
from memvault.errors import Damaged
from memvault.store.sealing import Key
from memvault.store.store import Store

_REWRITTEN_KINDS: tuple[type[Record], ...] = (*MEMORY_KINDS, *UNADMITTED_KINDS, SessionEvent)
_KIND_BY_NAME = {Snapshot.entry_kind: Snapshot} | {kind.entry_kind: kind for kind in _REWRITTEN_KINDS}


class Remnant(Value):
    """A snapshot that stands in for a purged one, with its files; or a memory or an event that stayed."""

    subject: str
    workspace: str
    parent: str
    kind: str
    body: str
    content: bytes = b""
    reading: Reading | None = None

    @property
    def record(self) -> Record:
        return _KIND_BY_NAME[self.kind].model_validate_json(self.body)


class SealedRemnant(Value):
    """Under its subject's own key, so that a later purge reaches it as it does an entry."""

    subject: str
    sealed: bytes

    def opened(self, key: Key) -> Remnant:
        return Remnant.model_validate_json(key.unseal(self.sealed, f"remnant {self.subject}"))


def remnants_after(store: Store, position: int) -> tuple[SealedRemnant, ...]:
    """Of the purges after that position, as they are now."""
    purges = (entry.record for entry in store.ledger.everywhere(Purge) if entry.position > position)
    entries = {e.subject: e for purge in purges if not purge.is_expiry for e in _kept_by(store, purge)}
    return tuple(filter(None, (_sealed(store, entry) for entry in entries.values())))


def _kept_by(store: Store, purge: Purge) -> Iterator[Entry[Record]]:
    ledger = store.ledger
    for source in {each for subject in purge.subjects for each in ledger.parents_of(Snapshot, subject)}:
        yield from (entry for entry in ledger.children(Snapshot, source) if entry.record.stands_for)
    living = (subject for subject in purge.subjects if store.keyring.wrapped(subject))
    yield from filter(None, (ledger.latest_any(_REWRITTEN_KINDS, subject) for subject in living))


def _sealed(store: Store, entry: Entry[Record]) -> SealedRemnant | None:
    record, parent = entry.record, entry.parent or ""
    with suppress(Damaged):
        remnant = Remnant(
            subject=entry.subject,
            workspace=entry.workspace or "",
            parent=parent,
            kind=record.entry_kind,
            body=record.model_dump_json(exclude_none=True),
        )
        if isinstance(record, Snapshot):
            content = store.snapshots.original(parent, record.sha256)
            reading = store.snapshots.reading(parent, record.sha256, record.reader)
            remnant = remnant.model_copy(update={"content": content, "reading": reading})
        if key := store.keyring.get(entry.subject):
            sealed = key.seal(remnant.model_dump_json().encode(), f"remnant {entry.subject}")
            return SealedRemnant(subject=entry.subject, sealed=sealed)
    return None
