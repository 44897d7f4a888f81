"""The guarded and revoked sources whose text a file repeats. A copy is as guarded as what it is a copy of."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from posixpath import dirname
from typing import NamedTuple

from memvault.core.memory.passages import masked_passages
from memvault.core.sources.catalogue import sources_in
from memvault.core.sources.marks import Marks, hashed_marks, marks_index
from memvault.core.vault.vault import OpenVault
from memvault.domain.classification import Ranked
from memvault.domain.classifying import Restriction
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory
from memvault.domain.reading import Reading
from memvault.domain.source import SAID_KINDS, Snapshot, Source, SourceState
from memvault.text.likeness import holds_passage, is_same_file

CLOSEST_COMPARED = 20
NEIGHBOURS_READ = 100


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
