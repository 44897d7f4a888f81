"""Someone who holds an export, and guesses the forgotten text right, learns nothing from it."""

import hashlib
import re

from memvault import Vault
from memvault.app.forgetting.bars import bar_id
from memvault.domain.attestation import evidence_digest
from memvault.domain.claim import Claim
from memvault.domain.events import event_id
from memvault.domain.forgetting import Purge
from memvault.domain.session import SessionEvent
from tests.support.vaults import actions, opened, texts

PIN = "The card's PIN is 4921."
OTHER = "The bank opens at nine."


def said(text):
    place = {"workspace": "default", "session": "s", "agent": "codex", "time": "2026-01-01"}
    return place | {"id": event_id("s", "prompt", text), "kind": "prompt", "text": text}


def test_an_export_holds_nothing_that_was_computed_from_forgotten_text(vault, notes, tmp_path):
    store, ledger = opened(vault).store, opened(vault).ledger
    workspace = store.workspace_id("default")
    vault.import_paths(notes.write("bank.md", f"{PIN}\n\n{OTHER}\n"), notes.write("pin.md", f"{PIN}\n"))
    sibling = vault.recall(OTHER).results[0].id
    hours = vault.remember(OTHER, subject="bank", key="opens", value="nine", cites=sibling).id
    claim = vault.remember(PIN, subject="card 4921", key="pin", value="4921").id
    vault.capture([said(PIN), said("The branch is in Lyon.")])
    telltales = {ledger.latest(Claim, claim).parent, evidence_digest(ledger.latest(Claim, hours).record)}
    telltales.add(next(ledger.current(SessionEvent, workspace)).subject)
    for source in vault.list_sources():
        digest = source.snapshot
        telltales |= {
            digest,
            store.snapshots.id_of(source.id, digest),
            bar_id(opened(vault), workspace, digest),
        }
    assert hashlib.sha256(f"{PIN}\n".encode()).hexdigest() in telltales

    for target in ("pin.md", claim):
        vault.forget(target, confirm=target)
    *_, last = ledger.current(Purge, workspace)
    telltales.update(last.record.words.marks)
    vault.export(out := tmp_path / "out")

    exported = "\n".join(f"{path} {path.read_text()}" for path in out.rglob("*") if path.is_file())
    assert telltales.isdisjoint(re.findall(r"\w+", exported))
    with Vault(tmp_path / "new") as new:
        new.load_export(out)
        assert new.inspect(hours).memory.text == OTHER
        assert set(actions(new.import_paths(notes)).values()) == {"skipped"}
        assert new.capture([said(PIN)]).events[0].outcome == "duplicate"
        assert not [text for text in texts(new.recall("card PIN")) if "4921" in text]
