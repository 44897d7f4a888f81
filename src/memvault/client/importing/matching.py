"""Which known source each found file is. Pure: the caller says what is gone from the disk."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from posixpath import basename, dirname

from memvault.client.importing.scan import Found
from memvault.domain.source import SourceState
from memvault.protocol.sources import SourceInfo


@dataclass(frozen=True)
class Matching:
    by_location: dict[str, SourceInfo]
    """The source behind each found location that has one."""
    unmatched: list[SourceInfo]
    """This client's other sources."""
    renamed_roots: frozenset[str]
    """Folders that are gone, and whose files turned up in this inventory."""


def match_sources(
    found: Sequence[Found], known: Iterable[SourceInfo], client: str, is_gone: Callable[[str], bool]
) -> Matching:
    known = list(known)
    own = {source.location: source for source in known if source.client == client}
    matched = {file.location: own.pop(file.location) for file in found if file.location in own}

    def strangers() -> list[Found]:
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


def _inherited(files: Sequence[Found], known: Iterable[SourceInfo], client: str) -> dict[str, SourceInfo]:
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
    moves: Sequence[tuple[Found, SourceInfo]],
    found: Sequence[Found],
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
    files: Sequence[Found],
    sources: Sequence[SourceInfo],
    known: Sequence[SourceInfo],
    renamed_roots: Mapping[str, str],
    is_gone: Callable[[str], bool],
) -> Iterator[tuple[Found, SourceInfo]]:
    """Edited as well, but of the same name in a new subfolder that has half the names of one that is gone."""
    left: defaultdict[str, dict[str, SourceInfo]] = defaultdict(dict)
    for source in sources:
        if source.root and source.state is not SourceState.MISSING:
            left[dirname(source.location)][basename(source.location)] = source
    settled = {dirname(source.location) for source in known}
    by_name: defaultdict[tuple[str | None, str], list[Found]] = defaultdict(list)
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
    files: Sequence[Found], sources: Iterable[SourceInfo], is_gone: Callable[[str], bool]
) -> list[tuple[Found, SourceInfo]]:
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
