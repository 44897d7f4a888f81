"""Finding passwords that no name announces, by their shape and their neighbourhood.

The less a word is like language or code, the less its neighbourhood has to say.
"""

import re
from collections.abc import Iterator

from memvault.text.secrets.randomness import is_jumble, is_public
from memvault.text.secrets.values import LINE_NUMBER, Span, is_placeholder, is_term

_CONTEXT_CHARS = 120
_CHAR = r"[\w!#$%^&*+~?@.-]"
_WORD_WITH_DIGIT = rf"(?<!{_CHAR})(?=[A-Za-z_!#$%^&*+~?@.-]*+\d){_CHAR}{{8,64}}+(?!{_CHAR})"
_PARTS = r"(?<=[:/])(.+)@[a-z][\w.-]+|(?:(?<= )-[A-Za-z])?(.+?)[.?]*"
"""The word without a host after it, an option before it, or the end of a sentence."""
_NOTATION = r"\w\.[A-Za-z]|%[0-9A-F]{2}|%\d*[sdr]\b|[#@]v?\d+\Z|\A[\W_]|[*+^?].*[*+^?]"
"""A file or a dotted name, an escape, a format, a reference, a variable, or a formula."""

_TALK = (
    r"(?i)pass(?!e[ds]|ing|\n)|\bpw|secret|token|cred|auth(?!or)|crypt|key\b|log ?in|sign.in|user|admin|root"
)
_ARGUMENT = r"""(?x)
    (?: \s (?:-[A-Za-z][ ]? | /\w+:) ["']?  # Of a short option,
      | (?:\A|\$[ ]) [a-z][\w.-]* (?:[ ][\w./:@=-]+){0,6} [ ] (?:\w+[/:,])? ["']?  # of a command,
      | [\w"'], [ ]? ["'] | [\w"'][ ]" ) \Z  # or of a call.
"""
_FIELD = r"(?:\A|[\s\"'])[^\s:;,|]+[:;,|\t](?:\S*[:;,|\t])?\Z"

_SIGNS_IN = r"""(?:(?<!\]) (?:-[uUD]|--user(?:name)?)[ =]?[\w'"$]|\blogin\b|\wpass |-cli\b)[^|;&]*\Z"""
_OPTION = r"""(?x) [ ]- (?: (?P<named> [uU][ ]? ["']? (?P<name>[\w.@-]{1,64}) [:%,] (?!//|(?P=name)\b) )
                          | (?P<apart> [pP][ ] | [wa][ ](?![a-z]{1,5}\b) ) | p(?!ass|ort) )
    (?: '([^'\n]+)' | "([^"\n]+)" | ([^\s'"`\\-][^\s'"`\\]*) )
"""
_DIRECTIVE = rf"""(?m)^{LINE_NUMBER}[ \t]*+[\w.-]{{4,40}}(?:pass|auth|pw) ([^\s'"`]{{6,200}}+) *$"""


def unnamed_passwords(text: str) -> Iterator[Span]:
    for word in re.finditer(_WORD_WITH_DIGIT, text):
        if parts := re.compile(_PARTS).fullmatch(text, *word.span()):
            span = parts.span(parts.lastindex or 0)
            if _is_password(text, *span):
                yield span


def option_passwords(text: str) -> Iterator[Span]:
    """Where a command signs in, even a plain word after `-p` or `-u name:` is its password."""
    for option in re.finditer(_OPTION, text) if " -" in text else ():
        value, start = option[option.lastindex or 0], option.start()
        command = text[max(start - 2 * _CONTEXT_CHARS, 0) : start].replace("\\\n", " ").rpartition("\n")[2]
        if is_placeholder(value) or is_term(value) or re.fullmatch(r"[\d:.]{1,5}(?::.+)?", value):  # A port.
            continue
        if re.search(r"\b\w*(?:sql|db)\w* (?:-|\Z)[^|;&]*\Z", command):  # Its last word may be a database.
            is_password = not (option["apart"] and re.fullmatch("[a-z_]{1,9}", value))
        elif option["named"]:  # A short word may be a group or a branch, unless there is an address.
            line = command + text[option.end() : option.end() + _CONTEXT_CHARS].partition("\n")[0]
            is_password = not re.fullmatch("[a-z]{1,7}", value) or bool(re.search(r"://|\w\.\w", line))
        else:
            is_password = bool(option["apart"] and re.search(_SIGNS_IN, command + " "))
        if is_password:
            yield option.span(option.lastindex or 0)


def directive_passwords(text: str) -> Iterator[Span]:
    """A line of two words, of which the first is a compound such as `requirepass`."""
    return (line.span(1) for line in re.finditer(_DIRECTIVE, text) if not is_term(line[1]))


def _is_password(text: str, start: int, end: int) -> bool:
    word = text[start:end]
    if len(word) < 8 or re.search(_NOTATION, word) or not re.search(r"\d", word):
        return False
    is_loud = _is_loud(word)
    if not (is_loud or _mixes_styles(word) or is_jumble(word)):
        return False
    before, after = text[max(start - _CONTEXT_CHARS, 0) : start], text[end : end + _CONTEXT_CHARS]
    if before.endswith(("\\", "[")) or (not after.startswith("@") and is_public(word, before, after)):
        return False
    if is_loud or re.search(_TALK, before + after):
        return True
    line = before.rpartition("\n")[2]
    is_placed = not word.isalnum() and _mixes_styles(word)  # `Report2024` is as likely a file.
    return is_placed and bool(re.search(_ARGUMENT, line) or re.search(_FIELD, line))


def _is_loud(word: str) -> bool:
    """Both cases, and a sign that neither names nor words have: `Tr0ub4dor&3`."""
    return all(re.search(each, word) for each in ("[a-z]{2}", "[A-Z]", "[!#$%&@]"))


def _mixes_styles(word: str) -> bool:
    """A name in code keeps to one style. Rules for passwords breed `Blue-horse42` and `Summer2024`."""
    return re.fullmatch(r"[A-Z][a-z]{2,}(?:(?:[_.*+-][A-Za-z][a-z]{2,})+\d+|\d{4})", word) is not None
