"""The words of guarded sources, by which their copies are known. A source is read when first asked about."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass, field

from memvault.core.vault.state import per_vault
from memvault.core.vault.vault import OpenVault
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Purge
from memvault.domain.memory import Memory
from memvault.domain.source import Source
from memvault.store.ledger import Ledger
from memvault.text.likeness import marks_of

Marks = frozenset[int]


def hashed_marks(text: str) -> Marks:
    return frozenset(map(hash, marks_of([text])))


@dataclass
class _Index:
    last_purge: int
    snapshots: dict[str, str] = field(default_factory=dict)
    """For each source, the one that it had when it was read."""
    sources: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By mark."""


class MarkCatalogue:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._workspaces: dict[str, _Index] = {}
        self._lock = threading.Lock()

    def add(self, workspace: str, sources: Iterable[Entry[Source]], position: int) -> None:
        """With all that they ever said: an older version of a guarded file is guarded too."""
        with self._lock:
            index, last_purge = self._workspaces.get(workspace), self._ledger.last_of_kind(Purge, workspace)
            if index is None or index.last_purge != last_purge:
                index = self._workspaces[workspace] = _Index(last_purge)
            for source in sources:
                if index.snapshots.get(source.subject) == source.record.snapshot:
                    continue
                is_first = source.subject not in index.snapshots
                passages = self._ledger.children(Memory, source.subject, position)
                for mark in {mark for passage in passages for mark in hashed_marks(passage.record.text)}:
                    if is_first or source.subject not in index.sources[mark]:
                        index.sources[mark].append(source.subject)
                index.snapshots[source.subject] = source.record.snapshot

    def shared(self, workspace: str, marks: Set[int]) -> Counter[str]:
        """How many of these marks each source that was added has."""
        with self._lock:
            sources = self._workspaces[workspace].sources
            return Counter(source for mark in marks for source in sources.get(mark, ()))


@per_vault
def marks_index(vault: OpenVault) -> MarkCatalogue:
    return MarkCatalogue(vault.ledger)
