"""A vault of many memories, built in minutes: generated notes are imported, and left unembedded.

python -m bench.large_vault HOME [--memories 100000]
"""

import argparse
import random
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from memvault import Vault
from memvault.core.sources.api import COMMIT, COMMIT_FILES_MAX, CommitRequest, StagedFile
from memvault.domain.operation import DEFAULT_WORKSPACE
from memvault.domain.reading import Format

MEMORIES = 100_000
MEMORIES_A_NOTE = 50

_TEAMS = ("billing", "search", "checkout", "storage", "mobile", "support", "identity", "shipping")
_DEEDS = ("reviews", "restarts", "archives", "measures", "migrates", "rotates", "audits", "throttles")
_THINGS = ("queue", "ledger", "cache", "gateway", "index", "invoice run", "replica", "dashboard")
_OCCASIONS = ("on Mondays", "before a release", "after an outage", "each quarter", "at night", "on request")


def build_vault(home: Path, memories: int = MEMORIES) -> None:
    """The same text on every run. The embedding jobs wait, so `memvault jobs` can finish them."""
    starts = range(0, memories, MEMORIES_A_NOTE)
    notes = ("".join(map(section, range(first, min(first + MEMORIES_A_NOTE, memories)))) for first in starts)
    with Vault(home, workspace=DEFAULT_WORKSPACE) as vault:
        added = import_notes(vault, notes)
    assert added == memories, f"the notes gave {added} memories"


def import_notes(vault: Vault, notes: Iterable[str]) -> int:
    """With no file on disk and no job run. Returns the passages added."""
    staged, added = (_staged(vault, number, text) for number, text in enumerate(notes)), 0
    while files := tuple(islice(staged, COMMIT_FILES_MAX)):
        reply = vault.backend.call(COMMIT, CommitRequest(import_id="large-vault", files=files))
        added += sum(file.passages_added for file in reply.files)
    return added


def _staged(vault: Vault, number: int, text: str) -> StagedFile:
    label = f"runbooks/{number * MEMORIES_A_NOTE:07}.md"
    preview = vault.backend.stage(text.encode(), Format.MARKDOWN)
    return StagedFile(location=f"file:///{label}", label=label, format=Format.MARKDOWN, sha256=preview.sha256)


def section(number: int) -> str:
    pick = random.Random(number).choice
    rules = (
        f"The {pick(_TEAMS)} team {pick(_DEEDS)} {pick(_THINGS)} {number} {pick(_OCCASIONS)}."
        for _ in range(3)
    )
    return f"## Rule {number}\n\n{' '.join(rules)}\n\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--memories", type=int, default=MEMORIES)
    options = parser.parse_args()
    build_vault(options.home, options.memories)


if __name__ == "__main__":
    main()
