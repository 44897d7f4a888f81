"""What happened in a workspace, as far as one contract may know. It is read from the ledger, never kept."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import PurePosixPath

from memvault.core.search.gate import Gate, permits_source
from memvault.core.search.index import corpus_of
from memvault.core.sources.catalogue import sources_in
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS, Claim
from memvault.domain.clock import TICK
from memvault.domain.contract import Contract
from memvault.domain.entry import Entry
from memvault.domain.journal import Heading
from memvault.domain.memory import Memory
from memvault.domain.session import EventKind, Salience, Session, SessionEvent, gist
from memvault.domain.source import Snapshot, Source, SourceKind
from memvault.features.journal.periods import JournalItem

_HEADING_BY_TYPE = {
    "decision": Heading.DECISIONS,
    "lesson": Heading.LESSONS,
    "gotcha": Heading.LESSONS,
    "preference": Heading.PREFERENCES,
}
_COMMIT_SUBJECT = re.compile(r"""\s(?:-[a-z]*m|--message)[ =]?(["'])(?:\$\(cat <<\S+\n)?(.+?)(?:\1|\n)""")


class Activity:
    """The sessions, claims, notes and imports of one workspace, as one contract may see them."""

    def __init__(self, vault: OpenVault, contract: Contract, workspace: str) -> None:
        self._ledger = vault.ledger
        self._contract = contract
        self._workspace = workspace
        self._position = vault.ledger.head().position
        self._sources = sources_in(vault, workspace).by_id
        self._gate = Gate(corpus_of(vault, workspace), contract, vault.ledger.now())

    def between(
        self, start: datetime, end: datetime, claims: Iterable[str] | None = None
    ) -> list[JournalItem]:
        """A caller that knows which `claims` matter spares it reading all the later ones."""
        before = self._ledger.position_at(start - TICK)
        through = min(self._ledger.position_at(end), self._position)
        entries = self._ledger.current(Claim, self._workspace, self._position, before)
        if claims is not None:
            entries = filter(None, (self._ledger.latest(Claim, each, self._position) for each in claims))
        found = (
            *self._of_sessions(start, end),
            *self._of_claims(entries),
            *self._of_sources(before, through),
        )
        return [each for each in found if start <= each.time < end]

    def can_see(self, cited: str) -> bool:
        if (event := self._ledger.latest(SessionEvent, cited)) and (
            event.record.revoked or event.record.undone
        ):
            return False
        session = self._ledger.parents_of(SessionEvent, cited)  # Known even after the event has expired.
        return bool(self._source(session[0] if session else cited) or self._memory(cited))

    def _of_sessions(self, start: datetime, end: datetime) -> Iterator[JournalItem]:
        for entry in self._ledger.current(Session, self._workspace, self._position):
            session = entry.record
            if session.started_at < end and start <= session.last_event_at and self._source(entry.subject):
                goal = self._ledger.latest(SessionEvent, session.goal) if session.goal else None
                for event in self._ledger.children(SessionEvent, entry.subject, self._position):
                    if not event.record.undone:
                        yield from _of_event(entry, goal, event)

    def _of_claims(self, entries: Iterable[Entry[Claim]]) -> Iterator[JournalItem]:
        for entry in entries:
            claim, claim_id = entry.record, entry.subject
            if (
                claim.withdrawal
                or claim.is_revoked
                or claim.merged_into
                or not self._gate.permits(entry.position)
            ):
                continue
            text = _one_line(claim.text)
            later_id = claim.successor or (claim.replacement and claim.replacement.by)
            later = self._memory(later_id) if later_id else None
            heading = _HEADING_BY_TYPE.get(claim.type, Heading.FACTS)
            yield JournalItem(
                heading, _stated_at(claim), text + _standing(claim, later), (claim_id,), claim_id
            )
            if later and claim.successor:
                change = f"{text} → {_one_line(later.record.text)}"
                changed_at = max(_stated_at(claim), _stated_at(later.record))
                yield JournalItem(Heading.SUPERSEDED, changed_at, change, (claim_id, later.subject), claim_id)

    def _of_sources(self, after: int, through: int) -> Iterator[JournalItem]:
        for source_id, time in self._ledger.times_by_parent(Snapshot, self._workspace, after, through):
            entry = self._source(source_id)
            if entry is None or entry.record.kind is SourceKind.SESSION:
                continue
            if entry.record.kind is not SourceKind.NOTE:
                yield JournalItem(Heading.IMPORTS, time, entry.record.label, (source_id,), source_id)
            elif opening := self._opening(source_id):  # A note that only backs a claim has none.
                note, link = opening.record, opening.record.replacement
                text = gist(note.text) + _standing(note, self._memory(link.by) if link else None)
                yield JournalItem(Heading.NOTES, time, text, (opening.subject,), source_id)

    def _opening(self, source_id: str) -> Entry[Memory] | None:
        passages = self._ledger.children(Memory, source_id, self._position)
        return next((p for p in passages if not p.record.withdrawal and self._gate.permits(p.position)), None)

    def _source(self, source_id: str) -> Entry[Source] | None:
        entry = self._sources.get(source_id)
        return entry if entry and permits_source(self._contract, entry.record) else None

    def _memory(self, memory_id: str) -> Entry[Memory] | None:
        entry = self._ledger.latest_any(MEMORY_KINDS, memory_id, self._position)
        return entry if entry and self._gate.permits(entry.position) else None


def _of_event(
    session: Entry[Session], goal: Entry[SessionEvent] | None, entry: Entry[SessionEvent]
) -> Iterator[JournalItem]:
    event, cites = entry.record, (session.subject, entry.subject)
    goal = None if goal and goal.record.revoked else goal
    aim = goal.record.gist if goal else "no goal was stated"
    aim_cites = (session.subject, goal.subject) if goal else (session.subject,)
    yield JournalItem(
        Heading.SESSIONS, event.time, f"{session.record.agent}: {aim}", aim_cites, session.subject
    )
    if Salience.COMMIT in event.salience:
        yield JournalItem(Heading.COMMITS, event.time, _commit_subject(event), cites, entry.subject)
    if event.kind is EventKind.GAP:
        yield JournalItem(Heading.GAPS, event.time, event.gist, cites, event.gist)
    elif event.failed:
        error = f"{gist(event.command or event.tool or event.kind)}: {event.gist}"
        yield JournalItem(Heading.ERRORS, event.time, error, cites, error)
    else:
        for file in event.files:
            yield JournalItem(Heading.FILES, event.time, _from_directory(file, event.directory), cites, file)


def _commit_subject(event: SessionEvent) -> str:
    given = _COMMIT_SUBJECT.search(event.command or "")
    return gist(given[2] if given else event.gist or event.command or "")


def _from_directory(file: str, directory: str | None) -> str:
    path = PurePosixPath(file)
    return str(path.relative_to(directory)) if directory and path.is_relative_to(directory) else file


def _standing(memory: Memory, later: Entry[Memory] | None) -> str:
    return "" if later is None else " (since superseded)" if memory.successor else " (likely replaced since)"


def _stated_at(memory: Memory) -> datetime:
    """What was said on Monday belongs to Monday, however late it was delivered."""
    learned_at = memory.learned_at if isinstance(memory, Claim) else memory.valid_from
    return min(memory.said_at or learned_at, learned_at)


def _one_line(text: str) -> str:
    return " ".join(text.split())
