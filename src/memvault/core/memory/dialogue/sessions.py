"""Agents' sessions as the rest of the vault needs them: their ids, who may read them, what hangs on them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from memvault.core.memory.writer import MemoryWriter
from memvault.core.search.gate import permits_source
from memvault.core.vault.state import Changes, Follower
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import HeldPassage, RestsOn
from memvault.domain.contract import Contract
from memvault.domain.entry import Entry, IdKind
from memvault.domain.forgetting import Purge
from memvault.domain.memory import Memory
from memvault.domain.session import CapturedEvent, EventName, Session, SessionEvent
from memvault.domain.source import Snapshot, Source, SourceKind


@dataclass(frozen=True)
class _WorkspaceSessions:
    by_id: dict[str, Entry[Session]] = field(default_factory=dict)
    sources: dict[str, Source] = field(default_factory=dict)

    @cached_property
    def latest_first(self) -> list[Entry[Session]]:
        return sorted(self.by_id.values(), key=lambda e: (e.record.last_event_at, -e.position), reverse=True)


def _advance(held: _WorkspaceSessions, changes: Changes) -> _WorkspaceSessions:
    sessions = {entry.subject: entry for entry in changes.of(Session)}
    # From the start, it must not unseal the source of every document too.
    new = (
        changes.of(Source)
        if changes.after
        else changes.store.ledger.latest_each([Source], sessions, changes.through)
    )
    sources = {entry.subject: entry.record for entry in new if entry.record.kind is SourceKind.SESSION}
    return _WorkspaceSessions(held.by_id | sessions, held.sources | sources) if sessions or sources else held


_sessions_in = Follower(_WorkspaceSessions(), _advance)


def readable_sessions(vault: OpenVault, contract: Contract, workspace: str) -> Iterator[Entry[Session]]:
    """The most recently active first."""
    held = _sessions_in(vault, workspace)
    for entry in held.latest_first:
        if (source := held.sources.get(entry.subject)) and permits_source(contract, source):
            yield entry


def readable_session(
    vault: OpenVault, contract: Contract, workspace: str, session_id: str
) -> Entry[Session] | None:
    """One of another workspace, or that the caller may not read, looks like one that does not exist."""
    entry, source = vault.ledger.latest(Session, session_id), vault.ledger.latest(Source, session_id)
    is_readable = source and source.workspace == workspace and permits_source(contract, source.record)
    return entry if is_readable else None


def session_id(vault: OpenVault, workspace: str, agent_session: str) -> str:
    """A resumed session keeps its agent's id, and so this one; a fork gets another."""
    return vault.store.id_for(IdKind.SOURCE, workspace, "session", agent_session)


def stored_id(vault: OpenVault, event: CapturedEvent | EventName) -> str:
    return vault.store.id_for(
        IdKind.EVENT, vault.store.workspace_id(event.workspace), event.session, event.id
    )


def tie_to_session(writer: MemoryWriter, note_id: str, session_id: str) -> None:
    writer.write.append(note_id, RestsOn(), workspace=writer.workspace, parent=session_id)


def notes_of(vault: OpenVault, session_id: str) -> list[Entry[Source]]:
    """What its agent had remembered in its own words, which goes as the session goes. Others have none."""
    resting = vault.ledger.subjects_under(RestsOn, session_id)
    return [note for subject in resting if (note := vault.ledger.latest(Source, subject))]


def follow_revocation(writer: MemoryWriter, passage: Memory) -> None:
    """Call once the passage is written. Its event is out of use for as long as any of its passages is."""
    ledger, evidence = writer.vault.ledger, passage.evidence[0]
    event = ledger.latest(SessionEvent, evidence.locator.message or "")
    if event is None or event.parent != evidence.source:
        return
    revoked = any(
        entry.record.is_revoked and entry.record.evidence[0].locator.message == event.subject
        for entry in ledger.children(Memory, evidence.source)
    )
    if revoked != event.record.revoked:
        writer.write.revise(event, event.record.but(revoked=revoked))


def expired_events(vault: OpenVault, workspace: str, session: str) -> set[str]:
    """Those that retention took, and that may come back.

    None may once anything of the session was forgotten: no purge could look into what had expired before it.
    """
    ledger = vault.ledger
    events = set(ledger.subjects_under(SessionEvent, session))
    if not (gone := set(filter(vault.store.keyring.was_destroyed, events))):
        return set()
    parts = (
        each for kind in (Snapshot, Memory, HeldPassage) for each in ledger.subjects_under(kind, session)
    )
    own, expired = {session, *events, *parts}, set[str]()
    for purge in (entry.record for entry in ledger.current(Purge, workspace)):
        if purge.is_expiry:
            expired.update(purge.subjects)
        elif not own.isdisjoint(purge.subjects):
            return set()
    return gone & expired
