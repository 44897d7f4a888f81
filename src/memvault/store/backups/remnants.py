"""What a purge wrote anew without the forgotten words. A backup from before it has lost the originals."""

from memvault.domain.claim import MEMORY_KINDS, UNADMITTED_KINDS
from memvault.domain.entry import Record
from memvault.domain.reading import Reading
from memvault.domain.session import SessionEvent
from memvault.domain.source import Snapshot
from memvault.domain.value import Value
from memvault.store.sealing import Key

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
