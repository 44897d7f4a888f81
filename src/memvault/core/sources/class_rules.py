"""The classes that a file gets by folder rules, by its front matter and by its kind. Clients use it too.

Restrictions in front matter are read from the text, not from parsed fields: a slip that a parser drops must
still restrict.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any
from urllib.parse import unquote

from memvault.domain.classification import GUARDS, KINDS, GuardFloor, Ranked, Reliability, Sensitivity
from memvault.domain.policy import FolderRule, covers, folded_label
from memvault.domain.reading import Format, Reading
from memvault.domain.source import SourceKind

HEAD_CHARS_MAX = 64_000
UNFENCED_LINES = 20
KEY_LIKENESS_MIN = 0.8

_FENCE = r"(?:[-+\u2013\u2014]{2,}+|\u2014)"
_BLOCK = re.compile(
    rf"[\s\ufeff]*+{_FENCE}\w*+[ \t]*+\n"
    rf"(?P<fields>.*?(?=^(?:{_FENCE}|\.\.\.)[ \t]*+$)|(?:[^\n]*+\n?){{0,{UNFENCED_LINES}}})",
    re.DOTALL | re.MULTILINE,
)
_FIELD = re.compile(
    r"""(?:^(?P<indent>[ \t*-]*+)|[{,][ \t]*+)["']?(?P<key>\w[\w.-]{0,60}+(?:\ \w{1,30}+){0,2}?)["'*]*+
    [ \t]*+(?:(?P<colon>[:=])|(?<=[ \t])(?=\w++[ \t]*+$))(?=(?P<value>[^\n]{0,200}))""",
    re.MULTILINE | re.VERBOSE,
)
_COMMENT = re.compile(r"\s#.*")
_HOST = re.compile(r"\w\.\w")


def ruled_restrictions(
    rules: Sequence[FolderRule], label: str, location: str, aliases: Iterable[str]
) -> Iterator[GuardFloor]:
    """What rules ask for, however the file was reached. Only a later rule for its label overrules one."""
    paths = [*aliases, *([unquote(location.removeprefix("file://"))] if location.startswith("file:") else [])]
    overruled: set[str] = set()
    for rule in reversed(rules):
        is_direct = covers(rule.path, label)
        if is_direct or _may_cover(rule.path, label, paths):
            for name in rule.given.keys() & set(GUARDS) - overruled:
                level = rule.given[name]
                reason = None if is_direct else f"it is {level} by the rule for {rule.path}"
                yield GuardFloor(name, level, reason)
        if is_direct:
            overruled.update(rule.given)


def class_word(written: str) -> str:
    return "_".join(written.lower().replace("-", " ").split())


def by_rules(rules: Iterable[FolderRule], label: str) -> dict[str, Any]:
    """The later rule wins."""
    return {name: value for rule in rules if covers(rule.path, label) for name, value in rule.given.items()}


def by_front_matter(
    properties: Mapping[str, str], ruled: Mapping[str, Any], *, is_owners_file: bool
) -> dict[str, Any]:
    """A file can guard itself more than a rule does, never less. One from outside has no other say."""
    chosen: dict[str, Any] = {}
    for name, kind in KINDS.items():
        word = class_word(properties.get(name, ""))
        if word not in list(kind) or (kind is Reliability and not is_owners_file):
            continue
        floor = None if kind is Reliability else ruled.get(name)
        chosen[name] = max(kind(word), floor or kind(word), key=lambda each: each.rank)
    return chosen


def ignored_reliability(properties: Mapping[str, str]) -> list[str]:
    if class_word(properties.get("reliability", Reliability.DIRECT_NOTE)) in list(Reliability):
        return []
    return [f"its front matter's reliability is none of {', '.join(Reliability)}, and is ignored"]


def default_reliability(kind: SourceKind, file_format: Format) -> Reliability:
    if kind is SourceKind.EMAIL:
        return Reliability.EMAIL
    if file_format is Format.CONVERSATION:
        return Reliability.TRANSCRIPT
    if kind in (SourceKind.WEB_PAGE, SourceKind.RECORD) or file_format in (Format.PDF, Format.DOCX):
        return Reliability.OUTSIDE_DOCUMENT
    return Reliability.DIRECT_NOTE


def restrictions_in(text: str) -> list[GuardFloor]:
    """Between the fences, all that may be meant as one. Near them, only what names a class outright."""
    head = unicodedata.normalize("NFKC", text[:HEAD_CHARS_MAX])
    block = _BLOCK.match(head)
    start, end = block.span("fields") if block else (0, 0)
    below = "\n".join(head[end:].split("\n", UNFENCED_LINES)[:UNFENCED_LINES])
    return [
        restriction
        for field in _FIELD.finditer(head, start, end + len(below))
        for restriction in _asked_by(field, is_fenced=field.start() < end)
    ]


def front_matter_warnings(reading: Reading) -> list[str]:
    unclear = (each.reason for each in restrictions_in(reading.text) if each.reason)
    return [*dict.fromkeys(unclear), *ignored_reliability(reading.properties)]


def _ends(path: str) -> list[str]:
    """The path from each of its parts on. The top of a disk is the system's: `/home`, `/private`."""
    parts = folded_label(path).split("/")
    return ["/".join(parts[start:]) for start in range(0 if parts[0] else 2, len(parts))]


def _may_cover(pattern: str, label: str, paths: Iterable[str]) -> bool:
    """By another path to the file, or if its label only lacks the rule's upper folders or renames the top."""
    lower = [end for end in _ends(pattern)[1:] if set("*?[").isdisjoint(end.partition("/")[0])]
    return (
        any(covers(pattern, end) for path in (label, *paths) for end in _ends(path))
        or any(covers(end, label) for end in lower)
        or (folded_label(pattern).partition("/")[2] in lower and covers(lower[0], label.partition("/")[2]))
    )


def _asked_by(field: re.Match[str], *, is_fenced: bool) -> Iterator[GuardFloor]:
    key = field["key"].casefold()
    value = class_word(_COMMENT.sub("", field["value"]).strip(" \t*\"'"))
    for name in GUARDS:
        kind = KINDS[name]
        utmost = list(kind)[-1]
        is_named, is_known = _resembles(key, name), value in list(kind)
        is_flagged = utmost == value or (utmost == key and value not in ("false", "no"))
        if is_named and is_known and (_is_plain(field, name) if is_fenced else key.isalpha()):
            yield GuardFloor(name, kind(value))
        elif is_fenced and (is_named or is_flagged) and _may_be_meant(field, name, value):
            levels = {"sensitivity": Sensitivity.RESTRICTED, name: utmost}  # A domain hides no page.
            reason = _unclear(field, name, levels.values())
            yield from (GuardFloor(each, level, reason) for each, level in levels.items())


def _resembles(key: str, name: str) -> bool:
    """Whether a word of the key is the name, give or take a slip. `main` is too short for `domain`."""
    words = (word for word in re.split(r"[\W_]", key) if 4 * len(word) > 3 * len(name))
    return any(SequenceMatcher(None, word, name).ratio() >= KEY_LIKENESS_MIN for word in words)


def _may_be_meant(field: re.Match[str], name: str, value: str) -> bool:
    """Two bare words are prose, and a host name is the site that a page was clipped from."""
    if not field["colon"]:
        return _resembles(field["key"].casefold(), name) and value in list(KINDS[name])
    return not (name == "domain" and _HOST.search(value))


def _is_plain(field: re.Match[str], name: str) -> bool:
    return field["key"].casefold() == name and field["indent"] == "" and bool(field["colon"])


def _unclear(field: re.Match[str], name: str, levels: Iterable[Ranked]) -> str:
    line = field.string.count("\n", 0, field.start()) + 1
    return (
        f"line {line} of its front matter is unclear, so it counts as {' and '.join(levels)}; "
        f"write `{name}:` and one of {', '.join(KINDS[name])}"
    )
