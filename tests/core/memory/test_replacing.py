"""The latest word wins, whichever way it came in."""

import pytest

from memvault.errors import InvalidInput
from tests.support.vaults import texts

LYON, OSLO = "I live in Lyon.", "I moved to Oslo last week."
WHERE = "Where do I live?"


@pytest.fixture
def vault(open_vault):
    return open_vault()


@pytest.fixture
def keep(vault, clock):
    def keep(text, **more):
        clock.advance(days=1)
        return vault.remember(text, **more).id

    return keep


@pytest.fixture
def only_likely(monkeypatch):
    monkeypatch.setattr("memvault.domain.exchange.CERTAIN_MIN", 2)


def standing(vault, question, **when):
    return [(result.text, result.status) for result in vault.recall(question, **when).results]


def test_a_plain_note_replaces_an_earlier_one_that_it_does_not_name(vault, keep):
    keep(LYON)
    keep(OSLO)
    assert standing(vault, WHERE)[0] == (OSLO, "fresh")
    assert (LYON, "fresh") not in standing(vault, WHERE)
    assert [sentence.text for sentence in vault.ask(WHERE).sentences] == [OSLO]


def test_a_certain_link_ends_the_old_memory_which_still_leads_to_its_successor(vault, keep, clock):
    lyon = keep(LYON)
    then = clock.advance(hours=1)
    clock.advance(days=1)
    written = vault.remember(OSLO, replaces=[lyon])
    assert [memory.id for memory in written.superseded] == [lyon]
    assert standing(vault, WHERE) == standing(vault, "Lyon") == [(OSLO, "fresh")]
    assert texts(vault.recall(WHERE, as_of=then)) == texts(vault.recall(WHERE, known_at=then)) == [LYON]
    reply = vault.recall("Lyon")
    assert (reply.results[0].seems_to_update, vault.replay(reply.receipt).outcome) == (lyon, "exact")
    assert [s.text[12:] for s in vault.ask("Oslo", angle="timeline").sentences] == [LYON, OSLO]


def test_a_likely_link_serves_the_newer_first_and_marks_the_older(vault, keep, only_likely, home):
    lyon, oslo = keep(LYON), keep(OSLO)
    assert standing(vault, "Lyon") == [(OSLO, "fresh"), (LYON, "stale")]
    assert texts(vault.recall("Lyon", limit=1)) == [OSLO]
    assert vault.recall("Lyon").results[1].replaced_by == oslo
    assert [(each.name, each.target) for each in vault.audit().proposals] == [(lyon, oslo)]
    assert f"{LYON} (likely replaced since)" in vault.journal("month").model_dump_json()
    vault.sync_pages()
    (page,) = (each.read_text() for each in (home / "pages").rglob("Notes/*.md") if LYON in each.read_text())
    assert "*Earlier: " in page


def test_the_owner_confirms_and_undoes_a_link(vault, keep, only_likely):
    lyon, _ = keep(LYON), keep(OSLO)
    vault.confirm_replacement(lyon)
    assert standing(vault, "Lyon") == [(OSLO, "fresh")]
    vault.undo_replacement(lyon)
    assert standing(vault, "Lyon")[0] == (LYON, "fresh")
    assert vault.audit().proposals == ()
    vault.confirm_replacement(lyon)
    assert standing(vault, "Lyon") == [(OSLO, "fresh")]


def test_the_owner_links_what_the_model_did_not_but_makes_no_loop(vault, keep):
    tea, bicycle = keep("The tea is in the blue tin."), keep("My bicycle needs a new chain.")
    with pytest.raises(InvalidInput, match="no link says"):
        vault.undo_replacement(tea)
    vault.confirm_replacement(tea, by=bicycle)
    assert texts(vault.recall("where is the tea?")) == ["My bicycle needs a new chain."]
    with pytest.raises(InvalidInput, match="its own place"):
        vault.confirm_replacement(bicycle, by=tea)


def test_every_copy_of_a_note_is_replaced(vault, keep):
    for _ in range(6):
        keep(LYON)
    keep(OSLO)
    assert (LYON, "fresh") not in standing(vault, "Lyon")


def test_what_is_retracted_has_replaced_nothing(vault, keep):
    vault.retract(keep(OSLO, replaces=[keep(LYON)]))
    assert standing(vault, WHERE) == [(LYON, "fresh")]


def test_forgetting_the_successor_does_not_bring_the_old_word_back(vault, keep):
    oslo = keep(OSLO, replaces=[keep(LYON)])
    vault.forget(oslo, confirm=oslo)
    assert standing(vault, WHERE) == []


def test_a_correction_of_the_successor_takes_its_link_over(vault, keep):
    vault.correct(keep(OSLO, replaces=[keep(LYON)]), text="I moved to Bergen last week.")
    assert texts(vault.recall("Lyon")) == ["I moved to Bergen last week."]


def test_a_question_for_an_old_value_of_a_key_finds_the_new_one(vault, keep):
    keep("Jobs run on Celery.", subject="shop", key="queue", value="Celery")
    keep("It is Dramatiq from here on.", subject="shop", key="queue", value="Dramatiq")
    assert texts(vault.recall("Celery")) == ["It is Dramatiq from here on."]


@pytest.mark.parametrize(
    "pair",
    [
        ("The staging server listens on port 8041.", "The production server listens on port 8040."),
        ("The kiln is in Oslo.", "The kiln burns gas."),
        ("Invoice 41 was paid.", "Invoice 42 was paid."),
        ("The API team owns billing.", "The API team reviews search."),
        ("My sister lives in Lyon.", "My brother moved to Oslo last week."),
    ],
)
def test_look_alikes_both_stand(vault, keep, pair):
    for text in pair:
        keep(text)
    for text in pair:
        assert standing(vault, text)[0] == (text, "fresh")


def test_a_caller_who_may_not_see_the_successor_gets_neither(vault, keep):
    keep(OSLO, replaces=[keep(LYON)], sensitivity="high")
    assert texts(vault.recall("Lyon", use="external_draft")) == []
