"""Secrets known only by the name in front of them: `DB_PASSWORD=...`, `"token": "..."`, "the password is ...".

The same names are all over code and prose, so each value is judged by how it is written and introduced.
Patterns are kept as strings, for `re` to compile at first use: most texts hold no such name.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

MASK = "[secret]"

_PASSWORD_CUES = ("pass", "pwd", "psk", "mdp", "kennwort", "contraseña", "пароль", "密码", "パスワード")
_TOKEN_CUES = ("secret", "token", "key", "credential", "_auth")

_NAME = r"""(?x)
    (?: pass(?:word|wd|phrase|[ ]phrase|code|wort)? | (?<=mot[ ]de[ ])passe | credentials? | secret[ _-]?key
      | pwd | psk | mdp | kennwort | contraseña | пароль | 密码 | パスワード | secret | token | key | _auth )
    (?: [_-]? (?:\d{1,3} | base | value | prod(?:uction)? | staging | dev | test | live | old | new) )?
    (?![a-z0-9_])
"""
_KEY_QUALIFIER = (
    r"(?:api|access|private|auth|signing|encryption|master|licen[cs]e|account|client|app|shared|recovery)"
    r"[ _.-]?\Z"
)
_LINK = r"""(?x)
    (?P<topic> (?:[ ](?:for|of|to|on|du|de|pour)(?:[ ][\w.@/'’-]{1,30}){1,4}? | [ ]wi-?fi | [ ]\([^()\n]{1,30}\))?? )
    [\\"'`*\]]{0,4}
    (?: (?: :[ ]?[\w\[\]&]{3,20}(?:[ ]\|[ ]none)? (?=[ ]=[ ]) )? (?P<equals> [ \t]{0,40} (?::=|=>|\?=|=(?![=~])) )
      | (?P<colon> [ \t\xa0\u202f]{0,4} [:：](?!:) (?:\*{1,2}(?=\s)|__(?=\s))? | [ ]{1,40}\|(?=[ ][^|\n]{1,200}\|) )
      | (?P<verb> [ ](?:is|was|est|ist|es|(?:(?:is|was|has[ ]been)[ ])?(?:set|changed|reset)[ ]to)
                  (?:[ ](?:now|still))? (?:[ ]?:|(?=[ ])) | 是 | は )
      | (?P<tag> >(?=[^<\n]{1,200}</) )
      | (?P<space> [ ](?![-=:|]) ) )
    [ \t\xa0]{0,40}
"""
_QUOTED = r"""(?x)
    (?:[rbu](?=["']))?
    (?: \\"((?:[^"\\\n]|\\[^"\n])*+)\\" | "{3}([^"\n]++)"{3} | "((?:[^"\\\n]|\\.)*+)" | '([^'\n]*+)' | `{1,2}([^`\n]++)`
      | “([^“”\n]*+)” | ‘([^‘’\n]*+)’ | «\s?([^«»\n]*?)\s?» | \*\*([^*\n]++)\*\* )
"""
_BARE_CHARACTER = r"""(?:(?!\\+[nr"]|</|[;&] ?[\w ]{1,20}=|["'](?!\w))[^\s`，。])"""
_JUDGED_CHARS_MAX = 200
_NEXT_LINE = r"(?:[|>][-+]?)?\n{1,2}(?:```\w*\n)?[ \t]{0,40}(?=\S{1,200}+(?<![:`])(?:\n|\Z))"

_PLACEHOLDER = r"""(?xi)
    \$[{(].* | \$[a-z_]+ | (?-i:\$[A-Z_][A-Z_\d]*) | \$\d | \$env:.* | \{.*\} | \{\{.* | <.*> | <[a-z_-]+ | \[[a-z _-]*\]
  | %\w+% | %(?:\(\w+\))?[sr] | [\W_x]* | (?:your|insert|replace)[ _-].* | (?:op|vault)://.* | !(?:secret|vault|env)
  | (?:(?:my|the|some|new|old|user|api|access)[ _-]?)?(?:pass(?:word|wd|phrase)?|pwd|secret|token|key)
  | none | null | nil | true | false | undefined | redacted | todo | tbd | n/a
"""
_CODE = (
    r"[A-Za-z_][\w.:>-]*(?:\(|\[[\"'A-Za-z\d]+(?:\]|$)|\[$|<\w+>).*|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+|[\[({].*"
)
_LOCATION = r"(?:~|\.{1,2})?(?:/[a-z._-][a-z\d._-]*)+/?|\w+://.*"
_TECHNICAL_TERM = r"(?i)\d{1,4}(?:-?[a-z]{1,10}s|-[a-z]+|st|nd|rd|th)|(?:base|sha|utf|aes|md|argon|oauth)-?\d+\w?(?:-[a-z]+)?"
_ORDINARY_WORD = r"""(?xi)
    \w{2,}(?:ed|ing|ly|able|ible|ive|ory|ional|ous|less|ient|ired?|é|ée) | .{1,2}
  | str | string | bytes | int | bool | boolean | text | any | object | char | secretstr | varchar | value
  | the | and | for | not | yes | off | see | ask | use | same | this | that | your | our | its | from | with | must
  | will | can | should | none | what | here | there | below | above | too | very | also | only | never | always
  | enter | set | sent | kept | lost | known | unknown | shown | given | hidden | written | chosen | forgotten
  | correct | incorrect | wrong | right | valid | invalid | empty | blank | weak | strong | long | short | good | bad
  | fine | safe | unsafe | secure | insecure | secret | private | public | easy | simple | hard | unique | random
  | different | important | present | absent | necessary | enough | new | old | default | reset | read | found | gone
  | les | dans | voir | obligatoire | requis | faible | vide | falsch
"""


class _Label(NamedTuple):
    kind: str
    link: str
    """What joins it to its value: `env`, `equals`, `colon`, `verb`, `tag` or `space`."""
    is_certain: bool
    """False for a name such as `token` or `pass`, which has other meanings."""
    starts_line: bool
    value_start: int


def labelled_values(text: str, folded: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each value. `folded` is `fold_case(text)`."""
    for cue in (*_PASSWORD_CUES, *_TOKEN_CUES):
        kind = "password" if cue in _PASSWORD_CUES else "token"
        position = folded.find(cue)
        while position >= 0:
            label = _label_at(text, folded, position, kind)
            span = label and _secret_after(label, text)
            if span:
                yield kind, *span
            position = folded.find(cue, span[1] if span else position + 1)


def fold_case(text: str) -> str:
    """Lower case with every offset kept: `İ` is the one character that `lower` makes into two."""
    return text.replace("İ", "I").lower()


def is_placeholder(value: str) -> bool:
    return value.startswith(MASK) or re.fullmatch(_PLACEHOLDER, value) is not None


def _label_at(text: str, folded: str, position: int, kind: str) -> _Label | None:
    name = re.compile(_NAME).match(folded, position)
    if name is None or text.startswith(MASK, position - 1):
        return None
    link = re.compile(_LINK).match(folded, name.end())
    if link is None:
        return None
    line = text[max(position - 60, 0) : position].rpartition("\n")[2]
    prefix = line[len(line.rstrip(_NAME_CHARACTERS)) :]
    whole_name = prefix + text[position : name.end()]
    how = str(link.lastgroup)
    is_flag = prefix.startswith("--")
    is_variable = whole_name.isupper() and "_" in whole_name

    if name[0] in ("pass", "pwd", "psk", "mdp") and not _is_abbreviation(whole_name, prefix, how):
        return None
    if name[0].startswith("key"):
        is_private = is_variable and not re.search("PUBLIC|PUBLISHABLE|PRIMARY|FOREIGN|SORT|CACHE", prefix)
        if not is_private and not re.search(_KEY_QUALIFIER, line.lower()):
            return None
    if (how == "space" and is_flag) or (link["equals"] == "=" and text[link.end() - 1] == "="):
        how = "env"

    is_certain = kind == "password" and name[0] != "pass"
    is_certain |= (
        re.search(r"(?i)secret.?key|[_-](?:pass|secret)|api|auth|access|bot", whole_name) is not None
    )
    is_certain |= is_variable and how == "env" and name[0] != "key"
    starts_line = re.fullmatch(r"""[\s>*+|"'-]*+(?:[\w.-]+ ){0,2}[\w.-]*""", line) is not None
    return _Label(kind, how, is_certain, starts_line, link.end())


_NAME_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"


def _is_abbreviation(whole_name: str, prefix: str, link: str) -> bool:
    """Tells `DB_PASS=` and `dbPass:` from `bypass=` and "the second pass is"."""
    in_a_word = prefix[-1:].isalpha() and (whole_name.islower() or whole_name.istitle())
    return not in_a_word and (link in ("equals", "colon") or prefix.startswith("--"))


def _secret_after(label: _Label, text: str) -> tuple[int, int] | None:
    start = label.value_start
    if label.link == "colon" and (below := re.compile(_NEXT_LINE).match(text, start)):
        start = below.end()
        label = label._replace(link="space")  # What stands on another line may be about something else.
    if quoted := re.compile(_QUOTED).match(text, start):
        group = quoted.lastindex or 0
        return quoted.span(group) if _is_quoted_secret(label, quoted[group]) else None

    start += text.startswith(('"', "'"), start)  # A quote that is never closed.
    end = _bare_end(text, start, start + _JUDGED_CHARS_MAX)
    line_rest = text[end : end + _JUDGED_CHARS_MAX].partition("\n")[0]
    value = text[start:end]
    if is_placeholder(value) or re.fullmatch(_LOCATION, value):
        return None
    if _is_bare_secret(label, value, line_rest):
        return start, _bare_end(text, start, len(text))
    if _is_passphrase(label, value + line_rest):
        return start, end + len(line_rest.rstrip())
    return None


def _bare_end(text: str, start: int, limit: int) -> int:
    run = re.compile(_BARE_CHARACTER + "*+").match(text, start, limit)
    value = run[0] if run else ""
    return start + len(value if value == MASK else value.rstrip(".,;:)]}"))


def _is_quoted_secret(label: _Label, value: str) -> bool:
    if is_placeholder(value) or re.fullmatch(_LOCATION, value) or value != value.strip():
        return False
    if label.link == "space":
        return _looks_random(value, label)
    if label.kind == "password" and label.is_certain:
        return True
    return " " not in value and (_looks_random(value, label) or (label.is_certain and len(value) >= 6))


def _is_bare_secret(label: _Label, value: str, line_rest: str) -> bool:
    in_call = re.match(r"[,)]", line_rest) is not None
    is_setting = label.link == "env" and not in_call
    if re.fullmatch(_CODE, value) and not _is_literal_despite_its_look(label, value):
        return False
    if _looks_random(value, label):
        return True
    if not label.is_certain or re.fullmatch(r"(?i)[a-z_]*(?:pass|pwd|secret|token|key)(?:word|wd)?", value):
        return is_setting and label.is_certain and "_" not in value
    if is_setting or label.link == "tag":
        return len(value) >= 3
    if label.link == "space" or re.fullmatch(_ORDINARY_WORD, value):
        return False
    if label.link == "verb":
        return label.kind == "password" and re.match(r"[.!,]|\s*$", line_rest) is not None
    is_variable = label.link == "equals" and value.isidentifier() and "_" in value
    return not is_variable and re.fullmatch(r"\.?\s*(?:[#|(].*)?", line_rest) is not None


def _is_literal_despite_its_look(label: _Label, value: str) -> bool:
    """`x7(Qp2$z` and `Summer.x2024` are no code, though they parse as the start of some."""
    head = re.split(r"[(\[<]", value.lstrip("[({"))[0]
    has_symbols = re.search(r"[!@#%^&~]", value) is not None
    return _looks_random(value, label) and (
        has_symbols or (label.link != "equals" and not head.islower() and _looks_random(head, label))
    )


def _is_passphrase(label: _Label, line_rest: str) -> bool:
    """Several plain words after a label: `Passphrase: correct horse battery staple`."""
    words = line_rest.split()
    return (
        (label.kind, label.link, label.is_certain, label.starts_line) == ("password", "colon", True, True)
        and 2 <= len(words) <= 8
        and all(word.isalnum() for word in words)
        and sum(re.fullmatch(_ORDINARY_WORD, word) is not None for word in words) * 3 <= len(words) - 1
    )


def _looks_random(value: str, label: _Label) -> bool:
    """Whether no word, quantity or ordinary identifier is written like this."""
    is_password = label.kind == "password" and label.is_certain
    if len(value) < (4 if is_password and label.link != "space" else 6 if label.is_certain else 7):
        return False
    if re.fullmatch(_TECHNICAL_TERM, value):
        return False
    has_digit = re.search(r"\d", value) is not None
    has_letter = re.search(r"[^\W\d_]", value) is not None
    if not has_letter:
        return has_digit and label.is_certain and label.link != "space"
    has_symbol = re.search(r"[!@#$%^&+~]\w", value) is not None
    case_changes = len(re.findall("[a-z][A-Z]", value))
    return has_digit or has_symbol or (case_changes >= 3 and case_changes * 5 >= len(value))
