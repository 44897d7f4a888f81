"""What a purge takes with it: everything that holds the target's words, or rests on it alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from memvault.core.forgetting.copies import (
    WORDED_KINDS,
    Copies,
    add_files,
    copies_of_memories,
    copies_of_source,
    resting_on,
    sources_holding,
    versions_of,
    wordings,
)
from memvault.core.forgetting.rules import dependant_kinds
from memvault.core.forgetting.stand_ins import Rest, holders, rest_of_passage, retitled
from memvault.core.memory.dialogue.sessions import notes_of
from memvault.core.memory.revocations import hashed_words
from memvault.core.sources.blanking import StandIn
from memvault.core.sources.catalogue import find_source, sources_in
from memvault.core.sources.tombstones import tombstones_for
from memvault.core.vault.registry import Purged
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.claim import MEMORY_KINDS, UNADMITTED_KINDS, Candidate, Claim, HeldPassage, RestsOn
from memvault.domain.classification import Reliability
from memvault.domain.conversation import Rating
from memvault.domain.entry import Entry
from memvault.domain.forgetting import WordHashes
from memvault.domain.memory import Memory
from memvault.domain.session import SessionEvent
from memvault.domain.source import Snapshot, Source, SourceKind


@dataclass
class Reach:
    """All that one purge would remove or write anew."""

    target: str
    name: str
    copies: Copies
    touched: dict[str, Entry[Source]] = field(default_factory=dict)
    """The sources that lose anything."""
    sources: set[str] = field(default_factory=set)
    memories: set[str] = field(default_factory=set)
    snapshots: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)
    listed: dict[str, set[str]] = field(default_factory=dict)
    """The dependants that a plan counts, by their kind of record."""
    reissued: dict[str, Claim] = field(default_factory=dict)
    """Derived claims that rest on other things too, as they are without the purged quotes."""
    stand_ins: list[tuple[Entry[Snapshot], StandIn]] = field(default_factory=list)
    rests: dict[str, Rest] = field(default_factory=dict)
    """What says more than the selected words, or only stands under them, as it is without them."""
    tombstones: set[str] = field(default_factory=set)
    words: WordHashes | None = None
    remaining: set[str] = field(default_factory=set)
    """The sources, of any workspace, that have some of the words and keep them."""

    @property
    def subjects(self) -> set[str]:
        whole = self.sources | self.memories | self.snapshots | self.events
        return whole.union(self.reissued, self.rests, *self.listed.values())

    @property
    def purged(self) -> Purged:
        return Purged(self.copies.workspace, self.sources, self.touched.keys(), self.memories, self.subjects)


def reach_of(vault: OpenVault, workspace_name: str, target: str) -> Reach:
    workspace = vault.store.workspace_id(workspace_name)
    rules = dependant_kinds()
    for kind, rule in rules.items():
        if rule.title and (own := vault.ledger.latest(kind, target)) and own.workspace == workspace:
            return Reach(
                target, rule.title(own.record), Copies(vault, workspace), listed={kind.entry_kind: {target}}
            )
    waiting = vault.ledger.latest_any(UNADMITTED_KINDS, target)
    entry, file = vault.ledger.latest_any(MEMORY_KINDS, target) or waiting, None
    if entry and entry.workspace == workspace:
        copies = copies_of_memories(vault, workspace, [target])
        reach = Reach(target, versions_of(vault, target)[-1].text, copies)
    else:
        source = find_source(vault, workspace_name, target)
        reach = Reach(source.subject, source.record.label, copies_of_source(vault, source))
        file = None if source.record.kind is SourceKind.NOTE else source.record.label
        for each in (source, *notes_of(vault, source.subject)):
            _take_source(vault, reach, each)
    if file is None:
        add_files(reach.copies)
    reach.memories |= reach.copies.memories
    _take_corrections(vault, reach, workspace_name)
    _take_copies(vault, reach)
    _take_derived(vault, reach)
    _take_titles(vault, reach)
    reach.listed = {
        kind.entry_kind: set(rule.find(vault, reach.purged)) for kind, rule in rules.items() if rule.title
    }
    reach.words = hashed_words(vault, workspace, reach.copies.marks, file) if reach.copies.marks else None
    reach.remaining = (reach.copies.remaining - reach.sources) | _holding_elsewhere(vault, reach.copies)
    return reach


def _take_source(vault: OpenVault, reach: Reach, source: Entry[Source]) -> None:
    reach.sources.add(source.subject)
    reach.memories.update(resting_on(vault, source.subject))
    _take_snapshots(vault, reach, source, vault.ledger.children(Snapshot, source.subject))


def _take_copies(vault: OpenVault, reach: Reach) -> None:
    """A source that holds a copy loses those words, and keeps all else."""
    copies = reach.copies
    versions = (version for memory_id in copies.memories for version in versions_of(vault, memory_id))
    quoted = {e.source for v in versions if not (isinstance(v, Claim) and v.derivation) for e in v.evidence}
    concerned = {*quoted, *copies.files, *(event.parent or "" for event in copies.events.values())}
    for source in filter(None, map(copies.source, sorted(concerned - reach.sources))):
        holding = list(holders(copies, source))
        stand_ins = {snapshot.subject: stand_in for snapshot, stand_in in holding if stand_in}
        rests = {
            passage.subject: rest
            for passage in vault.ledger.children(Memory, source.subject)
            if passage.subject in copies.memories
            and (rest := rest_of_passage(copies, passage, source.record, stand_ins))
        }
        is_spent = not rests and reach.memories.issuperset(resting_on(vault, source.subject))
        if source.record.kind is SourceKind.NOTE and is_spent:
            _take_source(vault, reach, source)
        else:
            _take_snapshots(vault, reach, source, (snapshot for snapshot, _ in holding))
            reach.stand_ins += ((snapshot, stand_in) for snapshot, stand_in in holding if stand_in)
            reach.rests |= rests


def _take_titles(vault: OpenVault, reach: Reach) -> None:
    """Whatever stays is written anew if any version of it names a heading that went."""
    lost: dict[str, set[str]] = {}
    for snapshot, stand_in in reach.stand_ins:
        lost.setdefault(snapshot.parent or "", set()).update(stand_in.lost_titles)
    versions = wordings(vault, reach.copies.workspace) if any(lost.values()) else ()
    titled = {memory_id for memory_id, version in versions if retitled(version, lost) != version}
    for memory_id in sorted(titled - (reach.memories - reach.rests.keys())):
        if memory_id in reach.reissued:
            reach.reissued[memory_id] = retitled(reach.reissued[memory_id], lost)
            continue
        entry = vault.ledger.latest_any(WORDED_KINDS, memory_id)
        match reach.rests.get(memory_id) or (entry and entry.record):
            case Candidate() as candidate:
                reach.rests[memory_id] = candidate.but(claim=retitled(candidate.claim, lost))
            case HeldPassage() as held:
                reach.rests[memory_id] = held.but(passage=retitled(held.passage, lost))
            case Memory() as memory if not vault.ledger.has(Rating, memory_id):
                reach.rests[memory_id] = retitled(memory, lost)


def _holding_elsewhere(vault: OpenVault, copies: Copies) -> set[str]:
    """A purge stays within its workspace."""
    phrases = copies.phrases
    others = workspace_names(vault).keys() - {copies.workspace} if phrases.marks else ()
    return {source for workspace in others for source in sources_holding(vault, workspace, phrases)}


def _take_snapshots(
    vault: OpenVault, reach: Reach, source: Entry[Source], snapshots: Iterable[Entry[Snapshot]]
) -> None:
    digests = {entry.subject: entry.record.sha256 for entry in snapshots}
    reach.touched[source.subject] = source
    reach.snapshots |= digests.keys()
    events = vault.ledger.children(SessionEvent, source.subject)
    reach.events |= {entry.subject for entry in events if entry.record.snapshot in digests.values()}
    reach.tombstones |= tombstones_for(vault, source, digests.values(), whole=source.subject in reach.sources)


def _take_corrections(vault: OpenVault, reach: Reach, workspace_name: str) -> None:
    sources = sources_in(vault, vault.store.workspace_id(workspace_name)).by_id.values()
    corrections = {
        memory_id: (note, versions_of(vault, memory_id)[-1])
        for note in sources
        if note.record.kind is SourceKind.NOTE and note.record.reliability is Reliability.OWNER_CORRECTION
        for memory_id in resting_on(vault, note.subject)
    }
    files = {each for each in reach.sources if reach.touched[each].record.kind is not SourceKind.NOTE}
    pending = [(memory_id, False) for memory_id in reach.memories if corrections]
    while pending:  # A correction may have been corrected in its turn.
        purged_id, with_file = pending.pop()
        purged = versions_of(vault, purged_id)
        with_file = with_file or purged[-1].evidence[0].source in files
        for memory_id, (note, correction) in corrections.items():
            if note.subject not in reach.sources and _carries_on(
                correction, memory_id, purged, with_file=with_file
            ):
                pending += ((each, with_file) for each in resting_on(vault, note.subject))
                _take_source(vault, reach, note)


def _carries_on(correction: Memory, correction_id: str, purged: Sequence[Memory], *, with_file: bool) -> bool:
    """Whether one of the owner's corrections, each a source of its own, would carry purged words on.

    `purged` are the versions of one memory, and `with_file` says that its whole source goes too.
    A passage's correction is then that file's text reworded, under that file's headings.
    """
    is_named = any(version.successor == correction_id for version in purged)
    if with_file and is_named and not isinstance(correction, Claim):
        return True
    # One that waits for review, or that holds only from a later time, is named by nothing.
    beside = [version for version in purged if is_named or _place(version) == _place(correction) != ()]
    quotes = (quote for version in beside for each in version.evidence for quote in version.quotes(each))
    return any(quote in correction.text for quote in quotes)


def _place(memory: Memory) -> tuple[str, ...]:
    """What a correction takes over from the memory that it corrects."""
    return (memory.subject, memory.key) if isinstance(memory, Claim) else memory.context


def _take_derived(vault: OpenVault, reach: Reach) -> None:
    """A derived claim cites its inputs' quotes, so each one concerned rests on a touched source."""
    purged_quotes = {
        quote
        for memory_id in reach.memories
        for version in versions_of(vault, memory_id)
        if not (isinstance(version, Claim) and version.derivation)
        for evidence in version.evidence
        for quote in version.quotes(evidence)
    }
    pending = [
        d
        for ground in (*reach.memories, *reach.touched)
        for d in vault.ledger.subjects_under(RestsOn, ground)
    ]
    while pending:
        claim_id = pending.pop()
        claim = next(reversed(versions_of(vault, claim_id)), None)
        if claim_id in reach.memories or not isinstance(claim, Claim) or claim.derivation is None:
            continue
        kept = tuple(
            evidence
            for evidence in claim.evidence
            if evidence.source not in reach.sources
            and not (evidence.source in reach.touched and evidence.excerpt in purged_quotes)
        )
        is_orphan = all(each.memory in reach.memories for each in claim.derivation.inputs)
        if is_orphan or not kept or (kept != claim.evidence and vault.ledger.latest(Claim, claim_id) is None):
            reach.memories.add(claim_id)
            reach.reissued.pop(claim_id, None)
            pending += vault.ledger.subjects_under(RestsOn, claim_id)
        elif kept != claim.evidence:
            reach.reissued[claim_id] = claim.but(evidence=kept)
