"""The restrictions that a file asks for at its top.

They are read from the text, not from parsed fields: a slip that a parser drops must still restrict.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from memvault.core.sources.class_rules import class_word, ignored_reliability
from memvault.domain.classification import GUARDS, KINDS, GuardFloor, Ranked, Sensitivity
from memvault.domain.reading import Reading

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
