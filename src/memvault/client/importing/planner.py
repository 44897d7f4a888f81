"""From an inventory and the known sources to a plan. Pure."""

from collections import Counter
from collections.abc import Iterable, Sequence

from memvault.client.importing.locations import is_within
from memvault.client.importing.matching import Matching
from memvault.client.importing.plan import Action, PlannedFile
from memvault.client.importing.scan import Found, Obstacle
from memvault.domain.source import SourceState
from memvault.protocol.importing import Provenance
from memvault.protocol.sources import SourceInfo

NO_LONGER_THERE = "no longer there"
MASS_FILES_MIN = 5
MASS_FILES_ALWAYS = 100


def plan_files(
    found: Sequence[Found],
    scanned: Iterable[str],
    matching: Matching,
    client: str | None,
    provenance: Provenance,
) -> list[PlannedFile]:
    """`scanned` are the locations whose inventory is complete."""
    planned = [plan_file(file, matching.by_location.get(file.location), client, provenance) for file in found]
    blocked = {file.location: file for file in found if file.obstacle}
    covered = (*scanned, *matching.renamed_roots)
    for source in matching.unmatched:
        if source.state is SourceState.MISSING or not any(
            is_within(source.location, place) for place in covered
        ):
            continue
        if folder := _blocked_folder_above(source.location, blocked):
            if not _was_imported_by_name(source, folder):
                planned.append(_plan_blocked(folder, source))
        else:
            planned.append(_plan_absent(source, Action.MISSING, NO_LONGER_THERE))
    return sorted(planned, key=lambda file: file.label)


def plan_file(
    file: Found, source: SourceInfo | None, client: str | None, provenance: Provenance
) -> PlannedFile:
    if file.obstacle:
        if source and source.state is not SourceState.MISSING and not _was_imported_by_name(source, file):
            return _plan_blocked(file, source)
        action = Action.UNAVAILABLE if file.obstacle is Obstacle.OUT_OF_REACH else Action.SKIPPED
        return PlannedFile(action=action, label=file.label, reason=file.reason, location=file.location)
    action, reason = _compare(file, source, provenance) if source else (Action.NEW, None)
    label, root = (
        (source.label, source.root) if source and _keeps_label(file, source) else (file.label, file.root)
    )
    return PlannedFile(
        action=action,
        label=label,
        reason=reason,
        location=file.location,
        root=root,
        source_id=source.id if source else None,
        format=file.format,
        sha256=file.sha256,
        size_bytes=file.size_bytes,
        has_new_bytes=source is None or source.snapshot != file.sha256,
        writes=action is not Action.UNCHANGED
        or (source is not None and (source.root, source.client) != (root, client)),
    )


def mass_disappearances(planned: Sequence[PlannedFile]) -> list[str]:
    """Roots that lost so much at once that an unmounted drive is likelier than a clean-up."""
    known = Counter(file.root for file in planned if file.source_id)
    lost = Counter(file.root for file in planned if file.reason == NO_LONGER_THERE)
    return [
        root
        for root, count in lost.items()
        if root
        and (
            count >= MASS_FILES_ALWAYS
            or count == known[root] > 1
            or (count >= MASS_FILES_MIN and 2 * count > known[root])
        )
    ]


def _compare(file: Found, source: SourceInfo, provenance: Provenance) -> tuple[Action, str | None]:
    if file.sha256 != source.snapshot:
        return Action.CHANGED, None
    if source.client and file.location != source.location:
        return Action.MOVED, f"from {source.label}"
    if source.state is not SourceState.PRESENT:
        return Action.RETURNED, f"was {source.state}"
    if provenance.sensitivity not in (None, source.sensitivity):
        return Action.CHANGED, f"sensitivity was {source.sensitivity}"
    if provenance.kind not in (None, source.kind):
        return Action.CHANGED, f"kind was {source.kind}"
    return Action.UNCHANGED, None


def _keeps_label(file: Found, source: SourceInfo) -> bool:
    """Importing part of a known folder does not shorten its labels."""
    if source.root is None or not is_within(file.location, source.root):
        return False
    return file.location == source.location and is_within(file.root or file.location, source.root)


def _was_imported_by_name(source: SourceInfo, blocked: Found) -> bool:
    """The owner asked for it on its own, so a wider import's ignore rules do not take it out."""
    return blocked.obstacle is Obstacle.EXCLUDED and is_within(
        source.root or source.location, blocked.location
    )


def _blocked_folder_above(location: str, blocked: dict[str, Found]) -> Found | None:
    while location := location.rpartition("/")[0]:
        if location in blocked:
            return blocked[location]
    return None


def _plan_blocked(blocked: Found, source: SourceInfo) -> PlannedFile:
    action = Action.MISSING if blocked.obstacle is Obstacle.EXCLUDED else Action.UNAVAILABLE
    reason = blocked.reason if blocked.location == source.location else f"{blocked.label}: {blocked.reason}"
    return _plan_absent(source, action, reason)


def _plan_absent(source: SourceInfo, action: Action, reason: str | None) -> PlannedFile:
    return PlannedFile(
        action=action,
        label=source.label,
        reason=reason,
        location=source.location,
        root=source.root,
        source_id=source.id,
        writes=(source.state.value, source.state_reason) != (action.value, reason),
    )
