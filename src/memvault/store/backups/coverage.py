"""How much of the ledger would outlive the loss of this home."""

from memvault.store.markers import Markers

_MARKER = "backed up through"


def covered_position(markers: Markers) -> int:
    return int(markers.get(_MARKER) or 0)


def note_covered(markers: Markers, position: int) -> None:
    markers.set(_MARKER, str(position).encode())
