import re

import pytest

from tests.support.pages import WORK, PageFolder, effects

QUOKKA = f"{WORK}/Sources/notes/quokka/plan.md"
LABEL = "notes/quokka/plan.md"


@pytest.fixture
def home_pages(vault, home):
    return PageFolder(vault, home / "pages")


@pytest.fixture
def secret(vault, notes):
    notes.write(
        "quokka/plan.md", "## Quokka deal\n\nThe quokka deal closes in May.\n\n## Cost\n\nIt is dear.\n"
    )
    vault.import_paths(notes.path)
    passage = vault.recall("quokka closes").results[0].id
    vault.remember("Quokka closes in May.", subject="Quokka", key="closes", value="May", cites=passage)


def test_a_purge_clears_the_homes_pages_at_once_and_another_folder_at_its_sync(
    vault, secret, home_pages, folder
):
    for each in (home_pages, folder):
        each.sync()
        each.append(QUOKKA, f"A line of mine in {each.path.parent.name}.")
        each.sync()
        assert "quokka" in each.read(f".trash/{QUOKKA}")
    certificate = vault.forget(LABEL, confirm=LABEL)
    assert "quokka" not in home_pages.everything()
    assert "a line of mine" in home_pages.everything()
    assert [line for line in certificate.outstanding if "until its next sync" in line]
    folder.sync()
    assert "quokka" not in folder.everything()


def test_no_edited_or_older_page_brings_the_purged_back(vault, secret, folder):
    folder.sync()
    old = folder.pages()
    folder.edit(QUOKKA, "May", "June")
    folder.append(QUOKKA, "Buy milk.")
    vault.forget(LABEL, confirm=LABEL)
    assert effects(folder.sync()) == ["noted"]
    assert "quokka" not in folder.everything()
    for name, text in old.items():
        folder.write(name, text.replace("It is dear.", "It is cheap.") + "\n\nBuy milk.\n" * ("Days" in name))
    folder.sync()
    assert "quokka" not in folder.everything()
    assert vault.recall("quokka").results == ()


def test_a_source_that_becomes_restricted_leaves_nothing_in_the_trash(vault, secret, folder):
    folder.sync()
    vault.classify(LABEL, sensitivity="restricted")
    folder.sync()
    assert "quokka" not in folder.everything()


def test_the_certificate_names_pages_that_could_not_be_cleared(vault, secret, home_pages):
    home_pages.sync()
    page = home_pages.read(QUOKKA)
    home_pages.append(QUOKKA, "word " * 700_000)
    certificate = vault.forget(LABEL, confirm=LABEL)
    assert [line for line in certificate.outstanding if str(home_pages.path) in line]
    home_pages.write(QUOKKA, page)
    assert vault.certificate(certificate.purge).outstanding == ()
    assert "quokka" not in home_pages.everything()


def test_switched_off_pages_are_removed_after_their_last_edits(
    vault, secret, home_pages, open_vault, monkeypatch
):
    home_pages.sync()
    home_pages.append("Home.md", "Buy milk.")
    monkeypatch.setenv("MEMVAULT_PAGES__ENABLED", "false")
    off = open_vault()
    assert effects(off.sync_pages()) == ["noted"]
    assert (home_pages.pages(), off.pages_status().enabled) == ({}, False)
    assert "quokka" not in home_pages.everything()


def test_no_command_writes_pages_unasked(vault, secret, home):
    vault.forget(LABEL, confirm=LABEL)
    assert not (home / "pages").exists()


def test_a_quotation_that_lost_its_id_does_not_come_back_as_a_note(vault, secret, folder):
    folder.sync()
    for name, text in folder.pages().items():
        folder.write(name, re.sub(r"(?m)^\^mem-\w+$", "", text))
    folder.append(QUOKKA, "> A quotation of mine.")
    vault.forget(LABEL, confirm=LABEL)
    assert effects(folder.sync()) == ["noted"]
    assert "quokka" not in folder.everything()
