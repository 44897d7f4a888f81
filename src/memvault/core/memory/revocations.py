"""Keeping revoked words out of use when they turn up again. Only the owner may say them anew.

A `Revocation` holds keyed hashes of the words, by which they are known in what an agent reads or says. A
`Restriction` holds those of a whole passage or file, by which it is known at an import or after a restore.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import cache, cached_property
from pathlib import PurePosixPath

from memvault.core.memory.dialogue.archive import SPEAKERS
from memvault.core.memory.writer import MemoryWriter
from memvault.core.vault.state import Changes, Follower
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS, Claim
from memvault.domain.entry import IdKind, id_from_bytes, new_id
from memvault.domain.forgetting import Restriction, Revocation, WordHashes, section_withheld
from memvault.domain.freshness import Event, after
from memvault.domain.memory import Memory
from memvault.domain.reading import Locator
from memvault.domain.session import EventKind
from memvault.domain.source import Source, SourceKind
from memvault.store.keyring import NAMES
from memvault.store.ledger import Ledger
from memvault.store.store import file_marks, passage_mark
from memvault.text.copies import LINE_NUMBER, Occurrence, QuoteFinder, is_telling, marks_of, openings
from memvault.text.prose import sentences


def hashed_words(vault: OpenVault, workspace: str, marks: Set[str], file: str | None = None) -> WordHashes:
    """With `file`, the label of the file that they made up."""
    hashed = hasher_for(vault, workspace)
    return WordHashes(
        marks=tuple(sorted(map(hashed, marks))),
        openings=tuple(sorted(map(hashed, openings(marks)))),
        file=file and hashed(name_mark(file)),
    )


def hasher_for(vault: OpenVault, workspace: str) -> Callable[[str], str]:
    key = vault.store.keyring.naming_key(NAMES)
    return lambda mark: id_from_bytes(IdKind.BAR, key.fingerprint("words", workspace, mark))


def name_mark(label: str) -> str:
    return f"file {PurePosixPath(label).name}"


def still_revoked(writer: MemoryWriter, passage: Memory) -> Memory:
    """An agent's passage, revoked if it repeats what is."""
    return as_revoked(passage) if repeats_revoked(writer, passage.text) else passage


def repeats_revoked(writer: MemoryWriter, text: str) -> bool:
    record_earlier_revocations(writer)
    return any(RevokedWords(writer.vault, writer.workspace).find(LINE_NUMBER.sub("", text)))


class RevokedWords:
    """The words that are revoked in one workspace, as one request finds them."""

    def __init__(self, vault: OpenVault, workspace: str) -> None:
        self._vault, self._workspace = vault, workspace
        self._is_in: Callable[[str], bool] = cache(lambda heading: any(self.find(heading)))

    def find(self, text: str) -> Iterator[Occurrence]:
        if self._targets:
            finder = QuoteFinder(self._targets.keys(), hasher_for(self._vault, self._workspace))
            for found in finder.find(text):
                if any(_is_revoked(self._vault.ledger, target) for target in self._targets[found.mark]):
                    yield found

    def standing(self) -> list[str]:
        """The ids of what they were revoked with."""
        targets = {target for each in self._targets.values() for target in each}
        return sorted(target for target in targets if _is_revoked(self._vault.ledger, target))

    def shown_context(self, memory: Memory) -> tuple[str, ...]:
        """A heading is no memory, so it cannot be revoked itself. It is withheld wherever it is shown."""
        return tuple(heading for heading in memory.context if not self._is_in(heading))

    def without_headings(self, memory: Memory) -> Memory:
        """The memory as it may be sent outside."""
        return memory.model_copy(update={"context": self.shown_context(memory)})

    def shown_locator(self, locator: Locator) -> Locator:
        return section_withheld(locator) if locator.section and self._is_in(locator.section) else locator

    @cached_property
    def _targets(self) -> Mapping[str, Set[str]]:
        return _targets_by_mark(self._vault, self._workspace)


def record_words(writer: MemoryWriter, target: str, marks: Set[str]) -> None:
    if marks:
        words = hashed_words(writer.vault, writer.workspace, marks)
        record_revocation(writer, Revocation(target=target, words=words))


def record_revocation(writer: MemoryWriter, revocation: Revocation) -> None:
    target = revocation.target
    if all(entry.record != revocation for entry in writer.vault.ledger.children(Revocation, target)):
        writer.write.append(new_id(IdKind.BAR), revocation, workspace=writer.workspace, parent=target)


def record_earlier_revocations(writer: MemoryWriter) -> None:
    """Once for each workspace. An export and format 1 say what is revoked, but do not record its words."""
    ledger, markers = writer.vault.ledger, writer.vault.store.markers
    marker = f"revocations in {writer.workspace}"
    if markers.get(marker) is not None or ledger.last_of_kind(Revocation, writer.workspace):
        return
    markers.set(marker, b"")
    sources = ledger.current(Source, writer.workspace)
    revoked = {e.subject for e in sources if e.record.revoked and e.record.kind is not SourceKind.SESSION}
    marks: defaultdict[str, set[str]] = defaultdict(set)
    for entry in (each for kind in MEMORY_KINDS for each in ledger.current(kind, writer.workspace)):
        memory, source = entry.record, entry.record.evidence[0].source
        if (memory.is_revoked or source in revoked) and memory.speaker != SPEAKERS[EventKind.REPLY]:
            is_said = isinstance(memory, Claim) or memory.session is not None
            marks[entry.subject if memory.is_revoked else source] |= marks_of(memory.text, is_said=is_said)
    for target, own in marks.items():
        record_words(writer, target, own)


def _add_targets(held: Mapping[str, Set[str]], changes: Changes) -> Mapping[str, Set[str]]:
    added: defaultdict[str, set[str]] = defaultdict(set)
    for revocation in (entry.record for entry in changes.of(Revocation)):
        for mark in (*revocation.words.marks, *revocation.words.openings):
            added[mark].add(revocation.target)
    return {**held, **{mark: {*held.get(mark, ()), *new} for mark, new in added.items()}} if added else held


_targets_by_mark = Follower[Mapping[str, Set[str]]]({}, _add_targets)


def _is_revoked(ledger: Ledger, target: str) -> bool:
    source, memory = ledger.latest(Source, target), ledger.latest_any(MEMORY_KINDS, target)
    return bool((source and source.record.revoked) or (memory and memory.record.is_revoked))


def with_kept_revocations(vault: OpenVault, workspace: str, passages: Sequence[Memory]) -> Sequence[Memory]:
    """A passage that was revoked comes back revoked, in whichever file."""
    if next(vault.ledger.everywhere(Restriction), None) is None:
        return passages
    return [as_revoked(each) if kept_revocation(vault, workspace, each) else each for each in passages]


def kept_revocation(vault: OpenVault, workspace: str, passage: Memory) -> Restriction | None:
    texts = {passage.text, *(each.strip() for each in sentences(passage.text) if is_telling(each))}
    marks = (passage_mark(vault.store, workspace, text) for text in texts)
    entries = (vault.ledger.latest(Restriction, mark) for mark in marks)
    return next((entry.record for entry in entries if entry and entry.record.revoked), None)


def as_revoked(memory: Memory) -> Memory:
    return memory.but(conditions=after(memory.conditions, Event.REVOKED))


def kept_for_file(vault: OpenVault, workspace: str, place: str, passages: Iterable[str]) -> list[Restriction]:
    """Those of the sources that a restore took away, and that lay there or had half of these passages."""
    marks = file_marks(vault.store, workspace, passages)
    by_place = vault.ledger.latest(Restriction, place)
    by_marks = Counter(entry.record for mark in marks if (entry := vault.ledger.latest(Restriction, mark)))
    alike = [each for each, shared in by_marks.items() if 2 * shared >= len(marks)]
    return [by_place.record, *alike] if by_place else alike
