import sys

import pytest

from memvault.errors import InvalidInput
from tests.support.vaults import texts

MINE = "Workspaces/default/My notes"


@pytest.fixture
def obsidian(notes):
    notes.write("People/Mara.md", "Mara keeps the zebra. See [[Cents]].")
    notes.write("Cents.md", "---\ntags: [adr]\n---\nPrices are in cents.")
    notes.write("2026-03-01.md", "Rain all day.")
    notes.write("misc/Broken.md", "---\ntitle: *Draft*\nThe shed is locked.")
    notes.write("img/shed.png", "not text")
    notes.write(".obsidian/app.json", "{}")
    notes.write(".trash/Old.md", "Thrown away.")
    return notes.path


def contents(path):
    return {
        file.relative_to(path).as_posix(): file.read_bytes() for file in path.rglob("*") if file.is_file()
    }


def test_migrate_copies_and_sorts_and_never_touches_the_original(vault, obsidian, folder):
    before = contents(obsidian)
    dry = vault.migrate_pages(obsidian, folder.path, dry_run=True)
    assert not folder.path.exists()
    assert vault.migrate_pages(obsidian, folder.path).files == dry.files
    assert set(contents(folder.path / MINE)) == {
        "People/Mara.md",
        "Decisions/Cents.md",
        "Journal/2026-03-01.md",
        "Notes/misc/Broken.md",
        "Attachments/img/shed.png",
    }
    assert "The shed is locked." in texts(vault.recall("shed"))[0]
    folder.append(f"{MINE}/People/Mara.md", "And a yak.")
    again = vault.migrate_pages(obsidian, folder.path)
    assert [file.path for file in again.files if "differs" in (file.reason or "")] == ["People/Mara.md"]
    assert "yak" in folder.read(f"{MINE}/People/Mara.md")
    assert contents(obsidian) == before
    with pytest.raises(InvalidInput, match="apart"):
        vault.migrate_pages(obsidian, obsidian / "pages")


def test_adopt_indexes_in_place_and_writes_to_one_folder(vault, obsidian):
    before = contents(obsidian)
    vault.adopt_pages(obsidian)
    assert vault.adopt_pages(obsidian).imported.passages_added == 0
    assert vault.recall("zebra").results[0].citations[0].source == "notes/People/Mara.md"
    vault.forget("notes/Cents.md", confirm="notes/Cents.md")
    vault.adopt_pages(obsidian)
    assert {
        name: data for name, data in contents(obsidian).items() if not name.startswith("memvault/")
    } == before
    with pytest.raises(InvalidInput, match="other files"):
        vault.adopt_pages(obsidian, folder="People")


def test_the_commands(cli, obsidian):
    assert "No pages" in cli("pages", "status").stdout
    assert f"Cents.md -> {MINE}/Decisions/Cents.md" in cli("pages", "migrate", obsidian, "--dry-run").stdout
    assert "Imported 4 files." in cli("pages", "adopt", obsidian).stdout
    assert cli.json("pages", "sync")["written"] == cli.json("pages", "status")["pages"]


@pytest.mark.skipif(sys.platform == "darwin", reason="file names are always UTF-8 there")
def test_a_locale_that_cannot_spell_a_name_is_named_as_the_cause(cli):
    cli("remember", "She runs QA.", "--subject", "Zoë", "--key", "role", "--value", "QA")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "locale" in cli("pages", "sync", env=ascii_only, expect=1).stderr
    assert cli.json("pages", "sync")["remaining"] == 0
