"""How long the way of one warm request is: the source files that it runs code in, and its SQL statements.

The counts do not depend on the machine. They are taken in this thread, from the library's method down.

python -m bench.paths [--conversations 0] [--show]
"""

import argparse
import asyncio
import json
import sqlite3
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from types import FrameType
from typing import NamedTuple

import memvault
from memvault import Conversations, Vault

PACKAGE = Path(memvault.__file__).parent
NOTES = Path(__file__).parents[1] / "examples" / "notes"
TURNS = (
    ("prompt", "Always store prices in cents, never as floats."),
    ("reply", "Done. Prices are now integers in cents."),
    ("prompt", "From now on, use pnpm rather than npm in this project."),
    ("reply", "I have switched the scripts to pnpm."),
)


class Trace(NamedTuple):
    files: list[str]
    """In the order in which they were first entered."""
    statements: Counter[str]
    """By the store's functions that ran them."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=0, help="other ones that the vault holds")
    parser.add_argument("--show", action="store_true", help="name the files and who runs the statements")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, Vault(home, workspace="shop") as vault:
        asyncio.run(converse(home, options.conversations))
        fill(vault)
        figures = {name: traced(request) for name, request in requests(vault).items()}
    for name, (files, statements) in figures.items():
        shown = {"in": files, "by": statements} if options.show else {}
        counts = {"request": name, "files": len(files), "statements": statements.total()}
        print(json.dumps(counts | shown, indent=2 if options.show else None))


def fill(vault: Vault) -> None:
    """The example notes, and one earlier session."""
    vault.import_paths(NOTES)
    place = {"workspace": "shop", "session": "past", "agent": "codex", "time": datetime.now(UTC).isoformat()}
    vault.capture(
        [place | {"id": f"e{n}", "kind": kind, "text": text} for n, (kind, text) in enumerate(TURNS)]
    )
    vault.run_jobs()


async def converse(home: str, conversations: int) -> None:
    async with Conversations(home, workspace="chats") as chats:
        for number in range(conversations):
            await chats.create(f"chat-{number}")


def requests(vault: Vault) -> dict[str, Callable[[], object]]:
    sessions = (f"session-{number}" for number in count())

    def context(occasion: str, prompt: str | None = None) -> object:
        return vault.session_context(next(sessions), agent="codex", occasion=occasion, prompt=prompt)

    return {
        "recall, 1 result": lambda: vault.recall("when are deploys frozen?", limit=1),
        "recall": lambda: vault.recall("when are deploys frozen?"),
        "session start": lambda: context("start"),
        "prompt": lambda: context("prompt", "Add a discount to the prices in the cart."),
    }


def traced(request: Callable[[], object]) -> Trace:
    """Its third run, when all that it needs is loaded."""
    files: dict[str, None] = {}
    statements: Counter[str] = Counter()

    def note(frame: FrameType, event: str, called: object) -> None:
        if event == "call" and (name := own_file(frame)):
            files[name] = None
        elif event == "c_call" and is_statement(called):
            statements[" < ".join(list(callers(frame))[:4])] += 1

    request()
    request()
    sys.setprofile(note)
    try:
        request()
    finally:
        sys.setprofile(None)
    return Trace(list(files), statements)


def is_statement(called: object) -> bool:
    is_of_connection = isinstance(getattr(called, "__self__", None), sqlite3.Connection)
    return is_of_connection and getattr(called, "__name__", "").startswith("execute")


def own_file(frame: FrameType) -> str | None:
    path = Path(frame.f_code.co_filename)
    return str(path.relative_to(PACKAGE)) if path.is_relative_to(PACKAGE) else None


def callers(frame: FrameType | None) -> Iterator[str]:
    """The public functions that led here, the innermost first."""
    while frame:
        name, function = own_file(frame), frame.f_code.co_name
        if name and not name.endswith("database.py") and function[0].isalpha():
            yield function
        frame = frame.f_back


if __name__ == "__main__":
    main()
