import stat

import pytest

from memvault import Vault
from memvault.errors import Damaged, NewerFormat, Unavailable, WrongKey
from memvault.store.database import Database
from memvault.store.migrations import MIGRATIONS, format_version, migrate
from tests.support.folders import EXAMPLES, every_byte_under
from tests.support.vaults import tamper


def test_everything_in_the_home_is_private(vault, home):
    vault.import_paths(EXAMPLES)
    vault.plan_import(EXAMPLES / "ops" / "deploy.md", origin="https://example.com/deploy")
    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in (home, *home.rglob("*"))}
    assert modes == {(True, 0o700), (False, 0o600)}


def test_no_content_or_name_is_readable_on_disk(embedder, notes, home):
    path = notes.write("zanzibar-plans.md", "".join(f"The quokka number {n} sleeps.\n\n" for n in range(200)))
    with Vault(workspace="wombat") as vault:
        sha256 = vault.import_paths(notes, reason="marzipan", owner="ocelot").files[0].sha256
        vault.create_token("narwhal")
        notes.write("staged.md", "An axolotl waits.")
        vault.plan_import(notes)
        stored = every_byte_under(home).lower()
    assert list(home.glob("vault/index/*/*.segment"))
    for canary in (
        "quokka",
        "zanzibar",
        "wombat",
        "marzipan",
        "ocelot",
        "narwhal",
        "axolotl",
        str(path),
        sha256,
    ):
        assert canary.encode() not in stored
    assert bytes.fromhex(sha256).lower() not in stored


def test_a_wrong_key_is_refused(home):
    Vault().close()
    (home / "master.key").write_text("ab" * 32)
    with pytest.raises(WrongKey, match="does not open this vault"):
        Vault()


def test_a_lost_key_is_not_replaced(home):
    Vault().close()
    (home / "master.key").unlink()
    with pytest.raises(WrongKey, match="missing"):
        Vault()
    assert not (home / "master.key").exists()


def test_a_key_file_that_is_no_key_is_named(home):
    Vault().close()
    (home / "master.key").write_bytes(b"\xff not a key")
    with pytest.raises(WrongKey, match="not a key file"):
        Vault()


def test_a_newer_format_is_refused_and_left_alone(home):
    Vault().close()
    tamper(home, "PRAGMA user_version = 99")
    before = every_byte_under(home)
    with pytest.raises(NewerFormat, match="format 99"):
        Vault()
    assert every_byte_under(home) == before


def test_a_file_that_is_no_database_is_reported_as_damage(home):
    Vault().close()
    (home / "vault" / "ledger.db").write_bytes(b"garbage" * 1000)
    with pytest.raises(Damaged):
        Vault()


def test_a_home_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Unavailable, match="file"):
        Vault(tmp_path / "file" / "home")


def test_a_migration_that_fails_leaves_the_earlier_format_and_can_run_again(tmp_path):
    database = Database(tmp_path / "ledger.db")

    def add_table(database):
        database.execute("CREATE TABLE later (value)")

    def add_table_and_fail(database):
        add_table(database)
        raise RuntimeError

    with pytest.raises(RuntimeError):
        migrate(database, (*MIGRATIONS, add_table_and_fail))
    assert format_version(database) == len(MIGRATIONS)
    migrate(database, (*MIGRATIONS, add_table))
    assert format_version(database) == len(MIGRATIONS) + 1


def test_a_vault_whose_ledger_is_gone_is_not_taken_for_a_new_one(vault, home):
    vault.remember("Otters hold hands.")
    vault.close()
    (home / "vault" / "ledger.db").unlink()
    with pytest.raises(Damaged, match="is gone"):
        Vault()
