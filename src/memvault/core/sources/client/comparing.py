"""Comparing an inventory with the known sources: which source each file is, and what to do about it.

All of it is pure: the caller says what is gone from the disk.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePosixPath
from posixpath import basename, dirname
from urllib.parse import unquote

from memvault.core.sources.api import (
    ALIASES_MAX,
    Provenance,
    SourceInfo,
)
from memvault.core.sources.class_rules import ruled_restrictions
from memvault.core.sources.client.plan import (
    ImportAction,
    PlannedFile,
    is_within,
)
from memvault.core.sources.client.scan import FoundFile, Obstacle
from memvault.domain.policy import Classes, FolderRule
from memvault.domain.source import SourceState
from memvault.text.secrets.finding import mask_secrets

MASS_FILES_MIN = 5
MASS_FILES_ALWAYS = 100

Parts = tuple[str, ...]


@dataclass(frozen=True)
class Matching:
    """Which known source each found file is."""

    by_location: dict[str, SourceInfo]
    """The source behind each found location that has one."""
    unmatched: list[SourceInfo]
    """This client's other sources."""
    renamed_roots: frozenset[str]
    """Folders that are gone, and whose files turned up in this inventory."""


def match_sources(
    found: Sequence[FoundFile], known: Iterable[SourceInfo], client: str, is_gone: Callable[[str], bool]
) -> Matching:
    known = list(known)
    own = {source.location: source for source in known if source.client == client}
    matched = {file.location: own.pop(file.location) for file in found if file.location in own}

    def strangers() -> list[FoundFile]:
        return [file for file in found if file.sha256 and file.location not in matched]

    matched |= _inherited(strangers(), known, client)
    moves = _moved(strangers(), own.values(), is_gone)
    renames = _renamed_roots(moves, found, own.values(), is_gone)
    for file, source in moves:
        # One shared LICENSE does not make a new folder the old one, which may only be unmounted.
        if source.root is None or source.root in renames.values() or not is_gone(source.root):
            matched[file.location] = own.pop(source.location)
    for file in strangers():  # Edited as well, but at the same place in a renamed folder.
        if file.root in renames:
            former = renames[file.root] + file.location.removeprefix(file.root)
            if former in own:
                matched[file.location] = own.pop(former)
    for file, source in _in_renamed_subfolders(strangers(), list(own.values()), known, renames, is_gone):
        matched[file.location] = own.pop(source.location)
    return Matching(matched, list(own.values()), frozenset(renames.values()))


def _inherited(files: Sequence[FoundFile], known: Iterable[SourceInfo], client: str) -> dict[str, SourceInfo]:
    """The same paths with mostly the same bytes, under another client: this one, restored or enrolled again.

    A client that was replaced never takes its sources back, so two live machines end up with their own.
    """
    elsewhere = {
        s.location: s for s in known if s.client not in (None, client) and client not in s.former_clients
    }
    twins = [(file, elsewhere[file.location]) for file in files if file.location in elsewhere]
    identical = sum(file.sha256 == source.snapshot for file, source in twins)
    return {file.location: source for file, source in twins} if 2 * identical >= len(twins) else {}


def _renamed_roots(
    moves: Sequence[tuple[FoundFile, SourceInfo]],
    found: Sequence[FoundFile],
    sources: Iterable[SourceInfo],
    is_gone: Callable[[str], bool],
) -> dict[str, str]:
    """For each folder that holds most of one that is gone, or some of it and all its names, that one."""
    names: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    places = [(file.root, file.location) for file in found]
    places += ((each.root, each.location) for each in sources if each.state is not SourceState.MISSING)
    for root, location in places:
        names[root][basename(location)] += 1
    moved = Counter((file.root, source.root) for file, source in moves)
    return {
        new: old
        for (new, old), count in moved.items()
        if new and old and (2 * count >= names[old].total() or names[old] <= names[new]) and is_gone(old)
    }


def _in_renamed_subfolders(
    files: Sequence[FoundFile],
    sources: Sequence[SourceInfo],
    known: Sequence[SourceInfo],
    renamed_roots: Mapping[str, str],
    is_gone: Callable[[str], bool],
) -> Iterator[tuple[FoundFile, SourceInfo]]:
    """Edited as well, but of the same name in a new subfolder that has half the names of one that is gone."""
    left: defaultdict[str, dict[str, SourceInfo]] = defaultdict(dict)
    for source in sources:
        if source.root and source.state is not SourceState.MISSING:
            left[dirname(source.location)][basename(source.location)] = source
    settled = {dirname(source.location) for source in known}
    by_name: defaultdict[tuple[str | None, str], list[FoundFile]] = defaultdict(list)
    for file in files:
        if file.root and dirname(file.location) not in settled:
            by_name[renamed_roots.get(file.root, file.root), basename(file.location)].append(file)
    for folder, named in left.items():
        pairs = [(file, source) for name, source in named.items() for file in by_name[source.root, name]]
        for new, count in Counter(dirname(file.location) for file, _ in pairs).most_common(1):
            if 2 * count >= len(named) and is_gone(folder):
                for file, source in (pair for pair in pairs if dirname(pair[0].location) == new):
                    by_name[source.root, basename(file.location)].remove(file)
                    yield file, source


def _moved(
    files: Sequence[FoundFile], sources: Iterable[SourceInfo], is_gone: Callable[[str], bool]
) -> list[tuple[FoundFile, SourceInfo]]:
    wanted = {file.sha256 for file in files}
    vanished: defaultdict[str | None, list[SourceInfo]] = defaultdict(list)
    for source in sources:
        if source.snapshot in wanted and is_gone(source.location):
            vanished[source.snapshot].append(source)
    pairs = []
    for file in files:
        if candidates := vanished[file.sha256]:
            name = PurePosixPath(file.location).name
            source = next((s for s in candidates if s.location.endswith(f"/{name}")), candidates[0])
            candidates.remove(source)
            pairs.append((file, source))
    return pairs


@dataclass(frozen=True)
class Intent:
    """What the import asks for, and the rules that it comes under."""

    client: str | None
    provenance: Provenance
    reread: bool
    guards_by_bytes: Mapping[str, Classes]
    rules: Sequence[FolderRule]
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By location."""


def plan_files(
    found: Sequence[FoundFile], scanned: Iterable[str], matching: Matching, intent: Intent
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
            absent = _plan_absent(source, ImportAction.MISSING, "no longer there", intent)
            planned.append(absent.model_copy(update={"vanished_from": place}))
    return sorted(planned, key=lambda file: file.label)


def plan_file(file: FoundFile, source: SourceInfo | None, intent: Intent) -> PlannedFile:
    if file.obstacle:
        if source and source.state is not SourceState.MISSING and not _was_imported_by_name(source, file):
            return _plan_blocked(file, source, intent)
        action = ImportAction.UNAVAILABLE if file.obstacle is Obstacle.OUT_OF_REACH else ImportAction.SKIPPED
        return PlannedFile(action=action, label=file.label, reason=file.reason, location=file.location)
    label, root = (
        (source.label, source.root) if source and _keeps_label(file, source) else (file.label, file.root)
    )
    action, reason = _compare(file, label, source, intent) if source else (ImportAction.NEW, None)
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
        writes=action is not ImportAction.UNCHANGED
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
    new = (file.location for file in planned if file.action is ImportAction.NEW)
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


def _compare(
    file: FoundFile, label: str, source: SourceInfo, intent: Intent
) -> tuple[ImportAction, str | None]:
    if file.sha256 != source.snapshot:
        return ImportAction.CHANGED, None
    if source.client and file.location != source.location:
        return ImportAction.MOVED, f"from {source.label}"
    if source.state is not SourceState.PRESENT:
        return ImportAction.RETURNED, f"was {source.state}"
    if source.edited_at:
        return ImportAction.RETURNED, "an agent edited it, and it is as it was"
    for setting in ("sensitivity", "domain", "reliability", "kind", "extract"):
        if getattr(intent.provenance, setting) not in (None, getattr(source, setting)):
            return ImportAction.CHANGED, f"{setting} was {getattr(source, setting) or 'off'}"
    aliases = intent.aliases.get(file.location, ())
    for name, level, _ in ruled_restrictions(intent.rules, label, file.location, aliases):
        if name not in source.chosen and level.rank > getattr(source, name).rank:
            return ImportAction.CHANGED, f"a rule covers it now; {name} was {getattr(source, name)}"
    return (ImportAction.CHANGED, "read again") if intent.reread else (ImportAction.UNCHANGED, None)


def _is_reclassified(source: SourceInfo, intent: Intent) -> bool:
    return any(getattr(source, name) != value for name, value in intent.provenance.given.items())


def _keeps_label(file: FoundFile, source: SourceInfo) -> bool:
    """Importing part of a known folder does not shorten its labels."""
    if source.root is None or not is_within(file.location, source.root):
        return False
    return file.location == source.location and is_within(file.root or file.location, source.root)


def _was_imported_by_name(source: SourceInfo, blocked: FoundFile) -> bool:
    """The owner asked for it on its own, so a wider import's ignore rules do not take it out."""
    return blocked.obstacle is Obstacle.EXCLUDED and is_within(
        source.root or source.location, blocked.location
    )


def _blocked_folder_above(location: str, blocked: dict[str, FoundFile]) -> FoundFile | None:
    return next((blocked[folder] for folder in _folders_above(location) if folder in blocked), None)


def _plan_blocked(blocked: FoundFile, source: SourceInfo, intent: Intent) -> PlannedFile:
    action = ImportAction.MISSING if blocked.obstacle is Obstacle.EXCLUDED else ImportAction.UNAVAILABLE
    reason = blocked.reason if blocked.location == source.location else f"{blocked.label}: {blocked.reason}"
    return _plan_absent(source, action, reason, intent)


def _plan_absent(source: SourceInfo, action: ImportAction, reason: str | None, intent: Intent) -> PlannedFile:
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


def aliases_of(
    found: Sequence[FoundFile],
    matching: Matching,
    links: Iterable[tuple[str, str]],
    is_gone: Callable[[str], bool],
) -> dict[str, tuple[str, ...]]:
    """The other paths that each file goes by, through a link or before a renaming. Rules hold for those too.

    `links` are the locations of a link's target and of the link.
    """
    names: defaultdict[Parts, set[Parts]] = defaultdict(set)
    for target, link in links:
        names[_parts(target)].add(_parts(link))
    for location, name in _known_names(found, matching, is_gone):
        folder, former = _where_they_differ(_parts(location), _parts(name))
        if folder and former:
            names[folder].add(former)
    return {file.location: _aliases(_parts(file.location), names) for file in found} if names else {}


def _known_names(
    found: Sequence[FoundFile], matching: Matching, is_gone: Callable[[str], bool]
) -> Iterator[tuple[str, str]]:
    """Where a known file is, and a name that it has had. One that moved by itself leaves its names behind."""
    placed = [*matching.by_location.items(), *((each.location, each) for each in matching.unmatched)]

    @cache
    def is_renamed(old: str, new: str) -> bool:
        is_left = is_gone(old) and not any(is_within(file.location, old) for file in found)
        return is_left and not any(is_within(source.location, new) for _, source in placed)

    for location, source in placed:
        old, new = _where_they_differ(tuple(source.location.split("/")), tuple(location.split("/")))
        is_folder = "/".join(new) != location
        if location == source.location or (is_folder and is_renamed("/".join(old), "/".join(new))):
            yield from ((location, name) for name in (source.location, source.label, *source.aliases))


def _aliases(path: Parts, names: Mapping[Parts, set[Parts]]) -> tuple[str, ...]:
    paths = {(*name, *path[end:]) for end in range(len(path) + 1) for name in names.get(path[:end], ())}
    return tuple(mask_secrets("/".join(each)) for each in sorted(paths - {path})[:ALIASES_MAX])


def _where_they_differ(one: Parts, other: Parts) -> tuple[Parts, Parts]:
    """Both, without the end that they share."""
    while one and other and one[-1] == other[-1]:
        one, other = one[:-1], other[:-1]
    return one, other


def _parts(name: str) -> Parts:
    path = unquote(name.removeprefix("file://")) if name.startswith("file://") else name
    return tuple(unicodedata.normalize("NFC", path).split("/"))
