"""What a planned page is, and which page each memory goes on. Only what passes the gate gets one."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

from memvault.core.memory.revocations import RevokedWords
from memvault.core.memory.views import Viewer
from memvault.core.search.gate import Allowed, Gate, permits_source
from memvault.core.search.index import corpus_of
from memvault.core.vault.vault import OpenVault
from memvault.domain.classification import Domain
from memvault.domain.clock import NEVER
from memvault.domain.contract import Contract
from memvault.domain.entry import IdKind, id_from_number, id_number
from memvault.domain.source import SourceKind
from memvault.features.pages.markup import WORKSPACES, link, part_path
from memvault.features.pages.outline import outline_of

ITEMS_A_PAGE = 250

T = TypeVar("T")
Paragraphs = Iterable[str]


@dataclass(frozen=True, slots=True)
class PlannedPage:
    """A page whose text is written only when a folder asks for it."""

    path: str
    title: str
    kind: str
    body: Callable[[], Paragraphs]
    inputs: object
    """Its `repr` changes whenever the body may have."""
    workspace: str | None = None
    domain: Domain | None = None
    about: str | None = None
    """The subject of a note that is added to it."""
    properties: dict[str, object] = field(default_factory=dict)

    def stamp(self, salt: object) -> str:
        planned = salt, self.title, self.workspace, self.domain, self.properties, self.inputs
        return hashlib.sha256(repr(planned).encode()).hexdigest()[:16]

    def followed_by(self, more: Callable[[], Paragraphs], inputs: object) -> "PlannedPage":
        return replace(self, body=lambda: (*self.body(), *more()), inputs=(self.inputs, inputs))


def fixed_page(
    path: str, title: str, kind: str, body: Paragraphs, workspace: str | None = None
) -> PlannedPage:
    """For a page that is as quick to write as to plan."""
    paragraphs = tuple(body)
    return PlannedPage(path, title, kind, lambda: paragraphs, paragraphs, workspace)


@dataclass(frozen=True, slots=True)
class PagePart:
    """One page of a long run of items."""

    stem: str
    number: int
    is_last: bool

    @property
    def path(self) -> str:
        return part_path(self.stem, self.number)

    def titled(self, title: str) -> str:
        return title if self.number == 1 else f"{title}, part {self.number}"

    def neighbours(self) -> Paragraphs:
        before = self.number > 1 and link(part_path(self.stem, self.number - 1), shown="Previous part")
        after = not self.is_last and link(part_path(self.stem, self.number + 1), shown="Next part")
        return [dotted(before, after)]


def in_parts(stem: str, items: Sequence[T]) -> Iterator[tuple[PagePart, Sequence[T]]]:
    for first in range(0, len(items) or 1, ITEMS_A_PAGE):
        end = first + ITEMS_A_PAGE
        yield PagePart(stem, first // ITEMS_A_PAGE + 1, end >= len(items)), items[first:end]


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def dotted(*parts: object) -> str:
    return " · ".join(str(part) for part in parts if part)


class Category(StrEnum):
    """A folder within a domain, in the order shown."""

    PROJECTS = "Projects"
    PEOPLE = "People"
    DECISIONS = "Decisions"
    LESSONS = "Lessons"
    PREFERENCES = "Preferences"
    TOPICS = "Topics"
    NOTES = "Notes"
    SESSIONS = "Sessions"
    SOURCES = "Sources"


_CATEGORY_BY_TYPE = {
    "decision": Category.DECISIONS,
    "lesson": Category.LESSONS,
    "gotcha": Category.LESSONS,
    "preference": Category.PREFERENCES,
}


class PagePlace(NamedTuple):
    """Where a page lies within its workspace."""

    domain: Domain
    category: Category
    name: str


class PlacedPassage(NamedTuple):
    """A passage, and where on its page it stands."""

    slot: int
    """The position of the passage whose place it takes: its own, or that of the one it corrects."""
    position: int
    number: int
    """Of its id."""


@dataclass
class SubjectMemories:
    """The ids of what one subject's page shows."""

    claims: list[str]
    earlier: list[str]
    sessions: list[str]


class WorkspaceLayout:
    """One workspace's memories, as far as a contract may read them, sorted onto pages."""

    def __init__(self, vault: OpenVault, contract: Contract, name: str, folder: str, zone: tzinfo) -> None:
        self.vault, self.contract, self.name, self.folder = vault, contract, name, f"{WORKSPACES}/{folder}"
        self.workspace, head, now = vault.store.workspace_id(name), vault.ledger.head(), vault.ledger.now()
        outline = outline_of(vault, self.workspace, str(zone))
        position = max(head.position, outline.through)  # The outline may have seen later writes.
        self.outline, self.now = outline, now
        gate = Gate(corpus_of(vault, self.workspace), contract, now)
        revoked = RevokedWords(vault, self.workspace)
        self.viewer = Viewer(
            vault.ledger, vault.store.snapshots, gate, outline.vocabulary, revoked, position, now, now
        )
        self.sources = {
            source_id: entry
            for source_id, entry in outline.sources.items()
            if permits_source(contract, entry.record)
        }
        current, ever = gate.allow(position, now), gate.allow(position, None)
        self.passages = _passages_by_source(current, ever)
        self.subjects = self._subjects(_claim_positions(current), _claim_positions(ever))
        self.paths: dict[int, str] = {}
        """By the number of a memory's or a source's id, the page that shows it."""

    @property
    def overview(self) -> str:
        return f"{self.folder}/Overview.md"

    @property
    def up(self) -> str:
        return link(self.overview, shown=self.folder.partition("/")[2])

    def stem(self, place: PagePlace) -> str:
        return f"{self.folder}/{place.domain}/{place.category}/{place.name}"

    def path_of(self, cited: str | None) -> str | None:
        return self.paths.get(id_number(cited)) if cited else None

    def files(self) -> Iterator[tuple[PagePlace, str]]:
        """Each source that has a page of its own."""
        for source_id, name in self.outline.source_names.items():
            if entry := self.sources.get(source_id):
                category = Category.SESSIONS if entry.record.kind is SourceKind.SESSION else Category.SOURCES
                yield PagePlace(entry.record.domain, category, name), source_id

    def notes(self) -> dict[PagePlace, list[PlacedPassage]]:
        """Typed notes, by the day they were written."""
        by_day: defaultdict[PagePlace, list[PlacedPassage]] = defaultdict(list)
        for source_id, entry in self.sources.items():
            if entry.record.kind is SourceKind.NOTE and source_id in self.passages:
                day = self.outline.day_of(self.outline.first_seen[source_id])
                by_day[PagePlace(entry.record.domain, Category.NOTES, str(day))] += self.passages[source_id]
        return by_day

    def _subjects(self, current: set[int], ever: set[int]) -> dict[PagePlace, SubjectMemories]:
        outline = self.outline
        subjects: defaultdict[PagePlace, SubjectMemories] = defaultdict(lambda: SubjectMemories([], [], []))
        for session, project in outline.projects.items():
            if entry := self.sources.get(session):
                subjects[PagePlace(entry.record.domain, Category.PROJECTS, project)].sessions.append(session)
        claims = outline.claims.items()
        category_by_subject = {
            claim.subject: Category.PEOPLE
            for _, claim in claims
            if claim.type == "person" and claim.position in current
        } | {place.name: Category.PROJECTS for place in subjects}
        for claim_id, claim in claims:
            if claim.position in current or (claim.superseded_by and claim.position in ever):
                category = _CATEGORY_BY_TYPE.get(claim.type) or category_by_subject.get(
                    claim.subject, Category.TOPICS
                )
                subject = subjects[
                    PagePlace(self.sources[claim.source].record.domain, category, claim.subject)
                ]
                (subject.claims if claim.position in current else subject.earlier).append(claim_id)
        return subjects


def _claim_positions(allowed: Allowed) -> set[int]:
    corpus = allowed.corpus
    return set(corpus.memories.position[allowed.version[allowed.mask & corpus.rows.is_claim]].tolist())


def _passages_by_source(current: Allowed, ever: Allowed) -> dict[str, list[PlacedPassage]]:
    """A correction stands where the passage stood that it corrects."""
    memories, is_passage = current.corpus.memories, ~current.corpus.rows.is_claim

    def columns(allowed: Allowed, *names: str) -> Iterator[Any]:
        versions = allowed.version[allowed.mask & is_passage]
        return zip(*(getattr(memories, name)[versions].tolist() for name in names), strict=True)

    standing = dict(columns(current, "memory", "position"))
    known = list(columns(ever, "memory", "position", "source", "successor", "valid_from"))
    successors = {
        memory: successor for memory, _, _, successor, since in known if successor and since == NEVER
    }
    by_source, placed = defaultdict(list), set()
    for memory, position, source, *_ in known:  # Oldest first, so a correction comes after its passage.
        while memory in successors:
            memory = successors[memory]
        if memory in standing and memory not in placed:
            placed.add(memory)
            by_source[source].append(PlacedPassage(position, standing[memory], memory))
    return {id_from_number(IdKind.SOURCE, source): passages for source, passages in by_source.items()}
