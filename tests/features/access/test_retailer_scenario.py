"""Runs examples/retailer as a user would: its own server, the real models, no provider."""

import subprocess
import sys

from tests.support.cli import WITHOUT_ROOT_POWERS
from tests.support.folders import REPOSITORY

EXPECTED = """\
(a) The field is: minor_units
(a) The snapshots say: amount_cents, minor_units
(b) Logs are kept for: 90 days
(b) On 8 April it was: 30 days
(c) The spec rests on: shop/contracts/agreement.md, shop/docs/api.md
(c) The spec is: needs_review
(c) Once approved, the same id is: fresh
(d) The answer is: conflicting
(d) shop/docs/api.md is preferred to shop/support/ticket.md: direct_note outranks email
(e) With its folder unreadable, the agreement is: unavailable
(f) Forgetting the agreement: refused. A legal hold on shop/contracts/agreement.md blocks this. \
`memvault hold --release` lifts it.
(f) The email agent is told: no_evidence
(g) The old fee is: do_not_use
(g) Recalled from the price sheet: none
(h) A claim made of the vendor's order is: waiting
(h) Claims about the customer list: none
(h) Its words are only a quote from: shop/vendor/note.md
(i) Recall shows: Sandbox login: password=[secret]
(j) The type device is: experimental
(j) Claims in a plain recall: none
(j) Claims when it is asked for: countertop terminal
(k) Sending at once: refused. The action is waiting, not confirmed.
(k) Sending once confirmed: allowed
(k) Sending again: refused. The action is used, not confirmed.
The vault is intact.
"""


def test_a_week_of_a_payment_integration(embedder, entailer, home):
    command = [*WITHOUT_ROOT_POWERS, sys.executable, REPOSITORY / "examples" / "retailer" / "run.py"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    assert sorted(done.stdout.splitlines(), key=lambda line: line[:3]) == EXPECTED.splitlines()
    assert not home.exists()
