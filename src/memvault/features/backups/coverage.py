"""When the vault was last backed up, and what the schedule and the daily backup last did."""

from datetime import datetime

from pydantic import AwareDatetime

from memvault.domain.value import Value
from memvault.store.markers import Markers, note_covered

KEY_EXPORTED_MARKER = "recovery key exported"
_MADE_MARKER = "backed up at"
_SCHEDULE_MARKER = "backup schedule"
_DAILY_MARKER = "daily backup"


class ScheduleState(Value):
    """The last round of `backup schedule`."""

    every_hours: float
    proved_at: AwareDatetime | None = None
    failure: str | None = None
    """Of the last round. It may name a path, but no content."""


class DailyState(Value):
    """The last try at a daily backup."""

    tried_at: AwareDatetime
    position: int = 0
    """How much of the ledger the last one holds. It is in the home, so that is not covered."""
    failure: str | None = None


def last_backup_at(markers: Markers) -> datetime | None:
    marker = markers.get(_MADE_MARKER)
    return datetime.fromisoformat(marker.decode()) if marker else None


def note_backup(markers: Markers, position: int, made_at: datetime) -> None:
    note_covered(markers, position)
    markers.set(_MADE_MARKER, made_at.isoformat().encode())


def schedule_state(markers: Markers) -> ScheduleState | None:
    marker = markers.get(_SCHEDULE_MARKER)
    return ScheduleState.model_validate_json(marker) if marker else None


def daily_state(markers: Markers) -> DailyState | None:
    marker = markers.get(_DAILY_MARKER)
    return DailyState.model_validate_json(marker) if marker else None


def note_daily(markers: Markers, state: DailyState) -> None:
    markers.set(_DAILY_MARKER, state.model_dump_json().encode())


def forget_schedule(markers: Markers) -> None:
    markers.clear(_SCHEDULE_MARKER)
    markers.clear(_DAILY_MARKER)


def note_schedule(markers: Markers, state: ScheduleState) -> None:
    markers.set(_SCHEDULE_MARKER, state.model_dump_json().encode())
