import pytest

from memvault.domain.claim import Claim
from memvault.domain.memory import Memory
from tests.support.vaults import opened, tamper


@pytest.fixture
def vault(vault, notes):
    notes.write("a.md", "Apples keep for months.\n\nPears do not.\n")
    notes.write("b.md", "Bees swarm in May.\n")
    vault.import_paths(notes)
    return vault


def findings(vault):
    reply = vault.verify()
    assert not reply.ok
    return "\n".join(f"{damage.what}: {damage.problem}" for damage in reply.damage)


def stored_file(vault, home, label, part):
    source = vault.show_source(label).source
    snapshot = opened(vault).store.snapshots.id_of(source.id, source.snapshot)
    return next(home.glob(f"vault/snapshots/*/{snapshot}*.{part}"))


def test_a_vault_with_history_is_intact(vault, notes):
    notes.write("a.md", "# Fruit\n\nPears do not.\n\nPlums ripen in August. password=canary-71 is set.\n")
    (notes / "b.md").unlink()
    vault.import_paths(notes)
    vault.remember("Cherries come first.")
    reply = vault.verify()
    assert (reply.ok, reply.snapshots) == (True, 4)
    assert reply.citations >= 7


@pytest.mark.parametrize(
    ("statement", "named"),
    [
        ("UPDATE entries SET body = CAST(body || x'00' AS BLOB) WHERE position = 4", "ledger entry 4"),
        ("UPDATE entries SET body = 'text' WHERE position = 4", "ledger entry 4"),
        ("UPDATE entries SET recorded_at = 5 WHERE position = 4", "ledger entry 4"),
        ("UPDATE entries SET workspace = 'ws_other' WHERE position = 4", "ledger entry 4"),
        ("UPDATE entries SET hash = zeroblob(32) WHERE position = 4", "ledger entry 4"),
        ("UPDATE entries SET body = zeroblob(9) WHERE position = 2", "ledger entry 2"),
        ("DELETE FROM entries WHERE position = 4", "ledger entries 4 to 4"),
        ("DELETE FROM entries WHERE position = (SELECT max(position) FROM entries)", "end of the ledger"),
        ("DELETE FROM entries", "end of the ledger"),
        ("DELETE FROM keyring WHERE subject LIKE 'mem%'", "key is missing"),
        ("UPDATE keyring SET wrapped = zeroblob(60) WHERE subject LIKE 'snap%'", "fails authentication"),
    ],
)
def test_damage_to_the_ledger_is_named(vault, home, statement, named):
    tamper(home, statement)
    assert named in findings(vault)


@pytest.mark.parametrize("part", ["original", "reading"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-1]),
        lambda path: path.write_bytes(bytes([path.read_bytes()[0] ^ 1]) + path.read_bytes()[1:]),
    ],
    ids=["removed", "emptied", "truncated", "flipped"],
)
def test_a_damaged_snapshot_is_named_by_its_source(vault, home, part, damage):
    damage(stored_file(vault, home, "notes/a.md", part))
    found = findings(vault)
    assert "notes/a.md" in found
    assert "notes/b.md" not in found


def test_a_snapshot_swapped_for_another_is_noticed(vault, home):
    other = stored_file(vault, home, "notes/b.md", "original")
    stored_file(vault, home, "notes/a.md", "original").write_bytes(other.read_bytes())
    assert "notes/a.md" in findings(vault)


def test_a_quote_that_its_snapshot_does_not_hold_is_named(vault):
    ledger = opened(vault).ledger
    entry = ledger.latest(Memory, vault.recall("apples").results[0].id)
    with ledger.writing("forged") as write:
        write.revise(entry, entry.record.but(text="Apples keep for ever."))
    assert f"memory {entry.subject}: its quote is not at line 1 of notes/a.md" in findings(vault)


@pytest.mark.parametrize("part", ["original", "reading"])
def test_reading_the_file_again_mends_its_snapshot(vault, home, notes, part):
    stored_file(vault, home, "notes/a.md", part).unlink()
    assert vault.import_paths(notes, reread=True).passages_added == 0
    assert vault.verify().ok


def test_a_claim_that_no_attestation_covers_is_named(vault):
    ledger = opened(vault).ledger
    entry = ledger.latest(Claim, vault.remember("Tea is hot.", subject="tea", key="state", value="hot").id)
    assert vault.verify().ok
    with ledger.writing("forged") as write:
        write.revise(entry, entry.record.but(value="cold"))
    assert f"claim {entry.subject}: no attestation covers it" in findings(vault)
