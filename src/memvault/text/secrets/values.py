"""Judging what follows a name such as `password`: a secret, or code, prose or a placeholder.

The surer the name and the tighter the link, the less random the value has to look.
"""

import re
from enum import StrEnum
from typing import NamedTuple

MASK = "[secret]"

Span = tuple[int, int]

LINE_NUMBER = r"(?: {0,8}\d{1,8}[\t→])?+"
"""As an agent's tool puts it before each line of a file."""

_JUDGED_CHARS_MAX = 200  # Keeps a long run of labels, each of them turned down, linear.

_QUOTED = r"""(?x)
    (?:[rbu](?=["']))?
    (?: \\"((?:[^"\\\n]++|\\[^"\n])*)\\" | "{3}([^"\n]++)"{3} | "((?:[^"\\\n]++|\\.)*)" | '([^'\n]*+)'
      | ``?([^`\n]++)` | “([^“”\n]*+)” | ‘([^‘’\n]*+)’ | «\s?([^«»\n]*?)\s?» | \*\*([^*\n]++)\*\* )
"""
# A bare value ends at an escaped line end, a closing tag or quote, or the next parameter.
_BARE_END = r"""[\s`，。\x1b]|\\{1,3}[nr"]|</|["'](?!\w)|[;&] ?[\w ]{1,20}="""
_ALONE_BELOW = r"(?:[|>][-+]?)?\n\n?(?:```\w*\n)?[ \t]{0,40}(?=\S{1,200}+(?<!:)(?:\n|\Z))"

_PLACEHOLDER = r"""(?xi)
    \$[{(].* | \$[a-z_]+ | (?-i:\$[A-Z_][A-Z_\d]*) | \$\d | \$env:.* | %\w+% | %(?:\(\w+\))?[sr]
  | \{[\w.]*\} | \{\{.* | <.*> | <[a-z_-]+ | \[[a-z _-]*\] | [\W_x]* | \w{0,8}(?:\.\.\.|…)
  | (?:your|insert|replace)[ _-].* | !(?:secret|vault|env)
  | none | null | nil | true | false | undefined | redacted | todo | tbd | n/a
"""
_LOCATION = r"(?:~|\.\.?)?(?:/[a-z._-][a-z\d._-]*+)+/?|\w+://.*"
_CODE = r"""(?x)
    [A-Za-z_][\w.:>-]*+ (?: \( | \[ (?:["'\w]*+(?:\]|$)) | <\w+> ) .*  # A call, a subscript or a generic.
  | [A-Za-z_]++ (?:\.[A-Za-z_]\w*+)+ | [\[({].*
"""
_NAME_OF_A_SECRET = r"(?i)[a-z_.]*(?:pass|password|passwd|pwd|secret|token|key)"
_TECHNICAL_TERM = r"""(?xi)
    \d{1,4} (?: -[a-z]+ | days | chars | bits | st | nd | rd | th ) | \d{4}-\d\d-\d\d
  | (?:\d{1,3}|\d\d00) (?: [smhd] | ms | secs? | seconds | mins? | minutes | hrs? | hours? | heures | jours )
  | (?:base|sha|utf|aes|md|argon|oauth|pbkdf) -?\d+[a-z]{0,2} (?:-[a-z]+)? | 1password
"""
_ORDINARY_WORD = r"""(?xi)
    \w{2,}(?:ed|ing|ly|able|ible|ive|ory|ional|ous|less|ient|ire|é|ée) | .{1,2}
  | str | string | bytes | int | bool | boolean | text | any | object | char | secretstr | varchar | value
  | the | and | for | not | yes | off | see | ask | use | same | this | that | your | our | its | from | with
  | must | will | can | should | what | here | there | below | above | too | very | also | never | always
  | enter | set | sent | kept | lost | known | unknown | shown | given | hidden | written | chosen | forgotten
  | correct | incorrect | wrong | right | valid | invalid | empty | blank | weak | strong | long | short
  | good | bad | fine | safe | unsafe | secure | insecure | private | public | easy | simple | hard | unique
  | random | different | important | present | absent | necessary | enough | new | old | default | reset
  | read | found | gone | les | dans | voir | requis | faible | vide | falsch
"""


class LabelLink(StrEnum):
    """What joins a name to its value."""

    SETTING = "setting"
    """`NAME=value`, `--name value` or `<name>value</name>`: what follows is literal."""
    EQUALS = "equals"
    COLON = "colon"
    CELL = "cell"
    VERB = "verb"
    NEARBY = "nearby"


class SecretLabel(NamedTuple):
    """A name that announces a secret, and how surely it does."""

    kind: str
    link: LabelLink
    is_unmistakable: bool
    """False for a name with other meanings, such as `token` or `pass`."""
    starts_line: bool

    @property
    def is_password(self) -> bool:
        return self.kind == "password" and self.is_unmistakable


def secret_at(text: str, start: int, label: SecretLabel) -> Span | None:
    if label.link is LabelLink.COLON and (below := re.compile(_ALONE_BELOW).match(text, start)):
        start, label = below.end(), label._replace(link=LabelLink.NEARBY)
    if quoted := re.compile(_QUOTED).match(text, start):
        group = quoted.lastindex or 0
        return quoted.span(group) if _is_quoted_secret(quoted[group], label) else None

    start += text.startswith(('"', "'"), start)  # A quote that is never closed.
    end = _bare_end(text, start, start + _JUDGED_CHARS_MAX)
    value, line_rest = text[start:end], text[end : end + _JUDGED_CHARS_MAX].partition("\n")[0]
    if text.startswith(MASK, start) or is_placeholder(value) or _is_code(value, label):
        return None
    if _is_passphrase(value + line_rest, label):
        return start, end + len(line_rest.rstrip())
    if _looks_random(value, label) or _is_plain_word_secret(value, line_rest, label):
        return start, _bare_end(text, start, len(text))
    return None


def is_placeholder(value: str) -> bool:
    """Whether it only stands for a secret, or says where one is kept."""
    return bool(re.fullmatch(_PLACEHOLDER, value) or re.fullmatch(_LOCATION, value))


def is_term(value: str) -> bool:
    """Whether it is a word that is said about passwords, rather than one."""
    return bool(re.fullmatch(_ORDINARY_WORD, value) or re.fullmatch(_TECHNICAL_TERM, value))


def _bare_end(text: str, start: int, limit: int) -> int:
    end = re.compile(_BARE_END).search(text, start, limit)
    return start + len(text[start : end.start() if end else limit].rstrip(".,;:)]}|"))


def _is_quoted_secret(value: str, label: SecretLabel) -> bool:
    if is_placeholder(value) or value != value.strip():
        return False
    if value.isupper() and "_" in value and re.fullmatch(_NAME_OF_A_SECRET, value):
        return False
    if label.link is LabelLink.SETTING and label.is_unmistakable and re.search(r"[!@#$%^&~]\w", value):
        return True
    if label.is_password and label.link is not LabelLink.NEARBY:
        return True
    is_surely_named = label.is_unmistakable and label.link is not LabelLink.NEARBY and len(value) >= 6
    return " " not in value and (is_surely_named or _looks_random(value, label))


def _is_code(value: str, label: SecretLabel) -> bool:
    """`x7(Qp2!z` and `DB_PASSWORD=summer.time` only look like code."""
    if label.link is LabelLink.SETTING and label.is_unmistakable and re.fullmatch(r"(?!self\.)[\w.]+", value):
        return "." in value and re.fullmatch(_NAME_OF_A_SECRET, value) is not None
    has_symbols = re.search(r"[!@#%^&~].|\d!", value)
    return not has_symbols and re.fullmatch(_CODE, value) is not None


def _is_plain_word_secret(value: str, line_rest: str, label: SecretLabel) -> bool:
    """A word such as `swordfish` counts only where nothing else could be meant."""
    if not label.is_unmistakable or label.link is LabelLink.NEARBY:
        return False
    is_name = re.fullmatch(_NAME_OF_A_SECRET, value) is not None
    if label.link is LabelLink.SETTING:
        is_argument = line_rest.startswith((",", ")"))
        return len(value) >= 3 and not is_argument and not (is_name and "_" in value)
    if is_name or is_term(value):
        return False
    if label.link is LabelLink.VERB:
        return label.is_password and re.match(r"[.!,]|\s*$", line_rest) is not None
    is_variable = label.link is LabelLink.EQUALS and value.isidentifier() and "_" in value
    return not is_variable and re.fullmatch(r"\.?\s*(?:[#|(].*)?", line_rest) is not None


def _is_passphrase(line_rest: str, label: SecretLabel) -> bool:
    """Several plain words after a label: `Passphrase: correct horse battery staple`."""
    if not (label.is_password and label.link is LabelLink.COLON and label.starts_line):
        return False
    words = line_rest.split()
    if not 2 <= len(words) <= 8 or not all(map(str.isalpha, words)):
        return False
    ordinary_words = sum(re.fullmatch(_ORDINARY_WORD, word) is not None for word in words)
    return ordinary_words * 3 < len(words)


def _looks_random(value: str, label: SecretLabel) -> bool:
    """Whether no word, quantity or ordinary identifier is written like this."""
    is_tightly_named = label.is_unmistakable and label.link is not LabelLink.NEARBY
    chars_min = 4 if is_tightly_named else 7
    if len(value) < chars_min or re.fullmatch(_TECHNICAL_TERM, value):
        return False
    has_digit = re.search(r"\d", value) is not None
    if not re.search(r"[^\W\d_]", value):
        return has_digit and is_tightly_named
    has_symbol = re.search(r"[!@#$%^&+~]\w", value) is not None
    case_changes = len(re.findall("[a-z][A-Z]", value))
    return has_digit or has_symbol or (case_changes >= 3 and case_changes * 5 >= len(value))
