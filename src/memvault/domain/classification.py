"""How guarded a source is, and how far it is believed."""

from enum import StrEnum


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
