"""What a purge takes with it: everything that holds the target's words, or rests on it alone."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from memvault.app.forgetting.bars import bars_of
from memvault.app.forgetting.corrections import carries_on
from memvault.app.outcomes.serving import episodes_served
from memvault.app.sessions.agent_notes import notes_of
from memvault.app.sources import find_source
from memvault.app.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS, UNADMITTED_KINDS, Claim, HeldPassage, RestsOn
from memvault.domain.classification import Reliability
from memvault.domain.entry import Entry
from memvault.domain.errors import Damaged
from memvault.domain.memory import Evidence, Memory, verbatim_parts
from memvault.domain.outcomes import Episode
from memvault.domain.prose import stems
from memvault.domain.session import SessionEvent
from memvault.domain.source import Snapshot, Source, SourceKind

BARE_CHARS_MAX = 2


@dataclass
class Reach:
    target: str
    name: str
    touched: dict[str, Entry[Source]] = field(default_factory=dict)
    """The sources that lose anything."""
    sources: set[str] = field(default_factory=set)
    memories: set[str] = field(default_factory=set)
    snapshots: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)
    episodes: set[str] = field(default_factory=set)
    reissued: dict[str, Claim] = field(default_factory=dict)
    """Derived claims that rest on other things too, as they are without the purged quotes."""
    bars: set[str] = field(default_factory=set)

    @property
    def subjects(self) -> set[str]:
        return (
            self.sources | self.memories | self.snapshots | self.events | self.episodes | self.reissued.keys()
        )


def reach_of(vault: OpenVault, workspace_name: str, target: str) -> Reach:
    episode = vault.ledger.latest(Episode, target)
    if episode and episode.workspace == vault.store.workspace_id(workspace_name):
        return Reach(target, episode.record.task, episodes={target})
    waiting = vault.ledger.latest_any(UNADMITTED_KINDS, target)
    entry = vault.ledger.latest_any(MEMORY_KINDS, target) or waiting
    if entry and entry.workspace == vault.store.workspace_id(workspace_name):
        memory = versions_of(vault, target)[-1]
        reach = Reach(target, memory.text, memories={target})
        if not (isinstance(memory, Claim) and memory.derivation):  # Its quotes are its inputs' own.
            _take_quotes(vault, reach, target)
    else:
        source = find_source(vault, workspace_name, target)
        reach = Reach(source.subject, source.record.label)
        for each in (source, *notes_of(vault, source.subject)):
            _take_source(vault, reach, each)
    _take_corrections(vault, reach, workspace_name)
    _take_derived(vault, reach)
    reach.episodes.update(episodes_served(vault, reach.memories))
    return reach


def versions_of(vault: OpenVault, memory_id: str) -> list[Memory]:
    waiting = [
        entry.record.memory for kind in UNADMITTED_KINDS for entry in vault.ledger.history(kind, memory_id)
    ]
    return waiting + [
        entry.record for kind in MEMORY_KINDS for entry in vault.ledger.history(kind, memory_id)
    ]


def _take_source(vault: OpenVault, reach: Reach, source: Entry[Source]) -> None:
    reach.sources.add(source.subject)
    reach.memories.update(_resting_on(vault, source.subject))
    _take_snapshots(vault, reach, source, vault.ledger.children(Snapshot, source.subject))


def _take_quotes(vault: OpenVault, reach: Reach, memory_id: str) -> None:
    quotes_by_source: dict[str, set[str]] = {}
    places: dict[str, Evidence] = {}
    for version in versions_of(vault, memory_id):
        for evidence in version.evidence:
            quote = evidence.excerpt or version.text
            quotes_by_source.setdefault(evidence.source, set()).add(quote)
            if version.session and _is_a_bare_answer(quote):
                places[quote] = evidence
    for source_id, quotes in quotes_by_source.items():
        source = vault.ledger.latest(Source, source_id)
        if source is None:
            continue
        bare = [places[quote] for quote in quotes & places.keys()]
        quotes, others = quotes - places.keys(), set(_resting_on(vault, source_id))
        for other in others:
            for version in versions_of(vault, other):
                texts = (version.text, *(evidence.excerpt or "" for evidence in version.evidence))
                if (
                    any(evidence.passage == memory_id for evidence in version.evidence)
                    or any(quote in text for quote in quotes for text in texts)
                    or any(evidence.locator == version.evidence[0].locator for evidence in bare)
                ):
                    reach.memories.add(other)
        if source.record.kind is SourceKind.NOTE and others <= reach.memories:
            _take_source(vault, reach, source)
        else:
            snapshots, own = vault.ledger.children(Snapshot, source_id), {each.snapshot for each in bare}
            holding = (each for each in snapshots if each.record.sha256 in own or _holds(vault, each, quotes))
            _take_snapshots(vault, reach, source, holding)


def _is_a_bare_answer(quote: str) -> bool:
    """A "2" or a "do it" is forgotten where it was said. Elsewhere the same letters are another matter."""
    return sum(map(len, stems(quote))) <= BARE_CHARS_MAX


def _take_snapshots(
    vault: OpenVault, reach: Reach, source: Entry[Source], snapshots: Iterable[Entry[Snapshot]]
) -> None:
    digests = {entry.subject: entry.record.sha256 for entry in snapshots}
    reach.touched[source.subject] = source
    reach.snapshots |= digests.keys()
    events = vault.ledger.children(SessionEvent, source.subject)
    reach.events |= {entry.subject for entry in events if entry.record.snapshot in digests.values()}
    reach.bars |= bars_of(vault, source, digests.values(), whole=source.subject in reach.sources)


def _take_corrections(vault: OpenVault, reach: Reach, workspace_name: str) -> None:
    sources = vault.sources.of(vault.store.workspace_id(workspace_name)).by_id.values()
    corrections = {
        memory_id: (note, versions_of(vault, memory_id)[-1])
        for note in sources
        if note.record.kind is SourceKind.NOTE and note.record.reliability is Reliability.OWNER_CORRECTION
        for memory_id in _resting_on(vault, note.subject)
    }
    files = {each for each in reach.sources if reach.touched[each].record.kind is not SourceKind.NOTE}
    pending = [(memory_id, False) for memory_id in reach.memories if corrections]
    while pending:  # A correction may have been corrected in its turn.
        purged_id, with_file = pending.pop()
        purged = versions_of(vault, purged_id)
        with_file = with_file or purged[-1].evidence[0].source in files
        for memory_id, (note, correction) in corrections.items():
            if memory_id not in reach.memories and carries_on(
                correction, memory_id, purged, with_file=with_file
            ):
                pending += ((each, with_file) for each in _resting_on(vault, note.subject))
                _take_source(vault, reach, note)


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


def _resting_on(vault: OpenVault, source_id: str) -> Iterator[str]:
    """Its passages, and the claims and candidates that were taken from it."""
    for kind in (Memory, HeldPassage, RestsOn):
        for subject in vault.ledger.subjects_under(kind, source_id):
            latest = next(reversed(versions_of(vault, subject)), None)
            if latest and not (isinstance(latest, Claim) and latest.derivation):
                yield subject


def _holds(vault: OpenVault, snapshot: Entry[Snapshot], masked_quotes: set[str]) -> bool:
    with suppress(Damaged):  # One that cannot be read may hold anything.
        text = vault.store.snapshots.reading(
            snapshot.parent or "", snapshot.record.sha256, snapshot.record.reader
        ).text
        return any(all(part in text for part in verbatim_parts(quote)) for quote in masked_quotes)
    return True
