"""Someone who holds an export, and guesses the forgotten text right, learns nothing from it."""

import hashlib
import json
import re

from memvault import Vault
from memvault.core.sources.tombstones import tombstone_id
from memvault.domain.agents import event_id
from memvault.domain.claim import Claim, evidence_digest
from memvault.domain.forgetting import Purge
from memvault.domain.session import SessionEvent
from memvault.domain.source import Source
from tests.support.documents import make_pdf
from tests.support.folders import every_byte_under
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
            tombstone_id(opened(vault), workspace, digest),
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


def test_only_the_exporting_machine_can_know_a_forgotten_path(
    small, empty, notes, out, tmp_path, monkeypatch
):
    vault, label = opened(small), "notes/canary-folder/pay.md"
    source = vault.ledger.latest(Source, small.show_source(label).source.id)
    small.forget(label, confirm=label)
    small.export(out)
    for telltale in (source.parent, tombstone_id(vault, source.workspace, source.parent)):
        assert telltale.encode() not in every_byte_under(out)

    assert not empty.load_export(out).lacks_bars
    empty.export(again := tmp_path / "again")
    notes.write("canary-folder/pay.md", "The salary canary is higher now.\n")
    with Vault(tmp_path / "third") as third:
        third.load_export(again)
        assert actions(third.import_paths(notes))[label] == "skipped"
    monkeypatch.setattr("memvault.features.export.folder.machine_id", lambda: "another machine")
    with Vault(tmp_path / "elsewhere") as elsewhere:
        assert elsewhere.load_export(out).lacks_bars


def test_secrets_and_the_hashes_of_their_files_leave_only_when_asked_for(vault, empty, notes, out):
    key = f"-----BEGIN {'PRIVATE'} KEY-----\n" + f"{'canary9Z' * 8}\n" * 40 + f"-----END {'PRIVATE'} KEY-----"
    message = {"text": 'Say "DB_PASSWORD=canary-33" twice.', "api_token": "canary-44"}
    notes.write("chat.jsonl", json.dumps(message))
    for password in ("canary-1", "canary-2222"):
        notes.write("db.md", f"The shop has DB_PASSWORD={password} set.\n\n{key}\n\n{OTHER}\n")
        vault.import_paths(notes)
    vault.write_file("memories/till.md", "The till has DB_PASSWORD=canary-55 set.")
    vault.remember(OTHER, subject="bank", key="opens", value="nine", cites=vault.recall(OTHER).results[0].id)
    sources = [vault.show_source(label) for label in ("notes/db.md", "notes/chat.jsonl", "memories/till.md")]

    assert vault.export(out).masked == 3
    for telltale in ("canary", *(each.sha256 for source in sources for each in source.snapshots)):
        assert telltale.encode() not in every_byte_under(out)
    empty.load_export(out)
    assert empty.verify().ok
    (cited,) = empty.recall(OTHER).results[0].citations
    assert (
        empty.original("notes/db.md", cited.snapshot).decode().split("\n")[cited.locator.lines[0] - 1]
        == OTHER
    )
    empty.import_paths(notes)
    assert empty.original("notes/db.md") == (notes / "db.md").read_bytes()

    assert vault.export(out, with_secrets=True).masked == 0
    assert (out / "workspaces/default/originals/notes/db.md").read_bytes() == (notes / "db.md").read_bytes()


def test_the_vault_shows_no_hash_of_purged_bytes(vault, notes):
    vault.import_paths(notes.write("bank.md", f"{PIN}\n\n{OTHER}\n"))
    (source,) = vault.list_sources()
    sibling, pin = (vault.recall(each).results[0].id for each in (OTHER, PIN))
    hours = vault.remember(OTHER, subject="bank", key="opens", value="nine", cites=sibling)
    before = opened(vault).ledger.latest(Claim, hours.id).recorded_at
    vault.import_paths(notes.write("bank.md", f"{PIN}\n\n{OTHER}\n\nIt closes at five.\n"))
    purged = [each.sha256 for each in vault.show_source(source.id).snapshots]
    vault.forget(pin, confirm=pin)

    earlier = vault.recall(OTHER, known_at=before)
    shown = (earlier, vault.recall(OTHER), vault.inspect(hours.id), vault.show_source(source.id))
    assert [sha256 for sha256 in purged if sha256 in repr(shown)] == []
    assert OTHER.encode() in vault.original(source.id, earlier.results[0].citations[0].snapshot)


def test_a_pdf_shows_its_secret_in_no_picture_and_no_export(vault, empty, notes, out):
    for name, digits in (("a.pdf", "17"), ("b.pdf", "71")):
        vault.import_paths(notes.write(name, make_pdf([f"The shop has DB_PASSWORD=canary-{digits}y set."])))
    assert vault.draw_page("a.pdf", 1) == vault.draw_page("b.pdf", 1)
    vault.export(out)
    assert (
        out / "workspaces/default/originals/a.pdf.txt"
    ).read_text() == "The shop has DB_PASSWORD=[secret] set."
    assert not list(out.rglob("*.pdf"))
    empty.load_export(out)
    assert empty.recall("shop password").results[0].citations[0].locator.page == 1


def test_a_proof_leaves_out_a_chat_with_a_secret_in_a_field_that_is_not_read(vault, notes):
    vault.import_paths(notes.write("chat.jsonl", json.dumps({"text": OTHER, "api_token": "canary-44"})))
    assert [each.left_out for each in vault.prove("When does the bank open?").snapshots] == [
        "it holds a secret"
    ]
