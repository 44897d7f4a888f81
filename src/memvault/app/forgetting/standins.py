"""What a source keeps of a snapshot that is purged for some of its words: a new one, without them."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from memvault.app.claims.book import ClaimBook
from memvault.app.forgetting.copies import Copies
from memvault.app.recording import record_snapshot
from memvault.app.sessions.archive import Archive, Delivery, stored_id
from memvault.app.vault import OpenVault
from memvault.domain.blanking import BLANK, blanked, found_in
from memvault.domain.claim import cited_snapshot
from memvault.domain.copies import Found, spelling
from memvault.domain.entry import Entry
from memvault.domain.errors import Damaged
from memvault.domain.memory import Memory, ReplacedBy
from memvault.domain.passages import masked_passages
from memvault.domain.reading import Format, Reading
from memvault.domain.session import CapturedEvent, Session, SessionEvent
from memvault.domain.source import Snapshot, Source, SourceKind
from memvault.store.staging import Staged


@dataclass(frozen=True)
class StandIn:
    staged: Staged
    format: Format
    events: dict[str, SessionEvent] = field(default_factory=dict)
    """The other events of a delivery, as they lie in this one."""
    lost_titles: frozenset[str] = frozenset()

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.staged.content).hexdigest()


def blanked_file(reading: Reading, file_format: Format, found: list[Found]) -> StandIn:
    """Words cannot be cut out of a PDF's or a DOCX's bytes, so what is kept of one is its text."""
    rest = blanked(reading, found)
    kept_format = file_format if file_format is Format.MARKDOWN else Format.TEXT
    titles = {reading.title or "", *(h for each in reading.passages for h in each.headings)}
    lost = frozenset(each for each in titles if each in reading.text and each not in rest.text)
    return StandIn(Staged(rest.text.encode(), rest), kept_format, lost_titles=lost)


def retitled(passage: Memory, lost: set[str]) -> Memory:
    """Without the title and the headings above it that held the words."""
    evidence = passage.evidence[0]
    if evidence.locator.section in lost:
        evidence = evidence.model_copy(
            update={"locator": evidence.locator.model_copy(update={"section": BLANK})}
        )
    context = tuple(each for each in passage.context if each not in lost)
    return passage.but(context=context, evidence=(evidence,), worded_at=None)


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
    rest, evidence = passage.but(text=text, worded_at=None), passage.evidence[0]
    if source.kind is SourceKind.SESSION:  # In a conversation, its rating may repeat the words.
        return rest if copies.vault.ledger.has(Session, evidence.source) else None
    purged = copies.vault.store.snapshots.id_of(evidence.source, cited_snapshot(passage, evidence, source))
    stand_in = stand_ins.get(purged)
    if stand_in is None or all(text != each for _, each in masked_passages(stand_in.staged.reading)):
        return None
    return rest.but(evidence=(evidence.model_copy(update={"snapshot": stand_in.sha256}),))


def record_stand_in(book: ClaimBook, purged: Entry[Snapshot], stand_in: StandIn) -> None:
    """Call after the purge."""
    vault, write, sha256 = book.vault, book.write, stand_in.sha256
    source = vault.ledger.latest(Source, purged.parent or "")
    assert source is not None  # A source that goes whole gets none.
    known = vault.ledger.latest(Snapshot, vault.store.snapshots.id_of(source.subject, sha256))
    size_bytes = len(stand_in.staged.content)
    snapshot = purged.record.but(
        sha256=sha256,
        size_bytes=size_bytes,
        format=stand_in.format,
        stands_for=(*(known.record.stands_for if known else ()), *purged.record.stands_for, purged.subject),
    )
    record_snapshot(vault, write, source, snapshot, stand_in.staged)
    if source.record.snapshot == purged.record.sha256:
        reading, file = stand_in.staged.reading, source.record.file
        write.revise(
            source,
            source.record.but(
                snapshot=sha256,
                tags=tuple(tag for tag in source.record.tags if tag in reading.tags),
                links=tuple(link for link in source.record.links if link in reading.links),
                file=file and file.model_copy(update={"size_bytes": size_bytes}),
            ),
        )
    for event_id, event in stand_in.events.items():
        write.append(event_id, event, workspace=book.workspace, parent=source.subject)


def record_rest(book: ClaimBook, passage_id: str, rest: Memory) -> None:
    """Call after the purge. It keeps its id, and so the claims that quote what is left."""
    book.put_passage(passage_id, rest.evidence[0].source, rest)
    if rest.replacement:
        book.write.append(passage_id, ReplacedBy(), workspace=book.workspace, parent=rest.replacement.by)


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
