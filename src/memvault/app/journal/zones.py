"""Where days begin. A summary is written when no caller is there to say."""

import os
from contextlib import suppress
from datetime import UTC, datetime, tzinfo

from memvault.domain.journal import zone_named
from memvault.store.markers import Markers

_ZONE_MARKER = "journal zone"


def machine_zone() -> str:
    """By name where it has one, since today's offset is wrong for the other half of the year."""
    name = (os.environ.get("TZ") or os.path.realpath("/etc/localtime")).rpartition("zoneinfo/")[2].lstrip(":")
    with suppress(ValueError):
        zone_named(name)
        return name
    return f"{datetime.now().astimezone():%z}"


def stated_zone(markers: Markers) -> str | None:
    marker = markers.get(_ZONE_MARKER)
    return marker.decode() if marker else None


def summary_zone(markers: Markers) -> tzinfo:
    """The zone in which the owner last read the journal, else this machine's."""
    with suppress(ValueError):  # The vault may have moved to a machine that lacks it.
        return zone_named(stated_zone(markers) or machine_zone())
    return UTC


def set_summary_zone(markers: Markers, name: str) -> None:
    if markers.get(_ZONE_MARKER) != name.encode():
        markers.set(_ZONE_MARKER, name.encode())
