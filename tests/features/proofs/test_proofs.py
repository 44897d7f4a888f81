import base64
import json
from hashlib import sha256

import pytest

from memvault import check_proof
from memvault.domain.statements import inclusion_proofs, is_included, root
from memvault.errors import Damaged, InvalidInput, NewerFormat, NotFound
from memvault.features.proofs.api import signed_bytes

RULE = "Deploys are frozen on Fridays."
QUESTION = "when are deploys frozen?"
LEAVES = [bytes([number]) for number in range(18)]


@pytest.fixture
def bundle(vault, notes):
    vault.import_paths(notes.write("deploy.md", f"# Release\r\n\r\n{RULE}\r\n"))
    vault.remember("Deploys are frozen in December.", subject="deploys", key="frozen_in", value="December")
    return vault.prove(QUESTION).model_dump(mode="json")


def check(document):
    return check_proof(json.dumps(document), document["checkpoint"]["public_key"])


def test_inclusion_proofs_are_those_of_the_rfc_and_hold_for_one_leaf_alone():
    spans = {0: [(1, 2), (2, 4), (4, 7)], 4: [(5, 6), (6, 7), (0, 4)], 6: [(4, 6), (0, 4)]}
    expected = {index: [root(LEAVES[a:b]) for a, b in each] for index, each in spans.items()}
    assert inclusion_proofs(LEAVES[:7], spans) == expected
    for size in range(1, len(LEAVES)):
        top = root(LEAVES[:size])
        for index, proof in inclusion_proofs(LEAVES[:size], range(size)).items():
            holds = [at for at in range(-1, size + 1) if is_included(LEAVES[index], at, size, top, proof)]
            assert holds == [index]
            assert not is_included(b"other", index, size, top, proof)
            assert not is_included(LEAVES[index], index, size, top, [*proof, top])


def test_a_bundle_checks_with_the_public_key_alone(either_vault, notes):
    path = notes.write("deploy.md", f"{RULE}\n")
    either_vault.import_paths(path)
    proof = either_vault.prove(QUESTION)
    checked = check_proof(proof.model_dump_json(), either_vault.checkpoint().public_key)
    assert ([each.text for each in checked.sentences], checked.quotes_in_snapshots) == ([RULE], 1)
    assert proof.snapshots[0].content == path.read_bytes()
    with pytest.raises(Damaged, match="another key"):
        check_proof(proof.model_dump_json(), "00" * 32)
    with pytest.raises(NotFound, match="no_evidence"):
        either_vault.prove("how is a violin tuned?")


def test_a_change_after_signing_is_refused(bundle):
    assert check(bundle).attestations == 1
    with pytest.raises(Damaged, match="changed after signing"):
        check(bundle | {"question": "another?"})


def claim_in(document):
    return next(each for each in document["memories"] if each["attestations"])


def swap_file(document):
    content = b"Deploys are never frozen."
    document["snapshots"][0] |= {"content": base64.urlsafe_b64encode(content).decode()}
    return sha256(content).hexdigest()


@pytest.mark.parametrize(
    ("forge", "cause"),
    [
        (lambda d: d["memories"][0].update(text="Never."), "not its entry's"),
        (lambda d: d["memories"][0]["citations"][0].update(quote="Never."), "quotes of"),
        (lambda d: d["memories"][0]["entry"].update(recorded_at=1), "not under its checkpoint"),
        (lambda d: d["memories"][0]["entry"].update(key="00" * 32), "does not open"),
        (lambda d: d["checkpoint"].update(size=1), "checkpoint's signature"),
        (lambda d: d["sentences"][0].update(cites=["mem_0"]), "that it lacks"),
        (lambda d: claim_in(d).update(attestations=[]), "no attestation admits"),
        (lambda d: d.update(snapshots=[]), "does not account"),
        (swap_file, "fails its checksum"),
        (lambda d: d["snapshots"][0].update(sha256=swap_file(d)), "not its entry's"),
    ],
)
def test_even_the_key_holder_cannot_prove_what_the_ledger_did_not_hold(vault, bundle, forge, cause):
    forge(bundle)
    bundle["signature"] = vault.backend.vault.store.signer.sign(signed_bytes(bundle))
    with pytest.raises(Damaged, match=cause):
        check(bundle)


def test_files_are_left_out_on_request_and_when_they_hold_a_secret(vault, notes):
    vault.import_paths(notes.write("deploy.md", f"{RULE}\n\n# Setup\n\nexport DB_PASSWORD=canary-71\n"))
    for snapshots, reason in ((True, "holds a secret"), (False, "not asked for")):
        document = vault.prove(QUESTION, snapshots=snapshots).model_dump(mode="json")
        assert (document["snapshots"][0]["content"], document["snapshots"][0]["text"]) == (None, None)
        checked = check(document)
        assert checked.quotes_in_snapshots == 0
        assert reason in checked.notices[0]


def test_a_file_with_a_revoked_passage_is_left_out(vault, notes):
    vault.import_paths(notes.write("deploy.md", f"{RULE}\n\nAna owes the walrus money.\n"))
    vault.revoke(vault.recall("who owes the walrus money?").results[0].id)
    document = vault.prove(QUESTION).model_dump(mode="json")
    assert (document["snapshots"][0]["content"], document["snapshots"][0]["text"]) == (None, None)
    assert "revoked" in check(document).notices[0]


def test_an_earlier_answer_is_proven_from_the_snapshot_of_its_time(open_vault, clock, notes):
    vault = open_vault()
    vault.import_paths(notes.write("deploy.md", RULE))
    then = clock.advance(days=1)
    clock.advance(days=1)
    vault.import_paths(notes.write("deploy.md", "Deploys are frozen on Mondays."))
    proof = vault.prove(QUESTION, known_at=then)
    assert proof.snapshots[0].content == RULE.encode()
    assert check(proof.model_dump(mode="json")).known_at == then


def test_a_bundle_holds_though_another_version_guesses_another_encoding(vault, notes, monkeypatch):
    vault.import_paths(notes.write("deploy.md", f"{RULE[:-1]} – déjà.\n".encode("cp1252")))
    document = vault.prove(QUESTION).model_dump(mode="json")
    monkeypatch.setattr("chardet.detect", lambda *_, **__: {"encoding": "cp1251"})
    assert check(document).quotes_in_snapshots == 1


def test_what_is_no_bundle_is_named(bundle):
    key, text = bundle["checkpoint"]["public_key"], json.dumps(bundle)
    for wrong in ("", "[]", text[:-9], '{"question": "first",' + text[1:]):
        with pytest.raises(InvalidInput, match="not a bundle"):
            check_proof(wrong, key)
    with pytest.raises(NewerFormat):
        check(bundle | {"format": "memvault proof 2"})
    assert check_proof(json.dumps(bundle, indent=3).replace("\n", "\r\n").encode("utf-16"), key)


def test_the_commands_need_no_vault_to_check(cli, notes, tmp_path):
    cli("import", notes.write("deploy.md", RULE), "--yes")
    key = cli.json("prove", QUESTION, "--output", "answer.json")["public_key"]
    cli("prove", QUESTION, "--output", "answer.json", expect=2)
    elsewhere = {"MEMVAULT_HOME": str(tmp_path / "none")}
    assert "The proof holds" in cli("check-proof", "answer.json", "--public-key", key, env=elsewhere).stdout
    assert not (tmp_path / "none").exists()
