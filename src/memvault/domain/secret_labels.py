"""Finding the names that announce a secret: `DB_PASSWORD=`, `"token":`, `--api-key`, "the password is".

Patterns stay strings, for `re` to compile at first use: most texts hold no such name.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memvault.domain.secret_values import MASK, Label, Link, Span, secret_at

_PASSWORD_CUES = ("pass", "pwd", "psk", "mdp", "kennwort", "contraseña", "пароль", "密码", "パスワード")
_TOKEN_CUES = ("secret", "token", "key", "credential", "_auth")
_LOOK_BACK_CHARS = 60

_NAME = rf"""(?x)
    (?P<word> pass(?:word|wd|[ ]?phrase|code|wort) | (?<=mot\sde\s)passe | credentials | secret[ _-]?key
            | {"|".join(_PASSWORD_CUES + _TOKEN_CUES)} )
    (?: [_-]? (?:\d{{1,3}} | base | value | prod(?:uction)? | staging | dev | test | live | old | new) )?
    (?![a-z0-9_])
"""
_LINK = r"""(?x)
    (?P<topic> [ ](?:for|of|to|on|du|de|pour) (?:[ ][\w.@/'’-]{1,30}){1,4}?
             | [ ]wi-?fi | [ ]\([^()\n]{1,30}\) )?
    [\\"'`*\]]{0,4}
    (?: (?: :[ ]?[\w\[\]&]{3,20} (?:[ ]\|[ ]none)? (?=[ ]=[ ]) )?  # A type annotation.
        (?P<equals> [ \t]{0,40} (?: := | => | \?= | =(?![=~]) ) )
      | (?P<colon> [^\S\n]{0,4} [:：](?!:|//) (?:(?:\*\*?|__)(?=\s))? )
      | (?P<verb> \s (?: (?:(?:is|was|has\sbeen)\s)? (?:set|changed|reset)\sto | is | was | est | ist | es )
                  (?:\s(?:now|still))? (?:\s?:|\s) | 是 | は )
      | (?P<setting> >(?=[^<\n]{1,200}</) )
      | (?P<cell> [ ]{0,40} (?: \| | (?=\n[ |:]{0,40}+-[ :-]{0,200}+\|) ) )
      | (?(topic)(?!)) (?P<nearby> [ ](?:(?:[-–—]|to)[ ])?(?![-=:|]) ) )
    [^\S\n]{0,40}
"""
_KEY_QUALIFIER = r"""(?xi)
    (?:api|access|private|auth|signing|encryption|master|licen[cs]e|account|client|app|shared|recovery)
    [\s_.-]? \Z
"""
_HARMLESS_KEY = "PUBLIC|PUBLISHABLE|PRIMARY|FOREIGN|SORT|CACHE"
_UNMISTAKABLE_NAME = r"(?i)secret.?key|[_-](?:pass|secret)|(?:api|auth|access|bot)[ _-]?(?:key|token)"
_LINE_OPENING = r"""[\s>*+"'-]*+(?:[\w.-]+ ){0,2}[\w.-]*"""
# pragma: allowlist nextline secret
_NAME_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

_TABLE_RULE = r"[ |:]*+-[ |:-]*+(?:\n|\Z)"
_TABLE_BODY = rf".{{0,400}}\n{_TABLE_RULE}((?:(?!{_TABLE_RULE})(?=.*\|).*\n?)*)"


class _Name(NamedTuple):
    word: str
    """The part that announces a secret, in lower case: `password` in `DB_PASSWORD`."""
    whole: str
    before: str
    """What precedes the word on its line."""


def labelled_secrets(text: str, folded: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each. `folded` is `text` in lower case, with the same offsets."""
    for cue in (*_PASSWORD_CUES, *_TOKEN_CUES):
        kind = "password" if cue in _PASSWORD_CUES else "token"
        position = folded.find(cue)
        while position >= 0:
            resume = position + 1
            for start, resume in _secrets_named_at(text, folded, position, kind):
                yield kind, start, resume
            position = folded.find(cue, resume)


def _secrets_named_at(text: str, folded: str, position: int, kind: str) -> Iterator[Span]:
    word = re.compile(_NAME).match(folded, position)
    joint = word and re.compile(_LINK).match(folded, word.end())
    if not word or not joint or text.startswith(MASK, position - 1):
        return
    before = text[max(position - _LOOK_BACK_CHARS, 0) : position].rpartition("\n")[2]
    prefix = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    name = _Name(word["word"], prefix + text[position : word.end()], before)
    link = _link(name, joint)
    if not _announces_secret(name, link):
        return
    starts_line = re.fullmatch(_LINE_OPENING, before) is not None
    label = Label(kind, link, _is_unmistakable(name, kind, link), starts_line)
    for start in _value_starts(text, joint):
        if span := secret_at(text, start, label):
            yield span


def _link(name: _Name, joint: re.Match[str]) -> Link:
    is_flag = joint.lastgroup == "nearby" and name.whole.startswith("--") and joint[0] == " "
    return Link.SETTING if is_flag or joint[0] == "=" else Link(str(joint.lastgroup))


def _announces_secret(name: _Name, link: Link) -> bool:
    if name.word == "key":
        is_private = _is_variable(name) and not re.search(_HARMLESS_KEY, name.whole)
        return is_private or re.search(_KEY_QUALIFIER, name.before) is not None
    if name.word in ("pass", "pwd", "psk", "mdp"):  # `DB_PASS=` and `dbPass:`, but not `bypass=`.
        ends_a_word = name.before[-1:].isalpha() and (name.whole.islower() or name.whole.istitle())
        return not ends_a_word and link not in (Link.VERB, Link.NEARBY)
    return not (name.before.endswith(":") and link is Link.COLON)  # A reStructuredText role, or an ARN.


def _is_unmistakable(name: _Name, kind: str, link: Link) -> bool:
    if kind == "password" and name.word != "pass":
        return True
    if _is_variable(name) and link is Link.SETTING and name.word != "key":
        return True
    return re.search(_UNMISTAKABLE_NAME, name.before[-8:] + name.word) is not None


def _is_variable(name: _Name) -> bool:
    return name.whole.isupper() and "_" in name.whole.strip("_")


def _value_starts(text: str, joint: re.Match[str]) -> Iterator[int]:
    """Right after the label or, where that heads a column of a table, in each cell below it."""
    body = joint["cell"] is not None and re.compile(_TABLE_BODY).match(text, joint.start())
    if not body:
        yield joint.end()
        return
    columns_after = text[joint.start() : text.index("\n", joint.start())].count("|")
    row_start = body.start(1)
    for row in body[1].split("\n"):
        cells = row.split("|")
        if len(cells) > columns_after:
            yield row_start + len(row) - len("|".join(cells[-columns_after - 1 :]).lstrip())
        row_start += len(row) + 1
