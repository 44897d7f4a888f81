"""Small values that change in place, such as the ledger's signed head. Each is content-free, or sealed."""

from memvault.store.database import Database

RULES_MARKER = "secret rules"
"""The version of the rules by which all that is stored has been masked."""
ACCESS_MARKER = "last change of access"
"""It changes when a source or a workspace gets other readers."""
MASKED_COPY = "'masked ' || entries.position || ' ' || entries.subject"
"""In SQL, the name of the marker that holds an entry's masked copy."""
READ_BODY = f"CAST(coalesce((SELECT value FROM markers WHERE name = {MASKED_COPY}), body) AS BLOB)"
"""In SQL, an entry's body as it is read: its masked copy, if it has one."""
REVOKED_MARKER = "last revocation"
"""It changes when something is revoked, of which no folder of pages may keep a copy."""
_COVERED_MARKER = "backed up through"
_ZONE_MARKER = "journal zone"


class Markers:
    """The table of markers, by name."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> bytes | None:
        value: bytes | None = self._database.value("SELECT value FROM markers WHERE name = ?", (name,))
        return value

    def set(self, name: str, value: bytes) -> None:
        self._database.execute("INSERT OR REPLACE INTO markers VALUES (?, ?)", (name, value))

    def clear(self, name: str) -> None:
        self._database.execute("DELETE FROM markers WHERE name = ?", (name,))


def covered_position(markers: Markers) -> int:
    return int(markers.get(_COVERED_MARKER) or 0)


def note_covered(markers: Markers, position: int) -> None:
    markers.set(_COVERED_MARKER, str(position).encode())


def stated_zone(markers: Markers) -> str | None:
    marker = markers.get(_ZONE_MARKER)
    return marker.decode() if marker else None


def set_summary_zone(markers: Markers, name: str) -> None:
    if markers.get(_ZONE_MARKER) != name.encode():
        markers.set(_ZONE_MARKER, name.encode())
