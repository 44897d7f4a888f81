import sqlite3
from contextlib import ExitStack, closing, suppress

import pytest

from memvault import Vault
from tests.support.servers import eventually

FILES, PASSAGES_EACH = 230, 2


@pytest.fixture
def many_notes(notes):
    for number in range(FILES):
        notes.write(f"{number}.md", f"Crate {number} holds jars.\n\nCrate {number} left on day {number}.\n")
    return notes


def entries_of(home, kind, counted="*"):
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{(home / 'vault/ledger.db').as_uri()}?mode=ro", uri=True)) as db,
    ):
        return db.execute(f"SELECT count({counted}) FROM entries WHERE kind = ?", (kind,)).fetchone()[0]
    return 0


def assert_imported_once(home):
    with Vault() as vault:
        assert vault.verify().ok
        assert {group.kind for group in vault.status().jobs} <= {"compare"}  # No large import awaits these.
    assert entries_of(home, "source") == FILES
    passages = entries_of(home, "memory", "DISTINCT subject")  # A link gives one a second version.
    assert passages == entries_of(home, "vectors") == FILES * PASSAGES_EACH


def test_an_import_killed_in_each_phase_verifies_and_resumes(cli, many_notes, home):
    for has_reached in (
        lambda: (home / "master.key").exists(),
        lambda: any(home.glob("vault/staging/*")),
        lambda: any(home.glob("vault/snapshots/*/*")),
        lambda: entries_of(home, "source"),
        lambda: entries_of(home, "vectors"),
    ):
        with cli.started("import", many_notes, "--yes"):
            eventually(has_reached)
        with Vault() as vault:
            assert vault.verify().ok
    cli("import", many_notes, "--yes")
    assert_imported_once(home)


def test_imports_that_start_together_on_a_new_home_double_nothing(cli, many_notes, home):
    with ExitStack() as stack:
        imports = [stack.enter_context(cli.started("import", many_notes, "--yes")) for _ in range(3)]
        outputs = [process.communicate() for process in imports]
    assert [process.returncode for process in imports] == [0, 0, 0], outputs
    assert_imported_once(home)
