"""Finding the names that announce a secret: `DB_PASSWORD=`, `"token":`, `--api-key`, "the password is".

Patterns stay strings, for `re` to compile at first use: most texts hold no such name.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memvault.text.secrets.structures import column_values
from memvault.text.secrets.values import MASK, LabelLink, SecretLabel, Span, secret_at

_PASSWORD_CUES = ("pass", "pw", "psk", "mdp", "kennwort", "contraseña", "пароль", "密码", "パスワード")
_TOKEN_CUES = ("secret", "token", "key", "credential", "_auth", "_salt")
_LOOK_BACK_CHARS = 60

_NAME = rf"""(?x)
    (?P<word> pass(?:word|wd|[ ]?phrase|code|wort) | (?<=mot\sde\s)passe | pwd | credentials | secret[ _-]?key
            | {"|".join(_PASSWORD_CUES + _TOKEN_CUES)} )
    (?: [_-]? (?:\d{{1,3}} | base | data | string | value
              | prod(?:uction)? | staging | dev | test | live | old | new) )?
    (?![a-z0-9_])
"""
_LINK = r"""(?x)
    (?P<topic> [ ](?:for|of|to|on|du|de|pour) (?:[ ][\w.@/'’-]{1,30}){1,4}?
             | [ ]wi-?fi | [ ]\([^()\n]{1,30}\) )?
    [\\"'`*\]]{0,4}
    (?: (?P<field> (?:</\w{1,12}>)? [\s\d→,{<+]{1,80}+  # Name and value are fields of one record.
                   (?: (?: \# [^\n]{0,200}+
                         | [\\"'-]{0,2} (?!name|key|\w{0,10}value|default) \w{1,20}+ [\\"']{0,2} [ ]{0,12}+
                           [=:][ ]{0,4}+ (?: "[^"\n]{0,200}+" | \w++ ) )
                       [\s\d→,<>]{1,80}+ ){0,3}
                   [\\"'-]{0,2} (?: [a-z_]{0,10}value | default | string(?=>) | secret-string )
                   (?: [\\"']{0,2} [ ]{0,12} [:=>] | (?<=-value)[ ] | (?<=-string)[ ] ) )
      | (?P<argument> (?: (?<=["']), [ ]{0,40} | \( ) (?=["']) )
      | (?: :[ ]?[\w\[\]&]{3,20} (?:[ ]\|[ ]none)? (?=[ ]=[ ]) )?  # A type annotation.
        (?P<equals> [ \t]{0,40} (?: := | => | \?= | =(?![=~]) ) )
      | (?P<colon> [^\S\n]{0,4} (?: [:：](?!:|//) | \?(?=\n) ) (?:(?:\*\*?|__)(?=\s))? )
      | (?P<verb> \s (?: (?:(?:is|was|has\sbeen)\s)? (?:set|changed|reset)\sto | is | was | est | ist | es )
                  (?:\s(?:now|still))? (?:\s?:|\s) | 是 | は )
      | (?P<setting> >(?=[^<\n]{1,200}</) )
      | (?P<cell> [ ]{0,40} \| (?! .{0,400}+ \n [ |:+]{0,40}+ -[ |:+-]*+ (?:\n|\Z) ) )  # But not in a header.
      | (?(topic)(?!)) (?P<nearby> [ ](?:(?:[-–—]|to)[ ])?(?![-=:|]) ) )
    [^\S\n]{0,40}
"""
_KEY_QUALIFIER = r"""(?xi)
    (?:api|access|private|auth|signing|encryption|master|licen[cs]e|account|client|app|shared|recovery
      |admin|deploy|service|role|subscription|application|consumer|session|hmac|unseal)
    [\s_.-]? \Z
"""
_HARMLESS_KEY = "PUBLIC|PUBLISHABLE|PRIMARY|FOREIGN|SORT|CACHE"
_UNMISTAKABLE_NAME = (
    r"(?i)secret.?key|[_-](?:pass|secret)|(?:store|key)pass|(?:api|auth|access|bot)[ _-]?(?:key|token)"
)
_LINE_OPENING = r"""[\s>*+"'-]*+(?:[\w.-]+ ){0,2}[\w.-]*"""
# pragma: allowlist nextline secret
_NAME_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"


class _Name(NamedTuple):
    word: str
    """The part that announces a secret, in lower case: `password` in `DB_PASSWORD`."""
    whole: str
    before: str
    """What precedes the word on its line."""


def labelled_secrets(text: str, folded: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each. `folded` is `text` in lower case, with the same offsets."""
    for cue in (*_PASSWORD_CUES, *_TOKEN_CUES):
        judged_cells: set[Span] = set()
        kind = "password" if cue in _PASSWORD_CUES else "token"
        position = folded.find(cue)
        while position >= 0:
            resume = position + 1
            for start, end in _secrets_named_at(text, folded, position, kind, judged_cells):
                yield kind, start, end
                resume = max(resume, end) if text.find("\n", position, start) < 0 else resume
            position = folded.find(cue, resume)


def _secrets_named_at(
    text: str, folded: str, position: int, kind: str, judged_cells: set[Span]
) -> Iterator[Span]:
    word = re.compile(_NAME).match(folded, position)
    if not word or text.startswith(MASK, position - 1):
        return
    joint = re.compile(_LINK).match(folded, word.end())
    may_head_column = re.compile(r"""[*`]{0,2} {0,40}\||[,;\t\r\n")`]""").match(text, word.end())
    if not joint and not may_head_column:
        return
    before = text[max(position - _LOOK_BACK_CHARS, 0) : position].rpartition("\n")[2]
    prefix = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    name = _Name(word["word"], prefix + text[position : word.end()], before)
    link = _link(name, joint) if joint and not (may_head_column and joint["nearby"]) else LabelLink.CELL
    if not _announces_secret(name, link):
        return
    starts_line = re.fullmatch(_LINE_OPENING, name.before) is not None
    label = SecretLabel(kind, link, _is_unmistakable(name, kind, link), starts_line)
    if joint and (span := secret_at(text, joint.end(), label)):
        yield span
    for start, end in column_values(text, word.end()) if link is LabelLink.CELL else ():
        if (start, end) in judged_cells:  # A row can look like a header, and must not start the column again.
            return
        judged_cells.add((start, end))
        if span := secret_at(text[start:end], 0, label):
            yield start + span[0], start + span[1]


def _link(name: _Name, joint: re.Match[str]) -> LabelLink:
    match joint.lastgroup:
        case "field":
            return LabelLink.SETTING
        case "argument":
            is_defined = _is_variable(name) and re.search(r"\w\( ?[\"'][\w.]*\Z", name.before)
            return LabelLink.SETTING if is_defined else LabelLink.NEARBY
        case "nearby" if joint[0] == " " and (name.whole.startswith("--") or _is_option(name)):
            return LabelLink.SETTING
    return LabelLink.SETTING if joint[0] == "=" else LabelLink(str(joint.lastgroup))


def _is_option(name: _Name) -> bool:
    """`-storepass x`, `ENV DB_PASSWORD x` or `config set db.password x`."""
    if name.whole.startswith("-"):
        return name.whole[1:].isalpha() and name.word.startswith("pass")
    return re.search(r"(?:^ENV|\bset(?:x|env| -\w+)|\bconfig(?:ure)? set) [\w.-]*\Z", name.before) is not None


def _announces_secret(name: _Name, link: LabelLink) -> bool:
    if name.word == "key":
        is_private = _is_variable(name) and not re.search(_HARMLESS_KEY, name.whole)
        return is_private or re.search(_KEY_QUALIFIER, name.before) is not None
    if name.word == "_salt":
        return _is_variable(name)
    if name.word in ("pass", "pw", "pwd", "psk", "mdp"):  # `DB_PASS=` and `dbPass:`, but not `bypass=`.
        ends_a_word = name.before[-1:].isalpha() and (name.whole.islower() or name.whole.istitle())
        if name.whole.startswith("-") and link is LabelLink.SETTING:
            return not name.whole.endswith("bypass")
        return not ends_a_word and link not in (LabelLink.VERB, LabelLink.NEARBY)
    return not (name.before.endswith(":") and link is LabelLink.COLON)  # A reStructuredText role, or an ARN.


def _is_unmistakable(name: _Name, kind: str, link: LabelLink) -> bool:
    if kind == "password" and name.word not in ("pass", "pw"):
        return True
    if _is_variable(name) and link is LabelLink.SETTING and name.word != "key":
        return True
    return re.search(_UNMISTAKABLE_NAME, name.before[-8:] + name.word) is not None


def _is_variable(name: _Name) -> bool:
    return name.whole.isupper() and "_" in name.whole.strip("_")
