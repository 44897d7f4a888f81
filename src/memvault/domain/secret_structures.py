"""Finding secrets by their place: in a cookie, in a Kubernetes secret, or among a command's arguments."""

import re
from binascii import a2b_base64
from collections.abc import Iterator

from memvault.domain.secret_values import LINE_NUMBER, MASK, Span, is_placeholder

_LINE_CHARS_MAX = 300
_ARGUMENT = r"""(?:'([^'\n]+)'|\\?"([^"\n\\]+)\\?"|([^\s'"`\\-][^\s'"`\\]*))"""
_A_USER = r"(?<!\]) (?:-[uU]|--user(?:name)?)[ =]?[\w'\"$]"

# A short option means a password to some programs only: the option, what precedes it, and what it takes.
_OPTIONS = (
    (" -a ", r"\b(?:redis|valkey|keydb)-cli\b", _ARGUMENT),
    (" -w ", r"\bldap[a-z]+ |-password ", _ARGUMENT),
    (" -P ", r"\b(?:sqlcmd|bcp|zip|unzip|ipmitool|mosquitto_[ps]ub)\b", _ARGUMENT),
    (" -p ", rf"\blogin\b|\bmongo|^(?!.*(?:mysql|maria|docker|podman|ssh|psql|pg_)).*{_A_USER}", _ARGUMENT),
    (" -p", r"\b(?:7za?|rar|unrar|mysql[a-z]+) ", _ARGUMENT),
    (" -N ", r"\bssh-keygen ", _ARGUMENT),
    (" --from-literal", r"\bsecret ", rf"[ =][\w.-]{{1,64}}={_ARGUMENT}"),
    (" -u ", r"\blftp ", rf"[^\s,]{{1,64}},{_ARGUMENT}"),
    (" -U ", r"\b(?:smb[a-z]+|rpcclient) ", rf"[^\s%]{{1,64}}%{_ARGUMENT}"),
    (" -b", r"\bhtpasswd\b", rf"[A-Za-z]{{0,4}} (?:-\w )?\S{{1,200}} \S{{1,64}} {_ARGUMENT}"),
)
_OPTION_LETTERS = {option[2] for option, _, _ in _OPTIONS}
_PIPED = r"""(?:echo|printf) (?:-n )?["']?(?:[\w.-]+:)?([^\s'"|]+)["']? ?\|[^|]*\Z"""
# What gives a password away after the fact, and the line up to there.
_FOLLOWERS = {
    "-stdin": _PIPED,
    "chpasswd": _PIPED,
    "sudo -S": _PIPED,
    " -AsPlainText": r"""["']([^"']+)["'] \Z""",
    "@tcp(": r"\w:([^\s:]+)@\Z",
}
_COOKIE_HEADER = (
    r"""(?:cookie[\\"'\]]{0,3} ?[:=,]|-cookie| -b )[ \\"'\[]{0,6}([\w.-]{1,64}=[^\n"'\\]{1,8000})"""
)
_COOKIE_SETTINGS = ("path", "domain", "expires", "max-age", "samesite")
_DATA_BLOCK = rf"(?m)^{LINE_NUMBER}( *+)(?:stringD|d)ata: *+\n((?:{LINE_NUMBER}\1 ++\S.*\n?)+)"
_DATA_OBJECT = r'"(?:stringD|d)ata": ?\{([^{}]*)\}'
_ENCODED_ARMOUR = "LS0tLS1CRUdJTi"  # `-----BEGIN` in base64.


def placed_secrets(text: str, folded: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each. `folded` is `text` in lower case, with the same offsets."""
    for kind, spans in (
        ("password", _option_values(text)),
        ("password", _followed_passwords(text)),
        ("cookie", _cookies(text, folded)),
        ("Kubernetes secret", _secret_data(text)),
        ("private key", _encoded_keys(text)),
    ):
        for start, end in spans:
            if not is_placeholder(text[start:end]) and MASK not in text[start:end]:
                yield kind, start, end


def _positions(text: str, cue: str) -> Iterator[int]:
    position = text.find(cue)
    while position >= 0:
        yield position
        position = text.find(cue, position + 1)


def _line_through(text: str, position: int) -> str:
    """With the lines that it continues."""
    return text[max(position - _LINE_CHARS_MAX, 0) : position + 1].replace("\\\n", "  ").rpartition("\n")[2]


def _option_values(text: str) -> Iterator[Span]:
    for position in _positions(text, " -"):
        if text[position + 2 : position + 3] not in _OPTION_LETTERS:
            continue
        for option, program, argument in (each for each in _OPTIONS if text.startswith(each[0], position)):
            before = _line_through(text, position)
            command = before.rpartition("|")[2].rpartition("&&")[2].rpartition(";")[2]
            value = re.search(program, command) and re.compile(argument).match(text, position + len(option))
            if value and not re.fullmatch(
                r"[\d:.]{1,5}(?::[\d:.]+)?", value[value.lastindex or 0]
            ):  # A port.
                yield value.span(value.lastindex or 0)


def _followed_passwords(text: str) -> Iterator[Span]:
    for follower, line in _FOLLOWERS.items():
        for position in _positions(text, follower):
            start = position + 1 - len(_line_through(text, position))
            if password := re.compile(line).search(text, start, position + 1):
                yield password.span(1)


def _cookies(text: str, folded: str) -> Iterator[Span]:
    """Those that are long enough to stand for a session: `theme=dark` stays."""
    if "cookie" not in folded and " -b " not in folded:
        return
    for header in re.finditer(_COOKIE_HEADER, folded):
        for pair in re.compile(r"(?<![\w.-])([\w.-]++)=([^\s;,]{12,})").finditer(folded, *header.span(1)):
            if pair[1] not in _COOKIE_SETTINGS and not re.search(r"[({]", pair[2]):
                yield pair.span(2)


def _secret_data(text: str) -> Iterator[Span]:
    """Every value of a Kubernetes secret, whatever its name."""
    if "Secret" not in text or "kind" not in text:
        return
    for document in re.finditer(r"(?s).+?(?:\n---|\Z)", text):
        if not re.search(r'kind"?: ?"?Secret\b', document[0]):
            continue
        for block in re.compile(_DATA_BLOCK).finditer(text, *document.span()):
            values = re.compile(r""": ++["']?([^\s"'|>][^\n"']*)""").finditer(text, *block.span(2))
            yield from (value.span(1) for value in values)
        for block in re.compile(_DATA_OBJECT).finditer(text, *document.span()):
            yield from (
                value.span(1) for value in re.compile(r': ?"([^"\n]+)"').finditer(text, *block.span(1))
            )


def _encoded_keys(text: str) -> Iterator[Span]:
    if _ENCODED_ARMOUR not in text:
        return
    for encoded in re.finditer(rf"({_ENCODED_ARMOUR}[A-Za-z0-9+/]{{38}})[A-Za-z0-9+/]*=*", text):
        if b"PRIVATE" in a2b_base64(encoded[1]):
            yield encoded.span()
