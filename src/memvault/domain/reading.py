"""What a reader makes of a file: its text, and where each passage lies in it."""

from bisect import bisect_right
from enum import StrEnum
from pathlib import PurePath
from typing import Any

from pydantic import AwareDatetime, Field, PositiveInt

from memvault.domain.captions import locator_caption
from memvault.domain.fields import MIB
from memvault.domain.value import Value
from memvault.text.secrets.finding import MASK

PASSAGE_CHARS_MAX = 1_200


class Format(StrEnum):
    """A kind of file that can be read."""

    MARKDOWN = "markdown"
    TEXT = "text"
    PDF = "pdf"
    DOCX = "docx"
    CONVERSATION = "conversation"


FORMAT_BY_SUFFIX = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mdx"), Format.MARKDOWN),
    **dict.fromkeys((".txt", ".text", ".rst"), Format.TEXT),
    **dict.fromkeys((".jsonl", ".ndjson"), Format.CONVERSATION),
    ".pdf": Format.PDF,
    ".docx": Format.DOCX,
}


def format_of(path: PurePath) -> Format | None:
    return FORMAT_BY_SUFFIX.get(path.suffix.lower())


def _absent(value: Any) -> bool:
    return value is None


class Locator(Value):
    """A place in a source, as a person would look for it."""

    lines: tuple[int, int] | None = Field(None, exclude_if=_absent)
    """First and last line of the file, from 1."""
    page: int | None = Field(None, exclude_if=_absent)
    """PDF page, from 1."""
    section: str | None = Field(None, exclude_if=_absent)
    """The nearest heading."""
    message: str | None = Field(None, exclude_if=_absent)
    """The id of a conversation's message."""

    def __str__(self) -> str:
        return locator_caption(self.lines, self.page, self.section, self.message)


class Passage(Value):
    """A slice of `Reading.text`: at most `PASSAGE_CHARS_MAX` long, with no white space at either end."""

    start: int
    end: int
    locator: Locator
    headings: tuple[str, ...] = ()
    """The heading path, outermost first."""
    speaker: str | None = None
    session: str | None = None
    time: AwareDatetime | None = None
    """When a message was sent, in the zone it was written in."""


class SecretSpan(Value):
    """Where a secret lies in the text."""

    kind: str
    start: int
    end: int


class Reading(Value):
    """What a reader made of a file. Only `text` may hold a secret: every other string is masked."""

    reader: str
    """Name and version, such as `markdown/1`."""
    text: str
    """Decoded, with LF line ends, not normalised."""
    passages: tuple[Passage, ...]
    """In text order, without overlap. Empty when the file has no text."""
    secrets: tuple[SecretSpan, ...] = ()
    """In text order, without overlap."""
    title: str | None = None
    time: AwareDatetime | None = None
    """The date that the document gives itself."""
    properties: dict[str, str] = Field(default_factory=dict)
    """Scalar front matter, with keys in lower case."""
    tags: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    """Targets of wikilinks."""
    warnings: tuple[str, ...] = ()
    """What was left out or guessed, without the file's name."""

    def shown(self, start: int, end: int) -> str:
        """That part of the text, with its secrets masked."""
        parts = []
        for index in range(bisect_right(self.secrets, start, key=lambda each: each.end), len(self.secrets)):
            if (secret := self.secrets[index]).start >= end:
                break
            parts += [self.text[start : secret.start], MASK]
            start = secret.end
        return "".join(parts) + self.text[start:end]


class ReadLimits(Value):
    """Bounds on reading one file, which the settings can change."""

    text_mib: PositiveInt = 32
    """Largest Markdown, text or conversation file, and the most text taken from any one file."""
    document_mib: PositiveInt = 128
    """Largest PDF or DOCX file."""
    unzipped_mib: PositiveInt = 512
    """Most that a DOCX file may unpack to."""
    parse_seconds: float = Field(120, gt=0, le=86_400)
    """Time allowed for reading one file."""
    parse_memory_mib: PositiveInt = 2048
    """Memory allowed for reading one file."""

    def oversize(self, file_format: Format, size_bytes: int) -> str | None:
        """Why a file of this size is refused, if it is."""
        setting = self._size_setting(file_format)
        if size_bytes <= self.bytes_max(file_format):
            return None
        return f"larger than the limit of {getattr(self, setting)} MiB (setting `limits.{setting}`)"

    def bytes_max(self, file_format: Format) -> int:
        return int(getattr(self, self._size_setting(file_format))) * MIB

    @staticmethod
    def _size_setting(file_format: Format) -> str:
        return "document_mib" if file_format in (Format.PDF, Format.DOCX) else "text_mib"
