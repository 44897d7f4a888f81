"""Whether a text is another one again, though edited, cut or added to. Names and places play no part.

The words of guarded sources, by which their copies are known. A source is read when first asked about.

The guarded and revoked sources whose text a file repeats. A copy is as guarded as what it is a copy of.

The restrictions on what a restore took away, which hold again when it comes back.
"""

import re
import threading
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from posixpath import dirname
from typing import NamedTuple

from memvault.core.memory.passages import masked_passages
from memvault.core.sources.catalogue import sources_in
from memvault.core.vault.state import per_vault
from memvault.core.vault.vault import OpenVault
from memvault.domain.classification import Ranked
from memvault.domain.classifying import Restriction
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Purge
from memvault.domain.memory import Memory
from memvault.domain.reading import Reading
from memvault.domain.source import SAID_KINDS, Snapshot, Source, SourceState
from memvault.store.ledger import Ledger
from memvault.text.prose import FUNCTION_WORDS
from memvault.text.secrets.finding import MASK

MARKS_BEYOND_CHANCE = 5

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")

Marks = frozenset[int]

CLOSEST_COMPARED = 20
NEIGHBOURS_READ = 100


def marks_of(passages: Iterable[str]) -> frozenset[str]:
    """Each pair of neighbouring content words. An edit changes only the marks that it touches."""
    return frozenset(" ".join(pair) for passage in passages for pair in pairwise(_content_words(passage)))


def is_same_file(shared: int, one: int, other: int) -> bool:
    """By how many marks two files share, and how many each has: half of the shorter, and not by chance."""
    shorter, longer = sorted((one, other))
    is_telling = shared >= MARKS_BEYOND_CHANCE or 4 * shared >= longer or shared == shorter > 1
    return shared > 0 and 2 * shared >= shorter and is_telling


def holds_passage(shared: int, passage: int) -> bool:
    """Whether a file that shares so many of a passage's marks has that passage in it."""
    return shared >= MARKS_BEYOND_CHANCE and 4 * shared >= 3 * passage


def _content_words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text.replace(MASK, " ")).casefold()
    return [word for word in _WORD.findall(folded) if word not in FUNCTION_WORDS]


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


class Newcomer(NamedTuple):
    """New bytes, of a new source or a known one."""

    sha256: str
    marks: Marks
    source_id: str | None

    @classmethod
    def of(cls, sha256: str, reading: Reading, known: Entry[Source] | None) -> "Newcomer":
        marks = (mark for _, text in masked_passages(reading) for mark in hashed_marks(text))
        return cls(sha256, frozenset(marks), known.subject if known else None)


class _Side(NamedTuple):
    """The sources, split by one restriction."""

    guarded: dict[str, Entry[Source]]
    by_snapshot: dict[str, Entry[Source]]
    open: dict[str, Entry[Source]]


class Lookalikes:
    """A workspace's files as they stood before one write. Make it before that write appends anything."""

    def __init__(self, vault: OpenVault, workspace: str, import_id: str | None = None) -> None:
        self._vault = vault
        self._workspace = workspace
        self._import_id = import_id
        self._sources = sources_in(vault, workspace).by_id
        self._position = vault.ledger.head().position
        self._sides: dict[Ranked | None, _Side] = {}
        self._passages: Callable[[str], list[tuple[Memory, Marks]]] = cache(self._read_passages)

    def restrictions(self, file: Newcomer, above: Mapping[str, Ranked]) -> Iterator[Restriction]:
        """For each guard, the strictest that the file takes over, if above its own and the default."""
        usual: dict[str, Ranked] = {
            "sensitivity": self._vault.policy.default_sensitivity,
            "domain": self._vault.policy.default_domain,
        }
        for name, own in above.items():
            for level in reversed(list(type(own))[max(own.rank, usual[name].rank) + 1 :]):
                if source := self._find(file, self._side(name, level), _repeats):
                    reason = f"it is {level} like {source.label}, whose text it repeats"
                    yield Restriction(name, level, f"{reason}; `memvault classify` changes that")
                    break

    def revoked(self, file: Newcomer) -> Source | None:
        """The revoked source that the file is another version of."""
        return self._find(file, self._side("revoked", None), _is_version)

    def _side(self, name: str, level: Ranked | None) -> _Side:
        if level not in self._sides:
            side = self._sides[level] = _Side({}, {}, {})
            for entry in self._sources.values():
                source, has = entry.record, getattr(entry.record, name)
                if source.kind in SAID_KINDS:
                    continue
                if has.rank >= level.rank if level else has:
                    side.guarded[entry.subject] = side.by_snapshot[source.snapshot] = entry
                elif source.state is not SourceState.MISSING and not source.revoked:
                    side.open[entry.subject] = entry
            marks_index(self._vault).add(self._workspace, side.guarded.values(), self._position)
        return self._sides[level]

    def _find(
        self, file: Newcomer, side: _Side, is_alike: Callable[[Marks, list[Marks]], bool]
    ) -> Source | None:
        if file.source_id in side.guarded:  # Its own past decides, and the owner may be loosening that.
            return None
        twin = side.by_snapshot.get(file.sha256)
        if twin and file.marks and not self._came_with_this_import(twin):
            return twin.record
        shared = marks_index(self._vault).shared(self._workspace, file.marks).most_common()
        closest = [side.guarded[source_id] for source_id, _ in shared if source_id in side.guarded]
        for entry in closest[:CLOSEST_COMPARED]:
            passages = [marks for _, marks in self._passages(entry.subject)]
            if not is_alike(file.marks, passages) or self._came_with_this_import(entry):
                continue
            common = self._open_marks(side, entry.record, file)
            if is_alike(file.marks - common, [marks - common for marks in passages]):
                return entry.record
        return None

    def _open_marks(self, side: _Side, near: Source, file: Newcomer) -> Marks:
        """What unguarded files say as well, such as a template or a footer, tells nothing."""
        folder = dirname(near.location)
        nearest = sorted(
            side.open.values(),
            key=lambda e: (e.subject != file.source_id, dirname(e.record.location) != folder, -e.position),
        )
        passages = (each for entry in nearest[:NEIGHBOURS_READ] for each in self._passages(entry.subject))
        return frozenset().union(*(marks for p, marks in passages if p.in_source and not p.is_revoked))

    def _came_with_this_import(self, entry: Entry[Source]) -> bool:
        """The plan could not know of it, and a commit does what its plan showed."""
        snapshot_id = self._vault.store.snapshots.id_of(entry.subject, entry.record.snapshot)
        snapshot = self._vault.ledger.latest(Snapshot, snapshot_id) if self._import_id else None
        return bool(snapshot and entry.replaces is None and snapshot.record.import_id == self._import_id)

    def _read_passages(self, source_id: str) -> list[tuple[Memory, Marks]]:
        entries = self._vault.ledger.children(Memory, source_id, self._position)
        return [(entry.record, hashed_marks(entry.record.text)) for entry in entries]


def _repeats(marks: Marks, passages: list[Marks]) -> bool:
    whole = frozenset[int]().union(*passages)
    return is_same_file(len(marks & whole), len(marks), len(whole)) or any(
        holds_passage(len(marks & passage), len(passage)) for passage in passages
    )


def _is_version(marks: Marks, passages: list[Marks]) -> bool:
    """A long file that only quotes a revoked one is not that file."""
    whole = frozenset[int]().union(*passages)
    shared = len(marks & whole)
    return is_same_file(shared, len(marks), len(whole)) and 4 * shared >= len(marks)
