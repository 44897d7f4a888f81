"""How guarded a source is, and how far it is believed. It loads no Pydantic, for the commands."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple


class Ranked(StrEnum):
    """An enumeration whose members are declared from least to most."""

    @property
    def rank(self) -> int:
        return list(type(self)).index(self)


class Sensitivity(Ranked):
    """How much harm it would do in the wrong hands."""

    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    RESTRICTED = "restricted"


class Reliability(Ranked):
    """How far a kind of source is believed."""

    INFERENCE = "inference"
    TRANSCRIPT = "transcript"
    OUTSIDE_DOCUMENT = "outside_document"
    EMAIL = "email"
    MEETING_NOTE = "meeting_note"
    DIRECT_NOTE = "direct_note"
    CONFIRMED_DECISION = "confirmed_decision"
    OWNER_CORRECTION = "owner_correction"


class Domain(Ranked):
    """Whose affair it is, from the most widely to the most narrowly known."""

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


def tightened(classes: Mapping[str, Any], restrictions: Iterable[GuardFloor]) -> dict[str, Any]:
    strictest = dict(classes)
    for name, level, _ in restrictions:
        strictest[name] = max(strictest.get(name, level), level, key=lambda each: each.rank)
    return strictest
