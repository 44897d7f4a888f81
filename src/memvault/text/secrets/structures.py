"""The structures that hold secrets: columns of records and inserts, cookies, Kubernetes secrets."""

import re
from collections.abc import Iterator

from memvault.text.secrets.values import LINE_NUMBER, Span

_HEADER_CHARS_MAX = 400
_DELIMITERS = ",;\t|"
_TABLE_RULE = r"\n[ |:+]*+-[ |:+-]*+(?=\n|\Z)"
_COLUMN_NAME = r""" ?["`]?\ufeff?[^\W\d][\w ./()-]{0,40}["`]?\r?"""
_INSERT = r"(?i)insert into [^\s(]+ ?\(([^()]*)\Z"
_INSERTED_ROW = r"(?i)(?:[^()]{0,400}\)\s*values|\s*,)\s*\(((?:'[^'\n]*+'|\([^()]{0,80}\)|[^'()])++)\)"
_COOKIE_HEADER = (
    r"""(?:cookie[\\"'\]]{0,3} ?[:=,]|-cookie| -b )[ \\"'\[]{0,6}([\w.-]{1,64}=[^\n"'\\]{1,8000})"""
)
_COOKIE_SETTINGS = ("path", "domain", "expires", "max-age", "samesite")
_DATA_BLOCK = rf"(?m)^{LINE_NUMBER}( *+)(?:stringD|d)ata: *+\n((?:{LINE_NUMBER}\1 ++\S.*\n?)+)"
_DATA_OBJECT = r'"(?:stringD|d)ata": ?\{([^{}]*)\}'


def column_values(text: str, name_end: int) -> Iterator[Span]:
    """There are none unless the name heads a column of a table, of CSV or of an insert."""
    before = text[max(name_end - _HEADER_CHARS_MAX, 0) : name_end]
    if "into " in before.lower() and (insert := re.search(_INSERT, before)):
        yield from _inserted_values(text, name_end, insert[1].count(","))
        return
    line_end = text.find("\n", name_end, name_end + _HEADER_CHARS_MAX)
    before = before.rpartition("\n")[2]
    if line_end >= 0 and any(delimiter in before + text[name_end:line_end] for delimiter in _DELIMITERS):
        yield from _delimited_values(text, before, name_end, line_end)


def _delimited_values(text: str, before: str, name_end: int, line_end: int) -> Iterator[Span]:
    before, is_numbered = re.subn(rf"^{LINE_NUMBER}(?<=[\t→])", "", before)
    numbering = LINE_NUMBER * is_numbered  # A first column of numbers looks the same.
    header = before + text[name_end:line_end]
    delimiter = max(_DELIMITERS, key=header.count)
    names, rule = header.split(delimiter), re.compile(_TABLE_RULE).match(text, line_end)
    if delimiter == "|" and rule:
        line_end = rule.end()
    elif not _is_header(names):
        return
    cell, column = rf'(?:"(?:[^"\n]|"")*+"|[^{delimiter}\n]*+)', before.count(delimiter)
    cells = (f" *+({cell})" if index == column else f" *+{cell}" for index in range(len(names)))
    row = re.compile(rf"\n{numbering}{re.escape(delimiter).join(cells)}(?![^\r\n])")
    while match := row.match(text, line_end):
        yield match.span(1)
        line_end = match.end()


def _inserted_values(text: str, position: int, column: int) -> Iterator[Span]:
    while row := re.compile(_INSERTED_ROW).match(text, position):
        values = list(re.compile(r"(?:'[^'\n]*+')++|[^\s,'(]++(?:\([^()]*\))?").finditer(text, *row.span(1)))
        if column < len(values) and values[column][0].startswith("'"):
            yield values[column].span()
        position = row.end()


def _is_header(names: list[str]) -> bool:
    """Rather than a sentence with commas."""
    words_max = 1 if any(name.startswith(" ") for name in names) else 4
    are_names = all(re.fullmatch(_COLUMN_NAME, name) and len(name.split()) <= words_max for name in names)
    return len(names) > 1 and are_names and not names[-1].endswith(".")


def cookies(text: str, folded: str) -> Iterator[Span]:
    """Those that are long enough to stand for a session: `theme=dark` stays."""
    if "cookie" not in folded and " -b " not in folded:
        return
    for header in re.finditer(_COOKIE_HEADER, folded):
        for pair in re.compile(r"(?<![\w.-])([\w.-]++)=([^\s;,]{12,})").finditer(folded, *header.span(1)):
            if pair[1] not in _COOKIE_SETTINGS and not re.search(r"[({]", pair[2]):
                yield pair.span(2)


def secret_data(text: str) -> Iterator[Span]:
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
