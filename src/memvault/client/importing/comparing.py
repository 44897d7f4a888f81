"""From an inventory and the known sources to a plan. Pure."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from memvault.client.importing.locations import is_within
from memvault.client.importing.matching import Matching
from memvault.client.importing.plan import Action, PlannedFile
from memvault.client.importing.scan import Found, Obstacle
from memvault.domain.classifying import Classes, FolderRule, ruled_restrictions
from memvault.domain.source import SourceState
from memvault.protocol.importing import Provenance
from memvault.protocol.sources import SourceInfo

MASS_FILES_MIN = 5
MASS_FILES_ALWAYS = 100


@dataclass(frozen=True)
class Intent:
    client: str | None
    provenance: Provenance
    reread: bool
    guards_by_bytes: Mapping[str, Classes]
    rules: Sequence[FolderRule]
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By location."""


def plan_files(
    found: Sequence[Found], scanned: Iterable[str], matching: Matching, intent: Intent
) -> list[PlannedFile]:
    """`scanned` are the locations whose inventory is complete."""
    planned = [plan_file(file, matching.by_location.get(file.location), intent) for file in found]
    blocked = {file.location: file for file in found if file.obstacle}
    covered = sorted((*scanned, *matching.renamed_roots), key=len)
    for source in matching.unmatched:
        place = next((place for place in covered if is_within(source.location, place)), None)
        if place is None or (source.state is SourceState.MISSING and not _is_reclassified(source, intent)):
            continue
        if folder := _blocked_folder_above(source.location, blocked):
            if not _was_imported_by_name(source, folder):
                planned.append(_plan_blocked(folder, source, intent))
        else:
            absent = _plan_absent(source, Action.MISSING, "no longer there", intent)
            planned.append(absent.model_copy(update={"vanished_from": place}))
    return sorted(planned, key=lambda file: file.label)


def plan_file(file: Found, source: SourceInfo | None, intent: Intent) -> PlannedFile:
    if file.obstacle:
        if source and source.state is not SourceState.MISSING and not _was_imported_by_name(source, file):
            return _plan_blocked(file, source, intent)
        action = Action.UNAVAILABLE if file.obstacle is Obstacle.OUT_OF_REACH else Action.SKIPPED
        return PlannedFile(action=action, label=file.label, reason=file.reason, location=file.location)
    label, root = (
        (source.label, source.root) if source and _keeps_label(file, source) else (file.label, file.root)
    )
    action, reason = _compare(file, label, source, intent) if source else (Action.NEW, None)
    return PlannedFile(
        action=action,
        label=label,
        reason=reason,
        location=file.location,
        root=root,
        aliases=intent.aliases.get(file.location, ()),
        source_id=source.id if source else None,
        source_version=source.version if source else None,
        least=intent.guards_by_bytes.get(file.sha256 or "") or Classes(),
        format=file.format,
        sha256=file.sha256,
        size_bytes=file.size_bytes,
        has_new_bytes=intent.reread
        or source is None
        or (source.snapshot, source.format) != (file.sha256, file.format),
        writes=action is not Action.UNCHANGED
        or (source is not None and (source.root, source.client) != (root, intent.client)),
    )


def mass_disappearances(
    planned: Sequence[PlannedFile], sources: Iterable[SourceInfo], gone_folders: Collection[str]
) -> list[str]:
    """Folders, at any depth, that lost so much at once that they may only be unmounted."""
    former = {source.id: source.location for source in sources}
    places = [former[file.source_id] for file in planned if file.source_id]
    known = Counter(folder for place in places for folder in _folders_above(place))
    lost = Counter(
        folder
        for file in planned
        if file.writes and file.vanished_from
        for folder in (file.location, *_folders_above(file.location))
        if is_within(folder, file.vanished_from)
    )
    new = (file.location for file in planned if file.action is Action.NEW)
    in_use = {folder for location in new for folder in _folders_above(location)}
    mass = [
        folder
        for folder in lost
        if folder in gone_folders or _is_mass(lost[folder], known[folder], has_new=folder in in_use)
    ]
    return [folder for folder in mass if not any(above in mass for above in _folders_above(folder))]


def _is_mass(lost: int, known: int, *, has_new: bool) -> bool:
    """A folder's only file that gave way to a new one was replaced."""
    is_emptied = lost == known and (known > 1 or not has_new)
    return is_emptied or lost >= MASS_FILES_ALWAYS or (lost >= MASS_FILES_MIN and 2 * lost > known)


def _folders_above(location: str) -> Iterator[str]:
    while location := location.rpartition("/")[0]:
        yield location


def _compare(file: Found, label: str, source: SourceInfo, intent: Intent) -> tuple[Action, str | None]:
    if file.sha256 != source.snapshot:
        return Action.CHANGED, None
    if source.client and file.location != source.location:
        return Action.MOVED, f"from {source.label}"
    if source.state is not SourceState.PRESENT:
        return Action.RETURNED, f"was {source.state}"
    if source.edited_at:
        return Action.RETURNED, "an agent edited it, and it is as it was"
    for setting in ("sensitivity", "domain", "reliability", "kind", "extract"):
        if getattr(intent.provenance, setting) not in (None, getattr(source, setting)):
            return Action.CHANGED, f"{setting} was {getattr(source, setting) or 'off'}"
    aliases = intent.aliases.get(file.location, ())
    for name, level, _ in ruled_restrictions(intent.rules, label, file.location, aliases):
        if name not in source.chosen and level.rank > getattr(source, name).rank:
            return Action.CHANGED, f"a rule covers it now; {name} was {getattr(source, name)}"
    return (Action.CHANGED, "read again") if intent.reread else (Action.UNCHANGED, None)


def _is_reclassified(source: SourceInfo, intent: Intent) -> bool:
    return any(getattr(source, name) != value for name, value in intent.provenance.given.items())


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
    return next((blocked[folder] for folder in _folders_above(location) if folder in blocked), None)


def _plan_blocked(blocked: Found, source: SourceInfo, intent: Intent) -> PlannedFile:
    action = Action.MISSING if blocked.obstacle is Obstacle.EXCLUDED else Action.UNAVAILABLE
    reason = blocked.reason if blocked.location == source.location else f"{blocked.label}: {blocked.reason}"
    return _plan_absent(source, action, reason, intent)


def _plan_absent(source: SourceInfo, action: Action, reason: str | None, intent: Intent) -> PlannedFile:
    return PlannedFile(
        action=action,
        label=source.label,
        reason=reason,
        location=source.location,
        root=source.root,
        source_id=source.id,
        source_version=source.version,
        writes=(source.state.value, source.state_reason) != (action.value, reason)
        or _is_reclassified(source, intent),
    )
