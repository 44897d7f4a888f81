import pytest

from tests.support.forensics import recoverable_text
from tests.support.vaults import opened, texts

CANARY = "The quokka sleeps in the boathouse."


@pytest.fixture
def passage(loaded_models, vault, notes):
    vault.import_paths(notes.write("diary.md", f"# Marsupials\n\n{CANARY}\n"))
    return vault.recall(CANARY).results[0].id


def left_after_forgetting(vault, home, target):
    vault.forget(target, confirm=target)
    assert vault.verify().ok
    return recoverable_text(opened(vault).store, home)


@pytest.mark.parametrize("valid_from", [None, "2099-01-01"])
@pytest.mark.parametrize("target", ["diary.md", None])
def test_a_correction_that_quotes_the_purged_text_goes_too(passage, vault, home, target, valid_from):
    vault.correct(passage, text=f"{CANARY} It snores.", valid_from=valid_from)
    assert vault.plan_forget(target or passage).memories == 2
    assert b"quokka" not in left_after_forgetting(vault, home, target or passage)


def test_every_rewording_of_a_files_passage_goes_with_the_file(passage, vault, home):
    reworded = vault.correct(passage, text="The quokka sleeps in the barn.")
    vault.correct(reworded.id, text="A quokka dozes in the barn.")
    left = left_after_forgetting(vault, home, "diary.md")
    assert (b"quokka" in left, b"marsupials" in left) == (False, False)


def test_a_claims_correction_that_quotes_it_goes_too(loaded_models, vault, home):
    claim = vault.remember(CANARY, subject="quokka", key="sleeps_in", value="boathouse")
    vault.correct(claim.id, value="the old boathouse", text=f"{CANARY} The old one.")
    assert b"quokka" not in left_after_forgetting(vault, home, claim.id)


def test_a_correction_in_other_words_outlives_the_mistake(passage, vault, home):
    vault.correct(passage, text="The quokka sleeps in the barn.")
    assert b"boathouse" not in left_after_forgetting(vault, home, passage)
    assert texts(vault.recall("quokka")) == ["The quokka sleeps in the barn."]


def test_the_correction_of_another_memory_stays_whatever_it_says(passage, vault):
    vault.correct(vault.remember("Wombats dig.").id, text=CANARY)
    vault.forget("diary.md", confirm="diary.md")
    assert texts(vault.recall("quokka")) == [CANARY]
