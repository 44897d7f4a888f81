"""An agent tries the first remedy that it recalls, and reports how that went. It uses a scratch vault.

python examples/outcomes/run.py
"""

import tempfile

from memvault import Vault

QUESTION = "what do we do when the checkout tests hang?"
WORKS = "When the checkout tests hang, remove the stale lock file."
FAILS = "When the checkout tests hang, run them again."

with tempfile.TemporaryDirectory() as home, Vault(home, workspace="shop") as vault:
    for note in (FAILS, WORKS, WORKS):
        vault.remember(note)
    print(f"Groups of duplicates folded: {len(vault.consolidate().folded)}")
    before = vault.recall(QUESTION)

    for attempt in range(1, 7):
        episode = vault.open_episode("Get the checkout tests to finish").id
        [remedy] = vault.recall(QUESTION, limit=1, episode=episode).results
        outcome = "success" if remedy.text == WORKS else "failure"
        vault.report_outcome(episode, outcome)
        print(f"{attempt}. {outcome}: {remedy.text}")

    print(f"Promoted: {vault.consolidate().promoted[0].text}")
    for result in vault.recall(QUESTION).results:
        print(f"{result.status}, {result.usefulness}: {result.text}")
    print(f"The first recall replays: {vault.replay(before.receipt).outcome}")
