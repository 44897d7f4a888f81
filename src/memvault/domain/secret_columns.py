"""The values under a column's name: in a Markdown or SQL shell's table, in CSV, or in an SQL insert."""

import re
from collections.abc import Iterator

from memvault.domain.secret_values import LINE_NUMBER, Span

_HEADER_CHARS_MAX = 400
_DELIMITERS = ",;\t"
_TABLE_RULE = r"[ |:+]*+-[ |:+-]*+(?:\n|\Z)"
_TABLE_BODY = rf".{{0,400}}\n{_TABLE_RULE}((?:(?!{_TABLE_RULE})(?=.*\|).*\n?)*)"
_COLUMN_NAME = r""" ?["`]?\ufeff?[^\W\d][\w ./()-]{0,40}["`]?\r?"""
_INSERT = r"(?i)insert into [^\s(]+ ?\(([^()]*)\Z"
_INSERTED_ROW = r"(?i)(?:[^()]{0,400}\)\s*values|\s*,)\s*\(((?:'[^'\n]*+'|\([^()]{0,80}\)|[^'()])++)\)"


def table_cells(text: str, name_end: int) -> list[int] | None:
    """Where each cell below the name starts. `None` if the name heads no table."""
    body = re.compile(_TABLE_BODY).match(text, name_end)
    if not body:
        return None
    columns_after = text[name_end : text.index("\n", name_end)].count("|")
    starts, row_start = [], body.start(1)
    for row in body[1].split("\n"):
        cells = row.split("|")
        if len(cells) > columns_after:
            starts.append(row_start + len(row) - len("|".join(cells[-columns_after - 1 :]).lstrip()))
        row_start += len(row) + 1
    return starts


def column_values(text: str, name_end: int) -> Iterator[Span]:
    """Without their quotes. There are none unless the name heads a column of CSV or of an insert."""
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
    names = header.split(delimiter)
    if len(names) < 2 or not all(re.fullmatch(_COLUMN_NAME, name) for name in names):
        return
    words_max = 1 if f"{delimiter} " in header else 4
    if any(len(name.split()) > words_max for name in names) or header.endswith("."):  # A sentence.
        return
    cell, column = rf'(?:"(?:[^"\n]|"")*+"|[^{delimiter}\n]*+)', before.count(delimiter)
    cells = (f" ?({cell})" if index == column else f" ?{cell}" for index in range(len(names)))
    row = re.compile(rf"\n{numbering}{delimiter.join(cells)}(?![^\r\n])")
    while match := row.match(text, line_end):
        yield _unquoted(text, *match.span(1))
        line_end = match.end()


def _inserted_values(text: str, position: int, column: int) -> Iterator[Span]:
    while row := re.compile(_INSERTED_ROW).match(text, position):
        values = list(re.compile(r"(?:'[^'\n]*+')++|[^\s,'(]++(?:\([^()]*\))?").finditer(text, *row.span(1)))
        if column < len(values) and values[column][0].startswith("'"):
            yield _unquoted(text, *values[column].span())
        position = row.end()


def _unquoted(text: str, start: int, end: int) -> Span:
    end -= text.endswith("\r", start, end)
    is_quoted = end - start > 1 and text[start] == text[end - 1] and text[start] in "\"'"
    return start + is_quoted, end - is_quoted
