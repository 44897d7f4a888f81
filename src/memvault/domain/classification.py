"""How guarded a source is, and how far it is believed.

How a file gets its sensitivity, domain and reliability.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from pydantic import field_validator

from memvault.domain.value import Value


class Ranked(StrEnum):
    """Members are declared from least to most."""

    @property
    def rank(self) -> int:
        return list(type(self)).index(self)


class Sensitivity(Ranked):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    RESTRICTED = "restricted"


class Reliability(Ranked):
    INFERENCE = "inference"
    TRANSCRIPT = "transcript"
    OUTSIDE_DOCUMENT = "outside_document"
    EMAIL = "email"
    MEETING_NOTE = "meeting_note"
    DIRECT_NOTE = "direct_note"
    CONFIRMED_DECISION = "confirmed_decision"
    OWNER_CORRECTION = "owner_correction"


class Domain(Ranked):
    """From the most widely to the most narrowly known."""

    SHARED = "shared"
    PROFESSIONAL = "professional"
    PERSONAL = "personal"
    PRIVATE = "private"


KINDS: dict[str, type[Ranked]] = {"sensitivity": Sensitivity, "domain": Domain, "reliability": Reliability}
GUARDS = ("sensitivity", "domain")
"""The classes that decide who may read."""


class GuardFloor(NamedTuple):
    """The least that one of a file's guards may be."""

    name: str
    level: Ranked
    reason: str | None = None
    """For the owner, where the level is not simply what was written."""


class Classes(Value):
    """Each may be left open."""

    sensitivity: Sensitivity | None = None
    domain: Domain | None = None
    reliability: Reliability | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name in KINDS if (value := getattr(self, name))}


class FolderRule(Classes):
    path: str

    @field_validator("path")
    @classmethod
    def _can_cover_a_label(cls, path: str) -> str:
        """A rule that matches nothing would leave its files unguarded without a word."""
        if path.strip().partition("/")[0] in ("", "~", ".", ".."):
            raise ValueError(
                "write it as a label, from the imported folder's name down, such as notes/health"
            )
        return path.strip()


def covers(pattern: str, label: str) -> bool:
    """A folder, or a shell pattern, of labels. Case is ignored, so that no spelling escapes a rule."""
    pattern, label = folded_label(pattern), folded_label(label)
    is_inside = label == pattern or label.startswith(f"{pattern}/")
    return is_inside or fnmatchcase(label, pattern) or fnmatchcase(label, f"{pattern}/*")


def folded_label(path: str) -> str:
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", path).casefold())
    return re.sub(r"[/\\]+", "/", folded).rstrip("/")


def tightened(classes: Mapping[str, Any], restrictions: Iterable[GuardFloor]) -> dict[str, Any]:
    strictest = dict(classes)
    for name, level, _ in restrictions:
        strictest[name] = max(strictest.get(name, level), level, key=lambda each: each.rank)
    return strictest
