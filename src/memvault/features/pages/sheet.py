"""A page that is planned, and written only when a folder asks for it."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from memvault.domain.classification import Domain
from memvault.features.pages.markup import link, part_path

ITEMS_A_PAGE = 250

T = TypeVar("T")
Paragraphs = Iterable[str]


@dataclass(frozen=True, slots=True)
class Sheet:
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

    def followed_by(self, more: Callable[[], Paragraphs], inputs: object) -> "Sheet":
        return replace(self, body=lambda: (*self.body(), *more()), inputs=(self.inputs, inputs))


def written_sheet(path: str, title: str, kind: str, body: Paragraphs, workspace: str | None = None) -> Sheet:
    """For a page that is as quick to write as to plan."""
    paragraphs = tuple(body)
    return Sheet(path, title, kind, lambda: paragraphs, paragraphs, workspace)


@dataclass(frozen=True, slots=True)
class Part:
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


def in_parts(stem: str, items: Sequence[T]) -> Iterator[tuple[Part, Sequence[T]]]:
    for first in range(0, len(items) or 1, ITEMS_A_PAGE):
        end = first + ITEMS_A_PAGE
        yield Part(stem, first // ITEMS_A_PAGE + 1, end >= len(items)), items[first:end]


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def dotted(*parts: object) -> str:
    return " · ".join(str(part) for part in parts if part)
