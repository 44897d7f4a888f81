"""Finding the secrets of a text by all the rules, and masking them.

All imported text passes through here, so a pattern is compiled and tried only where `str.find` has met
its cue. To stay linear on hostile text, each pattern either is bounded or stops before the next cue.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memvault.text.secrets.labels import labelled_secrets
from memvault.text.secrets.passwords import directive_passwords, option_passwords, unnamed_passwords
from memvault.text.secrets.randomness import long_runs, random_tokens
from memvault.text.secrets.structures import cookies, secret_data
from memvault.text.secrets.values import MASK, Span, is_placeholder

__all__ = ["MASK", "RULES_VERSION", "Secret", "find_secrets", "mask_name", "mask_secrets", "with_masks"]

RULES_VERSION = 3
"""Raise it when the rules find more. Each vault then masks what it already holds."""


class Secret(NamedTuple):
    """Where a secret stands in a text."""

    kind: str
    start: int
    end: int


class _Shape(NamedTuple):
    kind: str
    cues: tuple[str, ...]
    rest: str
    """What follows the cue. If it has a group, that alone is the secret."""


_CUE_CHARS_MAX = 24
_URLSAFE = "[A-Za-z0-9_-]"
# An escape or a terminal colour code may come right before a key.
_WORD_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"

_VENDOR_KEYS = (
    _Shape("memvault token", ("mv_",), rf"[0-9a-f]{{16}}_{_URLSAFE}{{43,}}"),
    _Shape("AWS key", ("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    _Shape("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"[A-Za-z0-9_]{20,}"),
    _Shape("GitLab token", ("glpat-", "glrt-", "gldt-", "glptt-"), rf"{_URLSAFE}{{20,}}(?:\.\w\w\.\w+)?"),
    _Shape("Anthropic key", ("sk-ant-",), rf"{_URLSAFE}{{16,}}"),
    _Shape("OpenAI key", ("sk-",), rf"(?!(?:[a-z]{{1,12}}-){{3}}){_URLSAFE}{{20,}}"),
    _Shape("Slack token", ("xox",), r"[abeprs]-[A-Za-z0-9-]{10,}"),
    _Shape("Slack token", ("xapp-",), r"\d-[A-Za-z0-9-]{10,}"),
    _Shape("Stripe key", ("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"), r"[A-Za-z0-9]{16,}"),
    _Shape("Google key", ("AIza", "GOCSPX-", "ya29."), rf"{_URLSAFE}{{28,}}(?:\.{_URLSAFE}+)*"),
    _Shape("Hugging Face token", ("hf_",), r"[A-Za-z0-9]{30,}"),
    _Shape("npm token", ("npm_",), r"[A-Za-z0-9]{30,}"),
    _Shape("PyPI token", ("pypi-Ag",), rf"{_URLSAFE}{{30,}}"),
    _Shape("SendGrid key", ("SG.",), rf"{_URLSAFE}{{20,}}+\.{_URLSAFE}{{30,}}"),
    _Shape("age key", ("AGE-SECRET-KEY-",), r"[A-Z0-9]{50,}"),
    _Shape("API key", ("gsk_", "xai-", "dop_v1_", "shpat_", "lin_api_", "ntn_"), r"[A-Za-z0-9]{30,}"),
    _Shape("API key", ("hvs.", "dckr_pat_", "tskey-"), rf"{_URLSAFE}{{24,}}"),
    _Shape("JWT", ("eyJ",), rf"{_URLSAFE}{{8,}}+(?:\.{_URLSAFE}*+){{1,3}}\.{_URLSAFE}+"),
    _Shape(
        "private key", ("LS0tLS1CRUdJTi",), r"\w{0,20}?(?:UFJJVkFU|BSSVZBVE|QUklWQVRF)[\w+/]*=*"
    ),  # In base64.
)

_USER_AND_PASSWORD = r"""[^\s/:?#"'<>\[\]]{0,256}+:(?!\d+[/?#,"'])([^\s/"<>]{1,256})@(?=[\w\[$<{])"""
_USER_AND_SLASHED_PASSWORD = r"""[^\s/:@"'<>\[\]]{1,64}+:(?!\d+\b)([^\s@"<>]{1,64}+)@(?=\w)"""
_IN_A_QUERY = r"(?:(?<=[?&]\w{3}=)|(?<=[?&]\w{4}=)|(?<=[&-]signature=))"
_QUERY_VALUE = _IN_A_QUERY + r"([\w%.~+/-]{12,}=*)"
_SCHEME = r"""[\\"'\]*]{0,3} ?[:=,][ \\"'`*]{0,6}(?:bearer|basic|token|bot|apikey) +"""
_CREDENTIAL = r"[a-z0-9._~+/-]"
_SQL_PASSWORD = (
    r"""(?:with \w{1,40} )?(?:by|as) (?:password )?\\?(?:'([^'\n]+)'|"([^"\n\\]+)|(\w*\d[\w#$]*+)(?=;))"""
)
_USER_THEN_PASSWORD = r"""["'][^"'\n]{1,80}["'], ?["']([^"'\n]{4,200})["']"""
_PIPED = r"""(?:-n )?["']?(?:[\w.-]{1,64}:)?([^\s'"|]{1,200}+)["']? ?\|[^|\n]{0,200}(?:passw|sudo -s)"""

# The grammars of URLs, headers, SQL, calls and pipes. They are matched against the text in lower case.
_CARRIERS = (
    _Shape("URL password", ("://",), _USER_AND_PASSWORD),
    _Shape("URL password", ("://",), _USER_AND_SLASHED_PASSWORD),
    _Shape("URL token", ("://",), r"((?=[a-z_-]*+\d)[\w-]{20,}+)(?::[^\s@/]{0,20})?@"),
    _Shape("URL token", ("key=", "auth=", "sig=", "code=", "signature="), _QUERY_VALUE),
    _Shape("URL token", ("/bot",), r"(\d+:[\w-]{30,})"),
    _Shape(
        "webhook", ("//hooks.", "/webhook"), r"[\w./-]{0,120}/((?![a-z]+[_-][a-z]+[_-])[\w-]{20,}+)(?![./])"
    ),
    _Shape("authorization", ("authorization",), rf"{_SCHEME}({_CREDENTIAL}{{6,}}=*)"),
    _Shape("authorization", ("bearer ",), rf"(?=[a-z._~+/-]{{0,64}}\d)({_CREDENTIAL}{{12,}}=*)"),
    _Shape("authorization", ('"auth":',), r' ?"([a-z0-9+/]{16,}+=*)"'),
    _Shape("cookie", ("\ttrue\t", "\tfalse\t"), r"\d{1,18}\t[^\t\n]{1,64}\t(\S{12,})"),  # A cookie jar.
    _Shape("password", ("identified ",), _SQL_PASSWORD),
    _Shape(
        "password",
        (" password '",),
        r"(?<![a-z] the password ')([^'\s]+)'(?=;| *(?:\n|\Z|\"|valid|login|create|super))",
    ),
    _Shape("password", ("auth", "login", "credential"), rf"s?(?: ?= ?)?\( ?{_USER_THEN_PASSWORD}"),
    _Shape("password", ("host=", "jdbc:"), rf"""[^"'\n]{{1,200}}["'], ?{_USER_THEN_PASSWORD}"""),
    _Shape("password", ("echo ", "printf "), _PIPED),
)

_KEY_HEADER = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_KEY_FOOTER = r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_KEY_LINE = (
    r"""(?:[\s>"',#]++|\\++[nr])*"""
    r"(?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,200}|[A-Za-z0-9+/=]{16,}+|\\/[A-Za-z0-9+/=]*+)"
)
_KEY_LAST_LINE = r"(?:\n|\\+n)[ \t]*+[A-Za-z0-9+/=]++(?![^\n\\\"'])"


def find_secrets(text: str) -> list[Secret]:
    """The secret values in `text`, in order and without overlap."""
    runs = long_runs(text)
    found = _announced(text, runs)
    ends = {secret.end for secret in found}  # A name or an option shows best where its value starts.
    for kind, spans in (("random token", random_tokens(text, runs)), ("password", unnamed_passwords(text))):
        found += (Secret(kind, start, end) for start, end in spans if end not in ends)
    return _merged(found)


def mask_secrets(text: str) -> str:
    """`text` with `MASK` in place of each secret."""
    return with_masks(text, (secret[1:] for secret in find_secrets(text)))


def mask_name(name: str) -> str:
    """The same for a file's name or an id, which may well be random and must stay apart from others."""
    return with_masks(name, (secret[1:] for secret in _announced(name, long_runs(name))))


def with_masks(text: str, spans: Iterable[Span]) -> str:
    """Spans that overlap share one mask."""
    kept, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            kept.append(text[position:start])
        position = max(position, end)
    return MASK.join([*kept, text[position:]])


def _announced(text: str, runs: list[Span]) -> list[Secret]:
    """Those that a shape, a name or a place gives away."""
    folded = text.replace("İ", "I").lower()  # The one character that `lower` would make into two.
    found = [*_private_keys(text), *_vendor_keys(text, runs), *_carried_credentials(text, folded)]
    found += map(Secret._make, labelled_secrets(text, folded))
    for kind, spans in (
        ("password", option_passwords(text)),
        ("password", directive_passwords(text)),
        ("cookie", cookies(text, folded)),
        ("Kubernetes secret", secret_data(text)),
    ):
        found += (
            Secret(kind, a, b) for a, b in spans if not (is_placeholder(text[a:b]) or MASK in text[a:b])
        )
    return found


def _merged(found: list[Secret]) -> list[Secret]:
    merged: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):  # Stable: the most exact kind stays first.
        if merged and secret.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, secret.end))
        else:
            merged.append(secret)
    return merged


def _private_keys(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" not in text:
        return
    whole = rf"(?:(?!-----BEGIN |-----END ).){{1,20000}}{_KEY_FOOTER}"
    cut_short = rf"(?:{_KEY_LINE})+(?:{_KEY_LAST_LINE})?"
    for match in re.finditer(rf"{_KEY_HEADER}({whole}|{cut_short})", text, re.DOTALL):
        if not re.match(r"[`'\"]? (?:and|or|to|line|header)\b", match[1]):  # Prose about the format.
            yield Secret("private key", *match.span())


def _vendor_keys(text: str, runs: list[Span]) -> Iterator[Secret]:
    """Each holds a long run, so the text far from any need not be searched for their cues."""
    near_runs = " ".join(text[max(start - _CUE_CHARS_MAX, 0) : end] for start, end in runs)
    for kind, match in _matches(_VENDOR_KEYS, text, near_runs, _WORD_START) if runs else ():
        yield Secret(kind, *match.span(match.lastindex or 0))


def _carried_credentials(text: str, folded: str) -> Iterator[Secret]:
    for kind, match in _matches(_CARRIERS, folded, folded):
        start, end = match.span(match.lastindex or 0)
        if not is_placeholder(text[start:end]):
            yield Secret(kind, start, end)


def _matches(
    shapes: Iterable[_Shape], text: str, excerpt: str, before: str = ""
) -> Iterator[tuple[str, re.Match[str]]]:
    """Of the shapes whose cue is in `excerpt`, each with its kind."""
    for shape, cue in [(each, cue) for each in shapes for cue in each.cues if cue in excerpt]:
        pattern, position = re.compile(before + re.escape(cue) + shape.rest), text.find(cue)
        while position >= 0:
            if match := pattern.match(text, position):
                yield shape.kind, match
            position = text.find(cue, match.end() if match else position + 1)
