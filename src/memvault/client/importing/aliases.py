"""The other paths that files go by: through a link, or before a folder was renamed. Rules hold for those too.

Pure: the caller says what is gone from the disk.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from urllib.parse import unquote

from memvault.client.importing.locations import is_within
from memvault.client.importing.matching import Matching
from memvault.client.importing.scan import Found
from memvault.domain.secrets import mask_secrets
from memvault.protocol.importing import ALIASES_MAX

Parts = tuple[str, ...]


def aliases_of(
    found: Sequence[Found],
    matching: Matching,
    links: Iterable[tuple[str, str]],
    is_gone: Callable[[str], bool],
) -> dict[str, tuple[str, ...]]:
    """By location. `links` are the locations of a link's target and of the link."""
    names: defaultdict[Parts, set[Parts]] = defaultdict(set)
    for target, link in links:
        names[_parts(target)].add(_parts(link))
    for location, name in _known_names(found, matching, is_gone):
        folder, former = _where_they_differ(_parts(location), _parts(name))
        if folder and former:
            names[folder].add(former)
    return {file.location: _aliases(_parts(file.location), names) for file in found} if names else {}


def _known_names(
    found: Sequence[Found], matching: Matching, is_gone: Callable[[str], bool]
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
