import shutil
from hashlib import sha256

import pytest

from memvault import Vault
from memvault.domain.statements import is_consistent, root
from memvault.errors import Damaged, InvalidInput
from tests.support.merkle import consistency_proof

LEAVES = [bytes([number]) for number in range(20)]


def test_the_tree_has_the_hashes_and_proofs_of_the_rfc():
    a, b, c = (sha256(b"\0" + leaf).digest() for leaf in LEAVES[:3])
    assert root(LEAVES[:3]) == sha256(b"\1" + sha256(b"\1" + a + b).digest() + c).digest()
    spans = {3: [(2, 3), (3, 4), (0, 2), (4, 7)], 4: [(4, 7)], 6: [(4, 6), (6, 7), (0, 4)]}
    for old_size, expected in spans.items():
        assert consistency_proof(LEAVES[:7], old_size) == [root(LEAVES[start:end]) for start, end in expected]


def test_a_proof_holds_only_for_a_true_extension():
    for size in range(1, len(LEAVES)):
        for old in range(1, size + 1):
            before, leaves = root(LEAVES[:old]), LEAVES[:size]
            proof = consistency_proof(leaves, old)
            assert is_consistent(old, before, size, root(leaves), proof)
            assert not is_consistent(old, before, size, root(leaves), [before, *proof])
            for changed in range(old):
                forged = [*leaves[:changed], b"other", *leaves[changed + 1 :]]
                assert not is_consistent(old, before, size, root(forged), consistency_proof(forged, old))


def test_a_vault_that_grew_and_forgot_is_consistent(either_vault):
    empty = either_vault.checkpoint()
    note = either_vault.remember("Otters hold hands.").id
    first = either_vault.checkpoint(since=empty)
    either_vault.forget(note, confirm=note)
    assert empty.size < first.size < either_vault.checkpoint(since=first).size
    with pytest.raises(InvalidInput, match="signature"):
        either_vault.checkpoint(since=first.model_copy(update={"size": 1}))


def test_an_older_copy_a_rewritten_one_and_another_vault_are_noticed(embedder, home, tmp_path):
    with Vault() as vault:
        vault.remember("Tea costs three euros.")
    shutil.copytree(home, tmp_path / "copy")
    with Vault() as vault:
        vault.remember("The tea was paid for.")
        seen = vault.checkpoint()
    with Vault(tmp_path / "copy") as copy, Vault(tmp_path / "other") as other:
        with pytest.raises(Damaged, match="rolled back"):
            copy.checkpoint(since=seen)
        for text in ("The tea was not paid for.", "Nor was the cake."):
            copy.remember(text)
        with pytest.raises(Damaged, match="rewritten"):
            copy.checkpoint(since=seen)
        with pytest.raises(Damaged, match="another vault"):
            other.checkpoint(since=seen)


def test_the_command_checks_against_a_saved_checkpoint(cli, tmp_path):
    cli("remember", "Otters hold hands.")
    (tmp_path / "seen.json").write_text(cli("checkpoint", "--json").stdout, encoding="utf-16")
    (tmp_path / "other.json").write_text("[]")
    assert "Consistent" in cli("checkpoint", "--since", "seen.json").stdout
    assert "--since" in cli("checkpoint", "--since", "other.json", expect=2).stderr
