"""When the clock is right again after a leap, what was written meanwhile is dated to that moment."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any

from memvault.core.memory.admission import attest_again
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.vault.api import CONFIRM_CLOCK, ClockReply
from memvault.core.vault.dispatch import handles
from memvault.core.vault.timekeeping import EXPIRY_WAITS_MARKER, show_clock
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.claim import Candidate, Claim, HeldPassage
from memvault.domain.clock import DRIFT, EPOCH, TICK, Redating, to_micros
from memvault.domain.contract import Caller
from memvault.domain.conversation import Conversation, WorldState
from memvault.domain.entry import Entry, IdKind, Record, new_id
from memvault.domain.job import JobKind, Priority
from memvault.domain.memory import Memory
from memvault.domain.operation import Request
from memvault.domain.outcomes import Episode
from memvault.domain.query import Receipt
from memvault.domain.session import Session, SessionEvent
from memvault.domain.source import Source
from memvault.domain.value import Value
from memvault.store.timekeeping import last_before_leap, lead, note_clock

_DATED: tuple[type[Record], ...] = (
    *(Source, Session, SessionEvent, Conversation, WorldState, Episode),
    *(Candidate, HeldPassage, Memory, Claim),
)


def follow_the_clock_back(vault: OpenVault) -> None:
    if last_before_leap(vault.ledger, vault.clock()):  # A clock that is merely wrong takes no write lock.
        with vault.store.database.writing():
            if position := last_before_leap(vault.ledger, vault.clock()):
                redate(vault, position)


def redate(vault: OpenVault, position: int) -> None:
    """The entries after `position`. Call inside a transaction. Their times keep their order."""
    ledger, clock = vault.ledger, vault.clock()
    entries = [
        entry
        for workspace in workspace_names(vault)
        for kind in _DATED
        for entry in ledger.current(kind, workspace, after=position)
    ]
    # What a note says of "today" lies before its own time. What lies further off was stated, and stands.
    first = max(clock + DRIFT / 2, (ledger.time_at(position + 1) or clock) - timedelta(days=1))
    last = ledger.now() + DRIFT
    wrong = sorted({time for entry in entries for time in _times_in(entry.record) if first <= time <= last})
    at = max(clock, (ledger.time_at(position) or EPOCH) + (len(wrong) + 1) * TICK)
    right = {time: at - (len(wrong) - number) * TICK for number, time in enumerate(wrong)}

    with ledger.writing("redate", secrets.token_hex(16)) as write:
        redating = Redating(after=ledger.head(position).recorded_at, resumes=write.stamp, at=to_micros(at))
        write.append(new_id(IdKind.CLOCK), redating)
    by_workspace = defaultdict(list)
    for entry in entries:
        by_workspace[entry.workspace or ""].append(entry)
    with ledger.writing("redate", secrets.token_hex(16)) as write:
        for workspace, dated in by_workspace.items():
            with memory_writer(vault, write, workspace, Priority.SESSION) as writer:
                for entry in dated:
                    _revise(writer, entry, _with_times(entry.record, lambda time: right.get(time, time)))
    vault.work_waiting.set()


def _revise(writer: MemoryWriter, entry: Entry[Any], record: Record) -> None:
    if isinstance(record, Memory):
        attest_again(writer, entry.subject, entry.record, record)
    if isinstance(record, Claim):
        writer.put(entry.subject, _with_its_term(writer, entry, record))
    elif record != entry.record and isinstance(record, Memory):
        writer.revise_passage(entry, record)
    elif record != entry.record:
        writer.write.revise(entry, record)


def _with_its_term(writer: MemoryWriter, entry: Entry[Claim], claim: Claim) -> Claim:
    """A temporary fact is looked at again: the leap has either ended its term, or put that off."""
    vault, term = writer.vault, entry.record.expires_at
    if term is None:
        return claim
    if admitted := vault.ledger.latest(Candidate, entry.subject):
        vault.store.jobs.schedule(JobKind.REVALIDATE, writer.workspace, [admitted.position], writer.priority)
    return claim.but(expires_at=min(term, writer.write.now + vault.settings.temporary_for))


def _times_in(value: object) -> Iterator[datetime]:
    if isinstance(value, datetime):
        yield value
    elif isinstance(value, tuple | Value) and not isinstance(value, Receipt):
        for part in value if isinstance(value, tuple) else vars(value).values():
            yield from _times_in(part)


def _with_times(value: Any, change: Callable[[datetime], datetime]) -> Any:
    """A receipt must replay as it ran, and is left alone."""
    if isinstance(value, datetime):
        return change(value).astimezone(value.tzinfo)
    if isinstance(value, tuple):
        return tuple(_with_times(each, change) for each in value)
    if isinstance(value, Value) and not isinstance(value, Receipt):
        return value.model_copy(update={name: _with_times(part, change) for name, part in value})
    return value


@handles(CONFIRM_CLOCK)
def confirm_clock(vault: OpenVault, caller: Caller, request: Request) -> ClockReply:
    with vault.store.database.writing():
        if lead(vault.ledger, now := vault.clock()) > DRIFT:
            redate(vault, vault.ledger.position_at(now))
        note_clock(vault.ledger, confirmed=True)
        vault.store.markers.clear(EXPIRY_WAITS_MARKER)
    return show_clock(vault, caller, request)
