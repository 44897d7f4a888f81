"""What it takes to say which pages a workspace has. It follows the ledger, and reads no passage."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, tzinfo
from typing import NamedTuple

from memvault.domain.claim import Claim
from memvault.domain.classification import Sensitivity
from memvault.domain.entry import Entry, Record
from memvault.domain.names import Vocabulary, plain_name
from memvault.domain.session import Session, SessionEvent
from memvault.domain.source import Snapshot, Source, SourceKind
from memvault.features.pages.markup import PageNames, flat
from memvault.store.ledger import Ledger

_FOLLOWED: tuple[type[Record], ...] = (Source, Snapshot, Claim, Session, SessionEvent)


class ClaimOutline(NamedTuple):
    position: int
    subject: str
    """The name of its subject's pages."""
    type: str
    source: str
    superseded_by: str | None
    expires_at: datetime | None


@dataclass
class Day:
    position: int = 0
    ids: set[str] = field(default_factory=set)
    """The sources and claims that its journal may cite."""


class Outline:
    """Names are handed out in ledger order, so they are the same however often it has caught up."""

    def __init__(self, workspace: str, vocabulary: Vocabulary, zone: tzinfo) -> None:
        self.workspace = workspace
        self.vocabulary = vocabulary
        self.zone = zone
        self.through = 0
        self.reclassified_at = 0
        """The last position at which a source changed in a way that shows wherever it is cited."""
        self.restricted_at = 0
        self.sources: dict[str, Entry[Source]] = {}
        self.source_names: dict[str, str] = {}
        self.first_seen: dict[str, datetime] = {}
        self.sessions: dict[str, Entry[Session]] = {}
        self.projects: dict[str, str] = {}
        """By session, the name of its project's page."""
        self.claims: dict[str, ClaimOutline] = {}
        self.revised_at: dict[str, int] = {}
        """By source, the last position at which a claim that quotes it got a new version."""
        self.titles: dict[str, str] = {}
        """By the name of a subject's pages, the subject as it was first written."""
        self.days: defaultdict[date, Day] = defaultdict(Day)
        self._source_names, self._subject_names = PageNames(), PageNames()
        self._name_by_subject: dict[str, str] = {}

    def catch_up(self, ledger: Ledger, through: int) -> None:
        for entry in ledger.follow(_FOLLOWED, self.workspace, self.through, through):
            match entry.record:
                case Source() as source:
                    self._source(entry.holding(source))
                case Claim() as claim:
                    self._claim(entry.holding(claim))
                case Session() as session:
                    self.sessions[entry.subject] = entry.holding(session)
                    if session.project:
                        self.projects[entry.subject] = self._subject_name(session.project)
                case SessionEvent() as event:
                    self._happened(event.time, entry.parent, entry.position)
                case Snapshot() if not self._is_session(entry.parent):
                    self._happened(entry.recorded_at, entry.parent, entry.position)
        self.through = through

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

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
        stated_at = min(claim.said_at or claim.learned_at, claim.learned_at)
        self._happened(stated_at, entry.subject, entry.position)

    def _subject_name(self, subject: str) -> str:
        plain = plain_name(subject)
        if plain not in self._name_by_subject:
            name = self._name_by_subject[plain] = self._subject_names.of(plain, flat(subject))
            self.titles[name] = subject
        return self._name_by_subject[plain]

    def _is_session(self, source_id: str | None) -> bool:
        entry = self.sources.get(source_id or "")
        return entry is not None and entry.record.kind is SourceKind.SESSION

    def _happened(self, moment: datetime, cited: str | None, position: int) -> None:
        day = self.days[self.day_of(moment)]
        day.position = position
        day.ids.add(cited or "")


def _standing(source: Source) -> tuple[object, ...]:
    return source.label, source.sensitivity, source.domain, source.reliability, source.revoked, source.state
