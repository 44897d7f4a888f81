"""How much of the ledger would outlive the loss of this home, and what the schedule last did."""

from datetime import datetime

from pydantic import AwareDatetime

from memvault.domain.value import Value
from memvault.store.markers import Markers

_MARKER = "backed up through"
_MADE_MARKER = "backed up at"
_SCHEDULE_MARKER = "backup schedule"


class ScheduleState(Value):
    every_hours: float
    proved_at: AwareDatetime | None = None
    failure: str | None = None
    """Of the last round. It may name a path, but no content."""


def covered_position(markers: Markers) -> int:
    return int(markers.get(_MARKER) or 0)


def note_covered(markers: Markers, position: int) -> None:
    markers.set(_MARKER, str(position).encode())


def last_backup_at(markers: Markers) -> datetime | None:
    marker = markers.get(_MADE_MARKER)
    return datetime.fromisoformat(marker.decode()) if marker else None


def note_backup(markers: Markers, position: int, made_at: datetime) -> None:
    note_covered(markers, position)
    markers.set(_MADE_MARKER, made_at.isoformat().encode())


def schedule_state(markers: Markers) -> ScheduleState | None:
    marker = markers.get(_SCHEDULE_MARKER)
    return ScheduleState.model_validate_json(marker) if marker else None


def forget_schedule(markers: Markers) -> None:
    markers.clear(_SCHEDULE_MARKER)


def note_schedule(markers: Markers, state: ScheduleState) -> None:
    markers.set(_SCHEDULE_MARKER, state.model_dump_json().encode())
