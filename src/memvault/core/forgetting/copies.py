"""What the owner selected, and every copy of it in its workspace. Forget and Revoke both go by this."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from memvault.core.forgetting.api import Copy
from memvault.core.memory.dialogue.archive import SPEAKERS, Archive
from memvault.core.sources.blanking import blanked_text, found_in, place_of
from memvault.core.sources.catalogue import sources_in
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS, UNADMITTED_KINDS, Claim, HeldPassage, RestsOn, Unadmitted
from memvault.domain.entry import Entry, Record
from memvault.domain.memory import Evidence, Memory
from memvault.domain.outcomes import likeness
from memvault.domain.session import EventKind, Session, SessionEvent
from memvault.domain.source import Snapshot, Source, SourceKind
from memvault.errors import Damaged
from memvault.text.copies import LINE_NUMBER, QuoteFinder, marks_of, place_mark, spelling

SHOWN_CHARS_MAX = 200
WORDED_KINDS: tuple[type[Record], ...] = (*MEMORY_KINDS, *UNADMITTED_KINDS)


@dataclass
class Copies:
    """The selected words, and the memories and events that hold them."""

    vault: OpenVault
    workspace: str
    selected: set[str] = field(default_factory=set)
    """The memories that the owner chose."""
    marks: set[str] = field(default_factory=set)
    quotes_by_file: dict[str, set[str]] = field(default_factory=dict)
    """By the file's name. In a tool call that names the file, even a bare one is a copy."""
    memories: set[str] = field(default_factory=set)
    events: dict[str, Entry[SessionEvent]] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    """The words, as each source has them in a snapshot. Only a purge looks there."""
    remaining: set[str] = field(default_factory=set)
    """The sources that have some of the words, and keep them."""

    @cached_property
    def phrases(self) -> QuoteFinder:
        """Ask once the marks are complete."""
        return QuoteFinder.of(self.marks)

    def source(self, source_id: str) -> Entry[Source] | None:
        return self._sources.get(source_id)

    def place(self, evidence: Evidence) -> str:
        source = self.source(evidence.source)
        return place_of(source.record.label if source else "", evidence.locator)

    def holds(self, memory: Memory) -> bool:
        if not isinstance(memory, Claim):
            return self.phrases.are_in(memory.text, self.place(memory.evidence[0]))
        own = () if memory.derivation else memory.evidence  # Its quotes are then its inputs' own.
        return self.phrases.are_in(memory.text) or any(
            self.phrases.are_in(each.excerpt or "", self.place(each)) for each in own
        )

    def rest_of(self, passage: Memory) -> str:
        """Its text without the selected words."""
        return blanked_text(passage.text, self.phrases.find(passage.text, self.place(passage.evidence[0])))

    def listed(self) -> tuple[Copy, ...]:
        """In words, for the owner."""
        memories = [versions_of(self.vault, each)[-1] for each in sorted(self.memories - self.selected)]
        spoken = {versions_of(self.vault, each)[-1].evidence[0].locator.message for each in self.memories}
        found = [
            *(
                ("claim" if isinstance(m, Claim) else "passage", m.evidence[0].source, m.text)
                for m in memories
            ),
            *(
                ("event", entry.parent or "", entry.record.command or entry.record.gist)
                for entry in self.events.values()
                if entry.subject not in spoken
            ),
        ]
        named = {source for _, source, _ in found}
        named |= {versions_of(self.vault, each)[-1].evidence[0].source for each in self.selected}
        found += (("file", source, text) for source, text in self.files.items() if source not in named)
        return tuple(
            Copy(kind=kind, source=self._sources[source].record.label, text=text[:SHOWN_CHARS_MAX])
            for kind, source, text in found
            if source in self._sources
        )

    @cached_property
    def _sources(self) -> dict[str, Entry[Source]]:
        return dict(sources_in(self.vault, self.workspace).by_id)


def copies_of_memories(vault: OpenVault, workspace: str, memory_ids: Sequence[str]) -> Copies:
    copies = Copies(vault, workspace, selected=set(memory_ids))
    chosen = {each: versions_of(vault, each) for one in memory_ids for each in _restatements(vault, one)}
    copies.memories.update(chosen)
    versions = [version for own in chosen.values() for version in own if not _is_derived(version)]
    for version in versions:
        _select(copies, version)
    passages = [each for each in versions if not (isinstance(each, Claim) or each.session)]
    folded = {(likeness(each), each.context) for each in passages if not marks_of(each.text)}
    for _, twin in wordings(vault, workspace) if folded else ():
        if (likeness(twin), twin.context) in folded:
            _select(copies, twin)
    short = {spelling(each.text) for each in passages if not marks_of(each.text, is_said=True)}
    for memory_id, memory in wordings(vault, workspace) if copies.marks else ():
        if copies.holds(memory):
            copies.memories.add(memory_id)
        elif _mentions(memory.text, short):
            copies.remaining.add(memory.evidence[0].source)
    _add_dependants(copies)
    _add_events(copies)
    return copies


def add_files(copies: Copies) -> None:
    """Passages do not show all: not a heading, nor a file outside the memory paths."""
    vault = copies.vault
    for source in sources_in(vault, copies.workspace).by_id.values() if copies.marks else ():
        if copies.phrases.are_in(PurePosixPath(source.record.label).stem):
            copies.remaining.add(source.subject)
        if vault.ledger.has(Session, source.subject):  # Its events have been read.
            continue
        for snapshot in (entry.record for entry in vault.ledger.children(Snapshot, source.subject)):
            with suppress(Damaged):
                reading = vault.store.snapshots.reading(source.subject, snapshot.sha256, snapshot.reader)
                if not copies.phrases.are_in(reading.text):
                    continue
                if found := found_in(reading, source.record.label, copies.phrases):
                    copies.files[source.subject] = reading.shown(found[0].start, found[0].end)
                else:  # They run from one passage into the next.
                    copies.remaining.add(source.subject)


def copies_of_source(vault: OpenVault, source: Entry[Source]) -> Copies:
    """Of a file, what sessions and agents' notes hold of it. The owner's other files and notes are none."""
    workspace, own = source.workspace or "", list(resting_on(vault, source.subject))
    if source.record.kind is SourceKind.NOTE:
        return copies_of_memories(vault, workspace, own)
    copies = Copies(vault, workspace, selected=set(own))
    if source.record.kind is SourceKind.SESSION:
        return copies
    passages = [each for one in own for each in versions_of(vault, one) if not isinstance(each, Claim)]
    marks_by_text = {each.text: marks_of(each.text) for each in passages}
    copies.marks = {mark for marks in marks_by_text.values() for mark in marks} or {
        place_mark(copies.place(each.evidence[0]), each.text) for each in passages
    }
    copies.quotes_by_file[PurePosixPath(source.record.label).name] = set(marks_by_text)
    phrases, said = QuoteFinder.of(copies.marks), []
    for memory_id, memory in wordings(vault, workspace):
        other = copies.source(memory.evidence[0].source)
        if other is None or other.subject == source.subject or _is_derived(memory):
            continue
        is_agents_note = other.record.kind is SourceKind.NOTE and memory.speaker == SPEAKERS[EventKind.REPLY]
        if is_agents_note or other.record.kind is SourceKind.SESSION:
            said.append((memory_id, memory))
        elif shared := {each.mark for each in phrases.find(memory.text, copies.place(memory.evidence[0]))}:
            copies.marks -= shared
            copies.remaining.add(other.subject)
    copies.memories.update(memory_id for memory_id, memory in said if copies.holds(memory))
    _add_dependants(copies)
    _add_events(copies)
    return copies


def sources_holding(vault: OpenVault, workspace: str, phrases: QuoteFinder) -> set[str]:
    holding = {m.evidence[0].source for _, m in wordings(vault, workspace) if phrases.are_in(m.text)}
    events = (entry for entry, text in _event_texts(vault, workspace) if phrases.are_in(text))
    return holding | {entry.parent or "" for entry in events}


def wordings(vault: OpenVault, workspace: str) -> Iterator[tuple[str, Memory]]:
    """Every version of every memory, and of what waits for review, after its id."""
    for entry in vault.ledger.follow(WORDED_KINDS, workspace):
        memory = entry.record.memory if isinstance(entry.record, Unadmitted) else entry.record
        if isinstance(memory, Memory):
            yield entry.subject, memory


def versions_of(vault: OpenVault, memory_id: str) -> list[Memory]:
    waiting = [
        entry.record.memory for kind in UNADMITTED_KINDS for entry in vault.ledger.history(kind, memory_id)
    ]
    return waiting + [
        entry.record for kind in MEMORY_KINDS for entry in vault.ledger.history(kind, memory_id)
    ]


def resting_on(vault: OpenVault, ground: str) -> Iterator[str]:
    """A source's passages, and the claims and candidates that were taken from a source or a passage."""
    for kind in (Memory, HeldPassage, RestsOn):
        for subject in vault.ledger.subjects_under(kind, ground):
            latest = next(reversed(versions_of(vault, subject)), None)
            if latest and not _is_derived(latest):
                yield subject


def _is_derived(memory: Memory) -> bool:
    return isinstance(memory, Claim) and memory.derivation is not None


def _restatements(vault: OpenVault, memory_id: str) -> list[str]:
    """It, and the claims that are served as one with it."""
    claim = vault.ledger.latest(Claim, memory_id)
    leader = claim and vault.ledger.latest(Claim, claim.record.merged_into or memory_id)
    return [memory_id, leader.subject, *leader.record.supporters] if leader else [memory_id]


def _select(copies: Copies, memory: Memory) -> None:
    if isinstance(memory, Claim):
        copies.marks |= marks_of(memory.text, is_said=True)
    for evidence in memory.evidence:
        quote, source = evidence.excerpt or memory.text, copies.source(evidence.source)
        marks = marks_of(quote, is_said=memory.session is not None or quote != memory.text)
        # A quote that is too short to look for goes with the passage that it was taken from.
        grounds = [] if marks else versions_of(copies.vault, evidence.passage or "")
        copies.marks |= {*marks, place_mark(copies.place(evidence), quote)}
        copies.marks |= {place_mark(copies.place(each.evidence[0]), each.text) for each in grounds}
        if source and source.record.kind is SourceKind.FILE:
            copies.quotes_by_file.setdefault(PurePosixPath(source.record.label).name, set()).add(quote)


def _add_dependants(copies: Copies) -> None:
    """The claims that quote a part of the selected words."""
    for passage_id in list(copies.memories):
        for dependant in resting_on(copies.vault, passage_id):
            rest = copies.rest_of(versions_of(copies.vault, passage_id)[-1])
            claims = versions_of(copies.vault, dependant)
            quotes = (q for c in claims for e in c.evidence if e.passage == passage_id for q in c.quotes(e))
            if any(quote not in rest for quote in quotes):
                copies.memories.add(dependant)


def _add_events(copies: Copies) -> None:
    passages = (versions_of(copies.vault, each)[-1] for each in copies.memories)
    messages = {each.evidence[0].locator.message for each in passages if not isinstance(each, Claim)}
    lines_by_file = {
        name: {spelling(line) for quote in quotes for line in quote.splitlines()}
        for name, quotes in copies.quotes_by_file.items()
    }
    for entry, text in _event_texts(copies.vault, copies.workspace):
        event = entry.record
        call = " ".join((event.command or "", *event.files)) if event.kind is EventKind.TOOL else ""
        named = {line for name, lines in lines_by_file.items() if name in call for line in lines}
        if entry.subject in messages or copies.phrases.are_in(text) or _mentions(text, named):
            copies.events[entry.subject] = entry


def _event_texts(vault: OpenVault, workspace: str) -> Iterator[tuple[Entry[SessionEvent], str]]:
    """Each with its command and its text, less the line numbers with which a tool shows a file."""
    for session in vault.ledger.current(Session, workspace):
        archive = Archive(vault, session.subject)
        for entry in vault.ledger.children(SessionEvent, session.subject):
            text = entry.record.gist
            with suppress(Damaged):
                text = archive.text_of(entry.record)
            yield entry, f"{entry.record.command or ''}\n\n{LINE_NUMBER.sub('', text)}"


def _mentions(text: str, spellings: set[str]) -> bool:
    padded = f" {spelling(text)} " if spellings else ""
    return any(f" {each} " in padded for each in spellings if each)
