"""The latest word wins among imported passages too, and only the owner ends one."""

import json

import pytest

from memvault.core.memory.takeaways import READ_BY_MARKER
from memvault.core.sources.client.committing import COMPARED_AT_ONCE_MAX, COMPARED_LATER
from memvault.domain.job import JobKind
from tests.support.vaults import texts

TUESDAY, THURSDAY = "The team meeting is on Tuesday at 10.", "The team meeting is on Thursday at 14."
WHEN = "When is the team meeting?"


@pytest.fixture
def vault(open_vault):
    return open_vault()


def chat(*messages, dated=True):
    lines = (
        {"speaker": speaker, "text": text} | ({"time": f"{2000 + n}-01-01T09:00:00Z"} if dated else {})
        for n, (speaker, text) in enumerate(messages)
    )
    return "\n".join(json.dumps(line) for line in lines)


def dated(day, text):
    return f"---\ndate: {day}\n---\n{text}"


def standing(vault, question):
    results = vault.recall(question).results
    return [(each.text, each.status) for each in results if not each.text.startswith("date:")]


def links(vault):
    return [each for each in vault.audit().proposals if each.kind == "update"]


@pytest.mark.parametrize("is_dated", [True, False])
@pytest.mark.parametrize(
    ("old", "new", "question"),
    [
        (TUESDAY, THURSDAY, WHEN),
        ("Priya leads the billing team.", "Tom is the head of the billing team.", "Priya"),
        ("Le loyer est de 700 euros.", "Je paie 820 euros de loyer.", "Combien coûte le loyer ?"),
    ],
)
def test_a_later_message_is_served_before_the_one_it_replaces(vault, notes, old, new, question, is_dated):
    messages = ("Ana", old), ("Ben", "Good to know."), ("Ana", new)
    vault.import_paths(notes.write("chat.jsonl", chat(*messages, dated=is_dated)))
    assert standing(vault, question)[:2] == [(new, "fresh"), (old, "stale")]
    assert vault.ask(question).sentences[0].text == new
    assert vault.replay(vault.recall(question).receipt).outcome == "exact"


def test_dates_tell_which_document_is_later_and_the_owner_confirms_or_undoes(vault, notes, clock):
    vault.import_paths(notes.write("june.md", dated("2025-06-01", THURSDAY)))
    clock.advance(days=1)
    vault.import_paths(notes.write("march.md", dated("2025-03-01", TUESDAY)))
    assert standing(vault, WHEN) == [(THURSDAY, "fresh"), (TUESDAY, "stale")]
    (link,) = links(vault)
    vault.confirm_replacement(link.name)
    assert standing(vault, "Tuesday") == [(THURSDAY, "fresh")]
    vault.undo_replacement(link.name)
    assert set(standing(vault, WHEN)) == {(THURSDAY, "fresh"), (TUESDAY, "fresh")}


def test_a_note_replaces_a_documents_passage_without_hiding_it(vault, notes, clock):
    vault.import_paths(notes.write("team.md", TUESDAY))
    clock.advance(days=1)
    vault.remember(THURSDAY)
    assert standing(vault, WHEN) == [(THURSDAY, "fresh"), (TUESDAY, "stale")]


@pytest.mark.parametrize(
    "files",
    [
        {
            "a.jsonl": chat(
                ("Ana", "Staging listens on port 8080."), ("Ana", "Production listens on port 443.")
            )
        },
        {"a.jsonl": chat(("Ana", "I live in Lyon."), ("Ben", "I live in Oslo."))},
        {"a.jsonl": chat(("Ana", "Thanks, see you tomorrow!"), ("Ana", "Thanks, see you on Monday!"))},
        {"a.md": TUESDAY, "b.md": THURSDAY},
        {
            "flat.md": dated("2025-03-01", "# Lease for the flat\n\nThe rent is 900 euros a month."),
            "garage.md": dated("2025-06-01", "# Lease for the garage\n\nThe rent is 80 euros a month."),
        },
    ],
    ids=["two ports", "two speakers", "talk", "neither is later", "two subjects"],
)
def test_lookalikes_both_stand(vault, notes, files):
    for name, text in files.items():
        notes.write(name, text)
    vault.import_paths(notes)
    assert not links(vault)


def test_the_rest_of_a_passage_still_answers(vault, notes):
    old = f"Visitors sign in at the front desk. {TUESDAY}"
    notes.write("march.md", dated("2025-03-01", old))
    notes.write("june.md", dated("2025-06-01", THURSDAY))
    vault.import_paths(notes)
    assert texts(vault.recall(WHEN))[:2] == [THURSDAY, old]
    assert texts(vault.recall("Where do visitors sign in?"))[0] == old
    assert vault.ask("Where do visitors sign in?").sentences[0].text == "Visitors sign in at the front desk."


def test_a_passage_stands_again_once_the_later_one_is_taken_out_of_its_file(vault, notes):
    notes.write("march.md", dated("2025-03-01", TUESDAY))
    notes.write("june.md", dated("2025-06-01", THURSDAY))
    vault.import_paths(notes)
    assert links(vault)
    vault.import_paths(notes.write("june.md", dated("2025-06-01", "Bees swarm in May.")))
    assert standing(vault, WHEN) == [(TUESDAY, "fresh")]


def test_a_large_import_leaves_its_links_to_the_backlog_which_no_later_import_waits_for(vault, notes):
    others = ((f"guest {number}", "Hello.") for number in range(2 * COMPARED_AT_ONCE_MAX))
    large = notes.write("large.jsonl", chat(("Ana", TUESDAY), ("Ana", THURSDAY), *others, dated=False))
    assert vault.import_paths(large).notices == (COMPARED_LATER,)
    vault.import_paths(notes.write("small.md", "Bees swarm in May."))
    assert not links(vault)
    vault.run_jobs()
    assert standing(vault, WHEN)[:2] == [(THURSDAY, "fresh"), (TUESDAY, "stale")]


def test_what_was_imported_before_the_upgrade_is_compared(vault, notes):
    store = vault.backend.vault.store
    store.jobs.set_paused(JobKind.COMPARE, True)
    vault.import_paths(notes.write("chat.jsonl", chat(("Ana", TUESDAY), ("Ana", THURSDAY))))
    store.database.execute("DELETE FROM jobs")
    store.jobs.set_paused(JobKind.COMPARE, False)
    store.markers.clear(READ_BY_MARKER)
    vault.run_jobs()
    assert len(links(vault)) == 1
