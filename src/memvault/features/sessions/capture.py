"""Storing captured events, once each, and saying later what has become of them.

They are acknowledged when durable; the rest is left to jobs. A long tool output is exchanged for a short
receipt, but only once it is known to be safe on disk.
"""

import re
import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePosixPath

from pydantic import JsonValue

from memvault.core.memory.dialogue.archive import READER, SPEAKERS, Archive, Delivery
from memvault.core.memory.dialogue.sessions import expired_events, readable_session, session_id, stored_id
from memvault.core.memory.dialogue.speech import remember_what_was_said
from memvault.core.memory.notes import guards_of_memories, guards_of_reach
from memvault.core.memory.passages import record_snapshot
from memvault.core.memory.revocations import repeats_revoked
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.sources.classifying import tighten
from memvault.core.sources.tombstones import standing_tombstones, without_forgotten_words
from memvault.core.vault.dispatch import handles
from memvault.core.vault.epochs import current_epoch
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import ensure_workspace, shared_with
from memvault.domain.agents import frame, quoted, without_frames
from memvault.domain.classification import Reliability
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry, IdKind
from memvault.domain.fields import checked_input
from memvault.domain.job import JobKind, Priority
from memvault.domain.reading import Format
from memvault.domain.recovery import Loaded
from memvault.domain.session import CapturedEvent, Channel, EventKind, EventName, Session, SessionEvent
from memvault.domain.source import Snapshot, Source, SourceKind
from memvault.errors import Damaged, Forbidden, InvalidInput
from memvault.features.journal.summaries import schedule_summaries
from memvault.features.sessions.api import (
    CAPTURE,
    DELIVERIES,
    OFFLOAD,
    Captured,
    CaptureOutcome,
    CaptureReply,
    CaptureRequest,
    DeliveriesReply,
    DeliveriesRequest,
    DeliveryState,
    OffloadReply,
    OffloadRequest,
)
from memvault.features.sessions.describing import advanced, described
from memvault.features.sessions.undoing import follow_undoing
from memvault.store.ledger import Write
from memvault.store.markers import covered_position
from memvault.text.secrets.finding import mask_secrets
from memvault.text.strings import estimate_tokens

_MEMORY_ID = re.compile(rf"\b{IdKind.MEMORY}_[0-9a-f]{{16}}\b")
_OUR_COMMAND = re.compile(r"\bmemvault\s+(?:recall|query|ask|reflect|show|history)\b")
_WORTH_READING = (*SPEAKERS, EventKind.COMPACTION, EventKind.END)

EDGE_CHARS = 600


@dataclass
class _Batch:
    """What one request holds of one session. Events go by their stored ids."""

    new: dict[str, CapturedEvent] = field(default_factory=dict)
    branched: dict[str, CapturedEvent] = field(default_factory=dict)
    """Those, new or known, that undo a turn or bring one back."""
    channels: set[Channel] = field(default_factory=set)


@handles(CAPTURE)
def capture(vault: OpenVault, caller: Caller, request: CaptureRequest) -> CaptureReply:
    checked = [_checked(vault, caller, raw) for raw in request.events]
    events, epoch = [each for each in checked if isinstance(each, CapturedEvent)], current_epoch(vault)
    outcomes = iter(
        Captured(
            outcome=CaptureOutcome.STORED if is_new else CaptureOutcome.DUPLICATE,
            keep_in_era=epoch if is_new or delivery_state(vault, event) is DeliveryState.HELD else None,
        )
        for event, is_new in zip(events, _store_events(vault, caller, events), strict=True)
    )
    return CaptureReply(
        events=tuple(each if isinstance(each, Captured) else next(outcomes) for each in checked), era=epoch
    )


def _store_events(vault: OpenVault, caller: Caller, events: Sequence[CapturedEvent]) -> list[bool]:
    """For each, whether it was new. A forgotten one is not, so that no late spool brings it back.

    One that expired is new to an import of history alone.
    """
    events, are_new = [without_forgotten_words(vault, event) for event in events], []
    batches: defaultdict[tuple[str, str], _Batch] = defaultdict(_Batch)

    @cache
    def expired_in(workspace_name: str, agent_session: str) -> set[str]:
        workspace = vault.store.workspace_id(workspace_name)
        return expired_events(vault, workspace, session_id(vault, workspace, agent_session))

    with vault.ledger.writing("capture", secrets.token_hex(16)) as write:
        for event in events:
            session = event.workspace, event.session
            event_id, batch = stored_id(vault, event), batches[session]
            comes_back = event.via is Channel.HISTORY and event_id in expired_in(*session)
            is_missing = comes_back or delivery_state(vault, event) is DeliveryState.MISSING
            are_new.append(is_missing and event_id not in batch.new)
            batch.channels.add(event.via)
            _mark_changed_files(vault, write, caller, event)  # Only one of its channels may name the files.
            if are_new[-1]:
                batch.new[event_id] = event
            if event.undone or event.undone_as_of or event.undoes_from:
                batch.branched[event_id] = event
        for (workspace_name, agent_session), batch in batches.items():
            workspace = ensure_workspace(vault, write, workspace_name)
            priority = Priority.BACKLOG if batch.channels == {Channel.HISTORY} else Priority.SESSION
            with memory_writer(vault, write, workspace, priority) as writer:
                source_id = session_id(vault, workspace, agent_session)
                _extend_session(writer, caller, source_id, batch)
                follow_undoing(writer, source_id, batch.branched)
                schedule_summaries(vault, workspace, write.now)
    vault.work_waiting.set()
    return are_new


def _sanitised(event: CapturedEvent) -> CapturedEvent:
    """Our own clients have done this already; another may not have."""
    text = mask_secrets(without_frames(event.text))
    if event.kind is EventKind.TOOL and _is_our_tool(event):
        text = " ".join(_MEMORY_ID.findall(event.text)) or text  # What was recalled is no new evidence.
    return event.model_copy(update={"text": text, "command": event.command and mask_secrets(event.command)})


def _is_our_tool(event: CapturedEvent) -> bool:
    return "memvault" in (event.tool or "") or _OUR_COMMAND.search(event.command or "") is not None


def _checked(vault: OpenVault, caller: Caller, raw: JsonValue) -> CapturedEvent | Captured:
    try:
        with checked_input():
            event = CapturedEvent.model_validate(raw)
        caller.contract.require_workspace(event.workspace)
    except (InvalidInput, Forbidden) as refusal:
        return Captured(outcome=CaptureOutcome.REJECTED, reason=str(refusal))
    source_id = session_id(vault, vault.store.workspace_id(event.workspace), event.session)
    if vault.ledger.is_withheld(Source, source_id):  # The client sets it aside, and other sessions go on.
        reason = "Its session is damaged. Run `memvault mend`, and then `memvault spool retry`."
        return Captured(outcome=CaptureOutcome.REJECTED, reason=reason)
    return _sanitised(event)


def _extend_session(writer: MemoryWriter, caller: Caller, source_id: str, batch: _Batch) -> None:
    events, channels = list(batch.new.items()), batch.channels
    known = writer.vault.ledger.latest(Session, source_id)
    if not events:  # All were known, but another channel has now vouched for them.
        if known and not channels <= set(known.record.channels):
            writer.write.revise(
                known, known.record.but(channels=tuple(sorted({*known.record.channels, *channels})))
            )
        return
    first, delivery = events[0][1], Delivery(events)
    session = known.record if known else Session.begun(first.agent, first.session, first.time)
    _record_delivery(writer, caller, source_id, first, delivery)
    _guard_session(writer, caller, source_id, list(batch.new.values()))
    is_worth_reading = False
    for event_id, event in events:
        record = described(
            event, session, delivery.sha256, delivery.spans[event_id], estimate_tokens(event.text)
        )
        if event.kind is not EventKind.PROMPT:
            record = record.but(revoked=repeats_revoked(writer, f"{event.command or ''}\n\n{event.text}"))
        had_expired = writer.vault.ledger.has(SessionEvent, event_id)
        stored = writer.write.append(event_id, record, workspace=writer.workspace, parent=source_id)
        if had_expired:  # The session has counted it, and its memories have stayed.
            continue
        session = advanced(session, event_id, event)
        if event.kind is EventKind.TOOL:
            session = session.serving(_MEMORY_ID.findall(event.text))
        elif event.kind in SPEAKERS:
            remember_what_was_said(writer, source_id, session, stored, event.text)
        is_worth_reading |= event.kind in _WORTH_READING or bool(record.salience)
    session = session.but(channels=tuple(sorted({*session.channels, *channels})))
    entry = writer.write.append(source_id, session, workspace=writer.workspace)
    if is_worth_reading or first.via is Channel.HISTORY:
        writer.vault.store.jobs.schedule(JobKind.DISTIL, writer.workspace, [entry.position], writer.priority)


def _record_delivery(
    writer: MemoryWriter, caller: Caller, source_id: str, first: CapturedEvent, delivery: Delivery
) -> None:
    source = writer.vault.ledger.latest(Source, source_id) or _new_source(
        writer, source_id, first, delivery.sha256
    )
    snapshot = Snapshot(
        sha256=delivery.sha256,
        size_bytes=len(delivery.staged.content),
        format=Format.CONVERSATION,
        reader=READER,
        label=source.record.label,
        owner=caller.name,
    )
    record_snapshot(writer.vault, writer.write, source, snapshot, delivery.staged)


def _guard_session(writer: MemoryWriter, caller: Caller, source_id: str, events: list[CapturedEvent]) -> None:
    """Its replies may repeat whatever its agent could read, or was shown by a tool."""
    shown = (each for e in events if e.kind is EventKind.TOOL for each in _MEMORY_ID.findall(e.text))
    if source := writer.vault.ledger.latest(Source, source_id):
        tighten(writer, source, [*guards_of_reach(caller.contract), *guards_of_memories(writer.vault, shown)])


def _new_source(writer: MemoryWriter, source_id: str, first: CapturedEvent, sha256: str) -> Entry[Source]:
    source = Source(
        kind=SourceKind.SESSION,
        label=mask_secrets(f"{first.agent} session {first.time:%Y-%m-%d} {source_id[-6:]}"),
        location=f"session:{source_id}",
        snapshot=sha256,
        format=Format.CONVERSATION,
        sensitivity=writer.vault.policy.default_sensitivity,
        domain=writer.vault.policy.default_domain,
        reliability=Reliability.TRANSCRIPT,
        extract=first.via is not Channel.HISTORY,  # Past history is an import, and those are opt-in.
    )
    return writer.write.append(source_id, source, workspace=writer.workspace)


def _mark_changed_files(vault: OpenVault, write: Write, caller: Caller, event: CapturedEvent) -> None:
    """Whatever cites such a file shows as changed until the file is imported again."""
    paths = [PurePosixPath(file) for file in event.files if file.startswith("/")]
    if not paths or event.client is None or event.failed:
        return
    store = vault.store
    for workspace in map(store.workspace_id, {event.workspace, *shared_with(vault, caller.contract)}):
        for path in paths:
            for source in list(
                store.ledger.children(
                    Source, store.id_for(IdKind.PLACE, workspace, event.client, path.as_uri())
                )
            ):
                if source.record.edited_at is None and event.time > source.recorded_at:
                    write.revise(source, source.record.but(edited_at=event.time))


@handles(OFFLOAD)
def offload(vault: OpenVault, caller: Caller, request: OffloadRequest) -> OffloadReply:
    caller.contract.require_workspace(request.event.workspace)
    if request.event.kind is not EventKind.TOOL or request.event.cut_chars:
        raise InvalidInput("event: only a tool's whole output can be offloaded.")
    event = _sanitised(request.event)
    _store_events(vault, caller, [event])
    stored = vault.ledger.latest(SessionEvent, stored_id(vault, event))
    session = vault.ledger.latest(Session, stored.parent or "") if stored else None
    if not stored or not session or Archive(vault, session.subject).text_of(stored.record) != event.text:
        raise Damaged("The output did not read back as it was sent.")
    if not readable_session(vault, caller.contract, session.workspace or "", session.subject):
        raise Forbidden("This token could not read the output back.")
    heading = (
        f"This output of about {stored.record.tokens:,} tokens is stored whole. "
        f"Use working_search, or working_open with working_set_id {session.subject} "
        f"and event {stored.subject}."
    )
    return OffloadReply(
        receipt=frame(
            heading, [f"Start: {quoted(event.text[:EDGE_CHARS])}", f"End: {quoted(event.text[-EDGE_CHARS:])}"]
        )
    )


@handles(DELIVERIES)
def report_deliveries(vault: OpenVault, caller: Caller, request: DeliveriesRequest) -> DeliveriesReply:
    """Outside its contract a caller learns nothing, and is not helped to keep anything."""
    return DeliveriesReply(
        era=current_epoch(vault),
        fates=tuple(
            delivery_state(vault, event)
            if caller.contract.names(event.workspace)
            else DeliveryState.OUT_OF_REACH
            for event in request.events
        ),
    )


def delivery_state(vault: OpenVault, event: EventName | CapturedEvent) -> DeliveryState:
    store, workspace = vault.store, vault.store.workspace_id(event.workspace)
    event_id = stored_id(vault, event)
    source = session_id(vault, workspace, event.session)
    # A purge that was applied again leaves a destroyed key, even for an event that the backup lacked.
    if store.keyring.was_destroyed(event_id) or standing_tombstones(vault, workspace, source):
        return DeliveryState.FORGOTTEN
    entry = vault.ledger.latest(SessionEvent, event_id)
    if entry is None and _may_have_been_forgotten_elsewhere(vault, source, event):
        return DeliveryState.FORGOTTEN
    if entry is None:
        return (
            DeliveryState.HELD if vault.ledger.is_withheld(SessionEvent, event_id) else DeliveryState.MISSING
        )
    if store.snapshots.was_purged(source, entry.record.snapshot):
        return DeliveryState.FORGOTTEN
    return (
        DeliveryState.BACKED_UP if entry.position <= covered_position(store.markers) else DeliveryState.HELD
    )


def _may_have_been_forgotten_elsewhere(
    vault: OpenVault, source: str, event: EventName | CapturedEvent
) -> bool:
    """An export does not say which events of a session were forgotten, so it takes none from that time."""
    loaded = next(vault.ledger.everywhere(Loaded), None)
    session = vault.ledger.latest(Session, source, loaded.position) if loaded else None
    if not session or not isinstance(event, CapturedEvent) or event.time > session.record.last_event_at:
        return False
    return any(map(vault.store.keyring.was_destroyed, vault.ledger.subjects_under(SessionEvent, source)))
