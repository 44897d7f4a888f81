"""What a source keeps of a snapshot that is purged for some of its words: a new one, without them."""

from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from functools import partial

from memvault.core.forgetting.copies import Copies
from memvault.core.memory.admission import attest_owner
from memvault.core.memory.dialogue.archive import Archive, Delivery
from memvault.core.memory.dialogue.sessions import stored_id
from memvault.core.memory.passages import masked_passages, record_snapshot
from memvault.core.memory.writer import MemoryWriter
from memvault.core.sources.blanking import BLANK, StandIn, blanked_file, found_in
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import Candidate, CandidateState, Claim, HeldPassage, cited_snapshot
from memvault.domain.entry import Entry
from memvault.domain.job import JobKind
from memvault.domain.memory import Evidence, M, Memory, ReplacedBy
from memvault.domain.session import CapturedEvent, Session, SessionEvent
from memvault.domain.source import Snapshot, Source, SourceKind
from memvault.errors import Damaged
from memvault.store.staging import Staged
from memvault.text.copies import spelling

Rest = Memory | Candidate | HeldPassage
"""A memory, or one that waits for review, as it is without the selected words."""


def retitled(memory: M, lost: Mapping[str, Set[str]]) -> M:
    """Without the title and the headings above it that held the words. `lost` has them by source."""

    def cited(evidence: Evidence) -> Evidence:
        locator = evidence.locator
        if locator.section in lost.get(evidence.source, ()):
            locator = locator.model_copy(update={"section": BLANK})
        return evidence.model_copy(update={"locator": locator})

    # A correction stands under the headings of another source.
    context = tuple(each for each in memory.context if not any(each in titles for titles in lost.values()))
    return memory.but(context=context, evidence=tuple(map(cited, memory.evidence)))


def holders(copies: Copies, source: Entry[Source]) -> Iterator[tuple[Entry[Snapshot], StandIn | None]]:
    """Each snapshot that holds the selected words, with what is left of it."""
    vault = copies.vault
    delivered = {each.record.snapshot for each in copies.events.values() if each.parent == source.subject}
    is_captured = vault.ledger.has(Session, source.subject)  # A conversation is of that kind too.
    for entry in vault.ledger.children(Snapshot, source.subject):
        snapshot = entry.record
        if is_captured:
            if snapshot.sha256 in delivered:
                yield entry, _other_events(copies, source.subject, snapshot)
            continue
        try:
            reading = vault.store.snapshots.reading(source.subject, snapshot.sha256, snapshot.reader)
        except Damaged:  # One that cannot be read may hold anything.
            yield entry, None
            continue
        if found := found_in(reading, source.record.label, copies.phrases):
            yield entry, blanked_file(reading, snapshot.format, found)


def rest_of_passage(
    copies: Copies, entry: Entry[Memory], source: Source, stand_ins: dict[str, StandIn]
) -> Memory | None:
    """If it says more than the selected words. `stand_ins` are by the ids of the purged snapshots."""
    passage, text = entry.record, copies.rest_of(entry.record)
    if text == passage.text or not spelling(text.replace(BLANK, "")):
        return None
    rest, evidence = passage.but(text=text), passage.evidence[0]
    if source.kind is SourceKind.SESSION:  # In a conversation, its rating may repeat the words.
        return rest if copies.vault.ledger.has(Session, evidence.source) else None
    purged = copies.vault.store.snapshots.id_of(evidence.source, cited_snapshot(passage, evidence, source))
    stand_in = stand_ins.get(purged)
    if stand_in is None or all(text != each for _, each in masked_passages(stand_in.staged.reading)):
        return None
    return rest.but(evidence=(evidence.model_copy(update={"snapshot": stand_in.sha256}),))


def record_stand_in(writer: MemoryWriter, purged: Entry[Snapshot], stand_in: StandIn) -> None:
    """Call after the purge."""
    vault, source_id = writer.vault, purged.parent or ""
    known = vault.ledger.latest(Snapshot, vault.store.snapshots.id_of(source_id, stand_in.sha256))
    snapshot = purged.record.but(
        sha256=stand_in.sha256,
        size_bytes=len(stand_in.staged.content),
        format=stand_in.format,
        stands_for=(*(known.record.stands_for if known else ()), *purged.record.stands_for, purged.subject),
    )
    put_in_place(writer, source_id, snapshot, stand_in.staged)
    for event_id, event in stand_in.events.items():
        writer.write.append(event_id, event, workspace=writer.workspace, parent=source_id)


def put_in_place(writer: MemoryWriter, source_id: str, snapshot: Snapshot, staged: Staged) -> None:
    """It becomes the source's current snapshot, if it stands for that."""
    vault, source = writer.vault, writer.vault.ledger.latest(Source, source_id)
    assert source is not None  # A source that goes whole gets none.
    record_snapshot(vault, writer.write, source, snapshot, staged)
    current, file = vault.store.snapshots.id_of(source_id, source.record.snapshot), source.record.file
    if current in snapshot.stands_for and vault.store.keyring.was_destroyed(current):
        writer.write.revise(
            source,
            source.record.but(
                snapshot=snapshot.sha256,
                tags=tuple(tag for tag in source.record.tags if tag in staged.reading.tags),
                links=tuple(link for link in source.record.links if link in staged.reading.links),
                file=file and file.model_copy(update={"size_bytes": snapshot.size_bytes}),
            ),
        )


def record_rest(writer: MemoryWriter, memory_id: str, rest: Rest, owner: str) -> None:
    """Call after the purge. It keeps its id, and so the claims that quote what is left."""
    append = partial(writer.write.append, memory_id, workspace=writer.workspace)
    match rest:
        case Candidate(claim=claim):
            entry = append(rest, parent=writer.slot_of("", claim))
            writer.link(memory_id, claim)
            if rest.state is CandidateState.PENDING_VERIFICATION:
                writer.vault.store.jobs.schedule(
                    JobKind.VERIFY, writer.workspace, [entry.position], writer.priority
                )
        case HeldPassage(passage=passage):
            append(rest, parent=passage.evidence[0].source)
        case Claim():
            writer.put(memory_id, rest.but(worded_at=None))
            attest_owner(writer, memory_id, rest, owner)
        case Memory():
            writer.put_passage(memory_id, rest.evidence[0].source, rest.but(worded_at=None))
    if isinstance(rest, Memory) and rest.replacement:
        append(ReplacedBy(), parent=rest.replacement.by)


def _other_events(copies: Copies, session: str, snapshot: Snapshot) -> StandIn | None:
    kept = {
        event_id: (event, entry.record)
        for event_id, event in _delivered(copies.vault, session, snapshot)
        if event_id not in copies.events and (entry := copies.vault.ledger.latest(SessionEvent, event_id))
    }
    if not kept:
        return None
    archive = Archive(copies.vault, session)  # It masks secrets that the original may still hold.
    delivery = Delivery(
        [
            (event_id, event.model_copy(update={"text": archive.text_of(stored), "command": stored.command}))
            for event_id, (event, stored) in kept.items()
        ]
    )
    events = {
        event_id: kept[event_id][1].but(snapshot=delivery.sha256, start=start, end=end)
        for event_id, (start, end) in delivery.spans.items()
    }
    return StandIn(delivery.staged, snapshot.format, events)


def _delivered(vault: OpenVault, session: str, snapshot: Snapshot) -> Iterator[tuple[str, CapturedEvent]]:
    with suppress(Damaged):
        for line in vault.store.snapshots.original(session, snapshot.sha256).splitlines():
            event = CapturedEvent.model_validate_json(line)
            yield stored_id(vault, event), event
