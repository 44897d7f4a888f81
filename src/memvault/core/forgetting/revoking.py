"""Revoking, which takes something out of use and keeps it as proof, and legal holds."""

from collections.abc import Iterable
from datetime import datetime

from memvault.core.forgetting.api import HOLD, REVOKE, HoldRequest, RevokeRequest, Standing
from memvault.core.forgetting.copies import Copies, copies_of_memories, copies_of_source
from memvault.core.memory.dialogue.sessions import follow_revocation, notes_of
from memvault.core.memory.revocations import record_earlier_revocations, record_words
from memvault.core.memory.write_requests import require_unchanged_memory, require_unchanged_source
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.sources.catalogue import find_source
from memvault.core.vault.dispatch import handles
from memvault.core.vault.projections import after_withholding
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS, Claim
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.forgetting import Restriction
from memvault.domain.freshness import Event, Freshness, after
from memvault.domain.job import Priority
from memvault.domain.memory import Memory
from memvault.domain.session import SessionEvent
from memvault.domain.source import Source
from memvault.store.markers import REVOKED_MARKER
from memvault.store.store import passage_mark
from memvault.text.copies import is_telling


@handles(REVOKE)
def revoke(vault: OpenVault, caller: Caller, request: RevokeRequest) -> Standing:
    workspace = vault.store.workspace_id(request.workspace)
    with (
        vault.ledger.writing_once("revoke", request.workspace, request.idempotency_key) as write,
        memory_writer(vault, write, workspace, Priority.AWAITED) as writer,
    ):
        record_earlier_revocations(writer)
        before, entry = write.head, vault.ledger.latest_any(MEMORY_KINDS, request.target)
        if entry and entry.workspace == workspace:
            standing = _revoke_selected_memory(writer, entry, request)
        else:
            standing = _revoke_selected_source(
                writer, find_source(vault, request.workspace, request.target), request
            )
        writer.settle()
        if is_withheld := request.revoked and write.head != before:
            vault.store.markers.set(REVOKED_MARKER, write.head.hash)
    if is_withheld:
        after_withholding(vault)
    return standing


@handles(HOLD)
def hold(vault: OpenVault, caller: Caller, request: HoldRequest) -> Standing:
    with vault.ledger.writing_once("hold", request.workspace, request.idempotency_key) as write:
        source = find_source(vault, request.workspace, request.source)
        if not write.is_repeat and source.record.on_hold != request.held:
            require_unchanged_source(vault, source, request.if_unchanged_since)
            source = write.revise(source, source.record.but(on_hold=request.held))
    return _standing(source)


def _revoke_selected_memory(writer: MemoryWriter, entry: Entry[Memory], request: RevokeRequest) -> Standing:
    standing = Standing(id=entry.subject, revoked=request.revoked, on_hold=False)
    since = _revoked_since(writer.vault, entry.subject)
    if writer.write.is_repeat or not (request.revoked or since):
        return standing
    if request.revoked != bool(since):
        require_unchanged_memory(writer.vault, entry, request.if_unchanged_since)
    copies = copies_of_memories(writer.vault, writer.workspace, [entry.subject])
    _revoke_copies(writer, copies, undoing=None if request.revoked else since)
    if request.revoked:
        record_words(writer, entry.subject, copies.marks)
    return standing.model_copy(update={"copies": copies.listed()})


def _revoke_selected_source(writer: MemoryWriter, source: Entry[Source], request: RevokeRequest) -> Standing:
    if writer.write.is_repeat or not (request.revoked or source.record.revoked):
        return _standing(source)
    since = _since(
        (e.recorded_at, e.record.revoked) for e in writer.vault.ledger.history(Source, source.subject)
    )
    copies = copies_of_source(writer.vault, source)
    copies.memories -= copies.selected  # Its own go by its standing.
    if source.record.revoked != request.revoked:
        require_unchanged_source(writer.vault, source, request.if_unchanged_since)
        source = _revoke_source(writer, source, revoked=request.revoked)
    _revoke_copies(writer, copies, undoing=None if request.revoked else since)
    if request.revoked:
        record_words(writer, source.subject, copies.marks)
    return _standing(source).model_copy(update={"copies": copies.listed()})


def _revoke_copies(writer: MemoryWriter, copies: Copies, undoing: datetime | None) -> None:
    """Or undo a revocation of that time. What was revoked before it stays so, and leaves the list."""
    vault, passages = writer.vault, []
    if undoing:
        copies.memories = {m for m in copies.memories if (at := _revoked_since(vault, m)) and at >= undoing}
        copies.events = {
            event_id: entry
            for event_id, entry in copies.events.items()
            if (at := _event_revoked_since(vault, event_id)) and at >= undoing
        }
    for event in copies.events.values():
        if event.record.revoked == bool(undoing):
            writer.write.revise(event, event.record.but(revoked=not undoing))
    for memory_id in sorted(copies.memories):
        if (known := writer.memory(memory_id)) is None:  # It waits for review.
            continue
        memory = known.but(conditions=after(known.conditions, Event.REINSTATED if undoing else Event.REVOKED))
        if memory != known and isinstance(memory, Claim):
            writer.put(memory_id, memory)
        elif memory != known and (entry := vault.ledger.latest(Memory, memory_id)):
            writer.revise_passage(entry, memory)
            passages.append(memory)
            if is_telling(memory.text):  # So that it is known in a file that was edited and moved.
                mark = passage_mark(vault.store, writer.workspace, memory.text)
                writer.write.append(mark, Restriction(subject=memory_id, revoked=not undoing))
    for passage in passages:
        follow_revocation(writer, passage)


def _revoked_since(vault: OpenVault, memory_id: str) -> datetime | None:
    versions = (entry for kind in MEMORY_KINDS for entry in vault.ledger.history(kind, memory_id))
    return _since((e.recorded_at, Freshness.DO_NOT_USE in e.record.conditions) for e in versions)


def _event_revoked_since(vault: OpenVault, event_id: str) -> datetime | None:
    return _since((e.recorded_at, e.record.revoked) for e in vault.ledger.history(SessionEvent, event_id))


def _since(states: Iterable[tuple[datetime, bool]]) -> datetime | None:
    """From when it has held without a break, if it holds now."""
    since = None
    for moment, holds in states:
        since = (since or moment) if holds else None
    return since


def _revoke_source(writer: MemoryWriter, source: Entry[Source], *, revoked: bool) -> Entry[Source]:
    """A session's notes go with it, and come back with it unless they were revoked on their own."""
    revoked_at = {
        e.recorded_at for e in writer.vault.ledger.history(Source, source.subject) if e.record.revoked
    }
    for note in notes_of(writer.vault, source.subject):
        if note.record.revoked != revoked and (revoked or note.recorded_at in revoked_at):
            _revoke_source(writer, note, revoked=revoked)
    source = writer.write.revise(source, source.record.but(revoked=revoked))
    writer.source_changed_state(source)
    return source


def _standing(source: Entry[Source]) -> Standing:
    return Standing(id=source.subject, revoked=source.record.revoked, on_hold=source.record.on_hold)
