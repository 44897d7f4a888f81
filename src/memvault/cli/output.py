"""Writing to the terminal. Stored text is shown as text: never as markup, never as control codes."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from memvault.errors import MemvaultError
from memvault.text.strings import counted as counted
from memvault.text.strings import when as when

if TYPE_CHECKING:
    from pydantic import BaseModel
    from rich.console import Console

Shown = TypeVar("Shown", bound="BaseModel")
Piece = str | tuple[str, str]
"""Text, or text and its style."""

_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def emit(reply: Shown, as_json: bool, render: Callable[[Shown], None]) -> None:
    if as_json:
        print_json(reply.model_dump(mode="json"))
    else:
        render(reply)


def print_json(document: Any, indent: int | None = 2) -> None:
    text = json.dumps(document, indent=indent, ensure_ascii=sys.stdout.encoding.lower() != "utf-8")
    print(_UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text), flush=True)


def say(*pieces: Piece, indent: int = 0, to_stderr: bool = False) -> None:
    from rich.text import Text

    margin = " " * indent
    line = Text(margin)
    for piece in pieces:
        text, style = (piece, "") if isinstance(piece, str) else piece
        line.append(printable(text).replace("\n", f"\n{margin}"), style)
    console(to_stderr).print(line, soft_wrap=True)


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        say(("Note: ", "yellow"), message, to_stderr=True)


def show_error(error: MemvaultError) -> None:
    say(("Error: ", "bold red"), str(error), to_stderr=True)
    if "--json" in sys.argv:
        print_json({"error": {"code": error.code, "message": str(error)}})


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(one_line("" if cell is None else str(cell))) for cell in row))
    console(False).print(table)


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    """For names, where a line break could pass for another row."""
    return printable(text).replace("\n", "\\n")


@cache
def console(to_stderr: bool) -> "Console":
    from rich.console import Console

    stream = sys.stderr if to_stderr else sys.stdout
    return Console(stderr=to_stderr, width=None if stream.isatty() else 1_000, highlight=False, markup=False)
