"""What it takes to say which pages a workspace has. It follows the ledger, and reads no passage."""

from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, tzinfo
from typing import Any, NamedTuple

from memvault.core.vault.state import Changes, Follower
from memvault.domain.claim import Claim
from memvault.domain.classification import Sensitivity
from memvault.domain.entry import Entry, Record
from memvault.domain.names import Ruling, Vocabulary, plain_name
from memvault.domain.session import Session, SessionEvent
from memvault.domain.source import Snapshot, Source, SourceKind
from memvault.features.journal.summaries import summary_zone
from memvault.features.pages.markup import PageNames, flat

_FOLLOWED: tuple[type[Record], ...] = (Source, Snapshot, Claim, Session, SessionEvent)


class ClaimOutline(NamedTuple):
    """What it takes to give a claim its page."""

    position: int
    subject: str
    """The name of its subject's pages."""
    type: str
    source: str
    superseded_by: str | None
    expires_at: datetime | None


class Day(NamedTuple):
    """A day that has a journal, and the last position that added to it."""

    position: int
    ids: Set[str]
    """The sources and claims that its journal may cite."""


@dataclass
class WorkspaceOutline:
    """The sources, sessions, claims and days of one workspace, each with the name of its page.

    Names are handed out in ledger order, so they are the same however often it has caught up.
    """

    vocabulary: Vocabulary
    zone: tzinfo
    through: int = 0
    reclassified_at: int = 0
    """The last position at which a source changed in a way that shows wherever it is cited."""
    restricted_at: int = 0
    sources: dict[str, Entry[Source]] = field(default_factory=dict)
    source_names: dict[str, str] = field(default_factory=dict)
    first_seen: dict[str, datetime] = field(default_factory=dict)
    sessions: dict[str, Entry[Session]] = field(default_factory=dict)
    projects: dict[str, str] = field(default_factory=dict)
    """By session, the name of its project's page."""
    claims: dict[str, ClaimOutline] = field(default_factory=dict)
    revised_at: dict[str, int] = field(default_factory=dict)
    """By source, the last position at which a claim that quotes it got a new version."""
    titles: dict[str, str] = field(default_factory=dict)
    """By the name of a subject's pages, the subject as it was first written."""
    days: dict[date, Day] = field(default_factory=dict)
    _source_names: PageNames = field(default_factory=PageNames)
    _subject_names: PageNames = field(default_factory=PageNames)
    _name_by_subject: dict[str, str] = field(default_factory=dict)

    def after(self, entries: Iterable[Entry[Record]], through: int) -> "WorkspaceOutline":
        """A new outline, with these entries too."""
        held = {name: value for name, value in vars(self).items() if isinstance(value, dict | PageNames)}
        copies: dict[str, Any] = {name: value.copy() for name, value in held.items()}
        outline = replace(self, through=through, **copies)
        outline._follow(entries)
        return outline

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def _follow(self, entries: Iterable[Entry[Record]]) -> None:
        happened: defaultdict[date, list[tuple[int, str]]] = defaultdict(list)
        for entry in entries:
            match entry.record:
                case Source() as source:
                    self._source(entry.holding(source))
                case Claim() as claim:
                    self._claim(entry.holding(claim))
                    stated_at = min(claim.said_at or claim.learned_at, claim.learned_at)
                    happened[self.day_of(stated_at)].append((entry.position, entry.subject))
                case Session() as session:
                    self.sessions[entry.subject] = entry.holding(session)
                    if session.project:
                        self.projects[entry.subject] = self._subject_name(session.project)
                case SessionEvent() as event:
                    happened[self.day_of(event.time)].append((entry.position, entry.parent or ""))
                case Snapshot() if not self._is_session(entry.parent):
                    happened[self.day_of(entry.recorded_at)].append((entry.position, entry.parent or ""))
        for day, cited in happened.items():
            earlier = self.days[day].ids if day in self.days else ()
            self.days[day] = Day(cited[-1][0], {*earlier, *(each for _, each in cited)})

    def _source(self, entry: Entry[Source]) -> None:
        source, before = entry.record, self.sources.get(entry.subject)
        if before and _standing(before.record) != _standing(source):
            self.reclassified_at = entry.position
            if source.sensitivity is Sensitivity.RESTRICTED is not before.record.sensitivity:
                self.restricted_at = entry.position
        self.sources[entry.subject] = entry
        self.first_seen.setdefault(entry.subject, entry.recorded_at)
        if source.kind is not SourceKind.NOTE:
            name = self._source_names.of(entry.subject, source.label.removesuffix(".md"))
            self.source_names[entry.subject] = name

    def _claim(self, entry: Entry[Claim]) -> None:
        claim = entry.record
        self.claims[entry.subject] = ClaimOutline(
            position=entry.position,
            subject=self._subject_name(self.vocabulary.subject(claim.subject, entry.subject)),
            type=claim.type,
            source=claim.evidence[0].source,
            superseded_by=None if claim.withdrawal or claim.merged_into else claim.superseded_by,
            expires_at=claim.expires_at,
        )
        if entry.replaces:
            self.revised_at[claim.evidence[0].source] = entry.position

    def _subject_name(self, subject: str) -> str:
        plain = plain_name(subject)
        if plain not in self._name_by_subject:
            name = self._name_by_subject[plain] = self._subject_names.of(plain, flat(subject))
            self.titles[name] = subject
        return self._name_by_subject[plain]

    def _is_session(self, source_id: str | None) -> bool:
        entry = self.sources.get(source_id or "")
        return entry is not None and entry.record.kind is SourceKind.SESSION


def _standing(source: Source) -> tuple[object, ...]:
    return source.label, source.sensitivity, source.domain, source.reliability, source.revoked, source.state


def _catch_up(outline: WorkspaceOutline, changes: Changes) -> WorkspaceOutline:
    ledger, workspace, through = changes.store.ledger, changes.workspace, changes.through
    if not changes.after or any(changes.of(Ruling)):  # A ruling can move any claim to another page.
        vocabulary = Vocabulary(entry.record for entry in ledger.current(Ruling, workspace, through))
        outline = WorkspaceOutline(vocabulary, summary_zone(changes.store.markers))
    return outline.after(ledger.follow(_FOLLOWED, workspace, outline.through, through), through)


outline_of = Follower(WorkspaceOutline(Vocabulary(()), UTC), _catch_up)
"""Its `version` is the journal's zone, in which the days are counted."""
