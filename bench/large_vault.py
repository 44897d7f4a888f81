"""A vault of many memories, built in minutes: generated notes are imported, and left unembedded.

python -m bench.large_vault HOME [--memories 100000]
"""

import argparse
import random
from pathlib import Path

from memvault import Vault
from memvault.domain.reading import Format
from memvault.protocol.base import DEFAULT_WORKSPACE
from memvault.protocol.importing import COMMIT, COMMIT_FILES_MAX, CommitRequest, StagedFile

MEMORIES = 100_000
MEMORIES_A_NOTE = 50

_TEAMS = ("billing", "search", "checkout", "storage", "mobile", "support", "identity", "shipping")
_DEEDS = ("reviews", "restarts", "archives", "measures", "migrates", "rotates", "audits", "throttles")
_THINGS = ("queue", "ledger", "cache", "gateway", "index", "invoice run", "replica", "dashboard")
_OCCASIONS = ("on Mondays", "before a release", "after an outage", "each quarter", "at night", "on request")


def build_vault(home: Path, memories: int = MEMORIES) -> None:
    """The same text on every run. The embedding jobs wait, so `memvault jobs` can finish them."""
    notes = [
        range(first, min(first + MEMORIES_A_NOTE, memories)) for first in range(0, memories, MEMORIES_A_NOTE)
    ]
    added = 0
    with Vault(home, workspace=DEFAULT_WORKSPACE) as vault:
        for first in range(0, len(notes), COMMIT_FILES_MAX):
            files = tuple(_staged(vault, numbers) for numbers in notes[first : first + COMMIT_FILES_MAX])
            reply = vault.backend.call(COMMIT, CommitRequest(import_id="large-vault", files=files))
            added += sum(file.passages_added for file in reply.files)
    assert added == memories, f"the notes gave {added} memories"


def _staged(vault: Vault, numbers: range) -> StagedFile:
    label = f"runbooks/{numbers.start:07}.md"
    preview = vault.backend.stage("".join(map(_section, numbers)).encode(), Format.MARKDOWN)
    return StagedFile(location=f"file:///{label}", label=label, format=Format.MARKDOWN, sha256=preview.sha256)


def _section(number: int) -> str:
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
