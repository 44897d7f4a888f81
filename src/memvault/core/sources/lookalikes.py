"""The guarded and revoked sources whose text a file repeats. A copy is as guarded as what it is a copy of.

Texts are compared by their pairs of neighbouring content words, so a copy is known though it was edited, cut
or added to. Names and places play no part.
"""

import re
import threading
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import pairwise
from posixpath import dirname
from typing import NamedTuple

from memvault.core.memory.passages import masked_passages
from memvault.core.sources.catalogue import sources_in
from memvault.core.vault.state import Follower
from memvault.core.vault.vault import OpenVault
from memvault.domain.classification import GuardFloor, Ranked
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory
from memvault.domain.reading import Reading
from memvault.domain.source import SAID_KINDS, Snapshot, Source, SourceState
from memvault.store.ledger import Ledger
from memvault.text.lexicon import FUNCTION_WORDS
from memvault.text.secrets.finding import MASK

PAIRS_BEYOND_CHANCE = 5

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")

Pairs = frozenset[int]

CLOSEST_COMPARED = 20
NEIGHBOURS_READ = 100


class _PairIndex:
    """Which guarded sources have each pair. A source is read only when a file is first compared with it."""

    def __init__(self) -> None:
        self._sources: defaultdict[int, list[str]] = defaultdict(list)
        self._snapshots: dict[str, str] = {}
        """For each source, the one that it had when it was read."""
        self._lock = threading.Lock()

    def add(self, ledger: Ledger, sources: Iterable[Entry[Source]], position: int) -> None:
        """With all that they ever said: an older version of a guarded file is guarded too."""
        with self._lock:
            for source in sources:
                if self._snapshots.get(source.subject) == source.record.snapshot:
                    continue
                is_first = source.subject not in self._snapshots
                passages = ledger.children(Memory, source.subject, position)
                for pair in {pair for passage in passages for pair in _pairs_of(passage.record.text)}:
                    if is_first or source.subject not in self._sources[pair]:
                        self._sources[pair].append(source.subject)
                self._snapshots[source.subject] = source.record.snapshot

    def shared(self, pairs: Pairs) -> Counter[str]:
        """How many of these each source that was added has."""
        with self._lock:
            return Counter(source for pair in pairs for source in self._sources.get(pair, ()))


_pair_index = Follower[_PairIndex | None](None, lambda held, _: held or _PairIndex())
"""One index, for as long as nothing that it may have read is purged or withheld."""


class Newcomer(NamedTuple):
    """The new bytes of a file, new or known, as they are compared."""

    sha256: str
    pairs: Pairs
    source_id: str | None

    @classmethod
    def of(cls, sha256: str, reading: Reading, known: Entry[Source] | None) -> "Newcomer":
        pairs = (pair for _, text in masked_passages(reading) for pair in _pairs_of(text))
        return cls(sha256, frozenset(pairs), known.subject if known else None)


class _Side(NamedTuple):
    """The sources, split by one restriction."""

    guarded: dict[str, Entry[Source]]
    by_snapshot: dict[str, Entry[Source]]
    open: dict[str, Entry[Source]]


class Lookalikes:
    """A workspace's files as they stood before one write. Make it before that write appends anything."""

    def __init__(self, vault: OpenVault, workspace: str, import_id: str | None = None) -> None:
        self._vault = vault
        self._index = _pair_index(vault, workspace) or _PairIndex()
        self._import_id = import_id
        self._sources = sources_in(vault, workspace).by_id
        self._position = vault.ledger.head().position
        self._sides: dict[Ranked | None, _Side] = {}
        self._passages: Callable[[str], list[tuple[Memory, Pairs]]] = cache(self._read_passages)

    def restrictions(self, file: Newcomer, above: Mapping[str, Ranked]) -> Iterator[GuardFloor]:
        """For each guard, the strictest that the file takes over, if above its own and the default."""
        usual: dict[str, Ranked] = {
            "sensitivity": self._vault.policy.default_sensitivity,
            "domain": self._vault.policy.default_domain,
        }
        for name, own in above.items():
            for level in reversed(list(type(own))[max(own.rank, usual[name].rank) + 1 :]):
                if source := self._find(file, self._side(name, level), _repeats):
                    reason = f"it is {level} like {source.label}, whose text it repeats"
                    yield GuardFloor(name, level, f"{reason}; `memvault classify` changes that")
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
            self._index.add(self._vault.ledger, side.guarded.values(), self._position)
        return self._sides[level]

    def _find(
        self, file: Newcomer, side: _Side, is_alike: Callable[[Pairs, list[Pairs]], bool]
    ) -> Source | None:
        if file.source_id in side.guarded:  # Its own past decides, and the owner may be loosening that.
            return None
        twin = side.by_snapshot.get(file.sha256)
        if twin and file.pairs and not self._came_with_this_import(twin):
            return twin.record
        shared = self._index.shared(file.pairs).most_common()
        closest = [side.guarded[source_id] for source_id, _ in shared if source_id in side.guarded]
        for entry in closest[:CLOSEST_COMPARED]:
            passages = [pairs for _, pairs in self._passages(entry.subject)]
            if not is_alike(file.pairs, passages) or self._came_with_this_import(entry):
                continue
            common = self._open_pairs(side, entry.record, file)
            if is_alike(file.pairs - common, [pairs - common for pairs in passages]):
                return entry.record
        return None

    def _open_pairs(self, side: _Side, near: Source, file: Newcomer) -> Pairs:
        """What unguarded files say as well, such as a template or a footer, tells nothing."""
        folder = dirname(near.location)
        nearest = sorted(
            side.open.values(),
            key=lambda e: (e.subject != file.source_id, dirname(e.record.location) != folder, -e.position),
        )
        passages = (each for entry in nearest[:NEIGHBOURS_READ] for each in self._passages(entry.subject))
        return frozenset().union(*(pairs for p, pairs in passages if p.in_source and not p.is_revoked))

    def _came_with_this_import(self, entry: Entry[Source]) -> bool:
        """The plan could not know of it, and a commit does what its plan showed."""
        snapshot_id = self._vault.store.snapshots.id_of(entry.subject, entry.record.snapshot)
        snapshot = self._vault.ledger.latest(Snapshot, snapshot_id) if self._import_id else None
        return bool(snapshot and entry.replaces is None and snapshot.record.import_id == self._import_id)

    def _read_passages(self, source_id: str) -> list[tuple[Memory, Pairs]]:
        entries = self._vault.ledger.children(Memory, source_id, self._position)
        return [(entry.record, _pairs_of(entry.record.text)) for entry in entries]


def _repeats(pairs: Pairs, passages: list[Pairs]) -> bool:
    whole = frozenset[int]().union(*passages)
    return _is_same_file(len(pairs & whole), len(pairs), len(whole)) or any(
        _holds_passage(len(pairs & passage), len(passage)) for passage in passages
    )


def _is_version(pairs: Pairs, passages: list[Pairs]) -> bool:
    """A long file that only quotes a revoked one is not that file."""
    whole = frozenset[int]().union(*passages)
    shared = len(pairs & whole)
    return _is_same_file(shared, len(pairs), len(whole)) and 4 * shared >= len(pairs)


def _is_same_file(shared: int, one: int, other: int) -> bool:
    """By how many pairs two files share, and how many each has: half of the shorter, and not by chance."""
    shorter, longer = sorted((one, other))
    is_telling = shared >= PAIRS_BEYOND_CHANCE or 4 * shared >= longer or shared == shorter > 1
    return shared > 0 and 2 * shared >= shorter and is_telling


def _holds_passage(shared: int, passage: int) -> bool:
    """Whether a file that shares so many of a passage's pairs has that passage in it."""
    return shared >= PAIRS_BEYOND_CHANCE and 4 * shared >= 3 * passage


def _pairs_of(text: str) -> Pairs:
    """An edit changes only the pairs that it touches."""
    folded = unicodedata.normalize("NFKC", text.replace(MASK, " ")).casefold()
    return frozenset(
        map(hash, pairwise(word for word in _WORD.findall(folded) if word not in FUNCTION_WORDS))
    )
