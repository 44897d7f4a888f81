"""What a health check is. Capabilities declare them, and each report shows those that are meant for it."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from enum import Flag, auto
from typing import NamedTuple

from memvault.core.vault.vault import OpenVault


class Shown(Flag):
    """Where a check is shown."""

    AS_WARNING = auto()
    """In `status`, the web page, the metrics and a session's start. So it is cheap, and holds no content."""
    AS_REMINDER = auto()
    """In `status` and the web page alone."""
    BY_DOCTOR = auto()
    BY_READINESS = auto()
    """It says how the vault is set up, and not how it fares today."""


class Examination(NamedTuple):
    """One run of the checks that a report shows."""

    vault: OpenVault
    shown: Shown
    starting_session: str | None = None
    """It has just been captured, and must not hide the silence before it."""

    @property
    def is_thorough(self) -> bool:
        """The owner asked and waits, so a check may take its time, and may name content."""
        return self.shown in Shown.BY_DOCTOR | Shown.BY_READINESS


class HealthCheck(NamedTuple):
    """One thing that can be wrong with a vault."""

    name: str
    shown: Shown
    problems: Callable[[Examination], Iterable[str]]
    """Each says what to do."""
    when_well: Callable[[OpenVault], str] = lambda vault: ""
    """What `doctor` and `readiness` say of it otherwise."""
    topic: str = ""
    """A warning's label in the metrics."""
    is_urgent: bool = False
    """What the vault holds is at stake, so it is said first."""


def is_longer(span: timedelta, days: float) -> bool:
    """A setting of 0 days turns its warning off."""
    return bool(days) and span > timedelta(days=days)


def in_words(span: timedelta) -> str:
    if span >= timedelta(days=2):
        return f"{span.days} days"
    hours = span // timedelta(hours=1)
    return f"{hours} hours" if hours >= 2 else f"{span // timedelta(minutes=1)} minutes"
