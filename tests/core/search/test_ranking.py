"""One small case for each thing that ranking reads in a question or a conversation. All are model-written."""

import numpy as np
import pytest

from bench import languages
from memvault import Vault
from memvault.core.search.gate import Gate
from memvault.core.search.index import corpus_of
from memvault.core.search.signals import leading_rows
from memvault.core.vault.settings import load_settings
from memvault.domain.contract import OWNER_CONTRACT
from memvault.errors import Unavailable
from memvault.models.catalogue import multilingual_loader, reranker_loader
from memvault.text.named_times import NamedPeriod, named_period
from tests.support.folders import EXAMPLES
from tests.support.needs import lacking
from tests.support.vaults import texts

TALK = {
    "2025-03-04": [
        ("Ines", "Tom, did you end up adopting a pet?"),
        ("Tom", "Yes! A greyhound, and we call her Pickle."),
        ("Ines", "Lovely. I went hiking along the cliffs, by the way."),
        ("Tom", "I have been learning the cello."),
    ],
    "2025-09-20": [
        ("Tom", "Hi Ines! How is everything?"),
        ("Ines", "Good! I went hiking around a lake, by the way."),
        ("Ines", "I have been learning the trumpet."),
        ("Tom", "I love running, and a marathon is a dream to run."),
        ("Tom", "The marathon was last Sunday, and I finished it."),
    ],
}


def fetched(open_loader):
    try:
        return open_loader(load_settings().model_cache).fetch()
    except Unavailable as cause:
        lacking(str(cause))


def write_talk(notes, talk, name="talk.jsonl"):
    messages = (
        {"session": day, "speaker": speaker, "time": f"{day}T10:{minute:02}:00Z", "text": text}
        for day, turns in talk.items()
        for minute, (speaker, text) in enumerate(turns)
    )
    return notes.write_conversation(name, *messages)


def test_a_question_is_read_for_its_speaker_its_date_and_the_turn_that_answers_it(vault, notes):
    vault.import_paths(write_talk(notes, TALK))
    for question, expected in {
        "What is Ines learning?": "trumpet",
        "What is Tom learning?": "cello",
        "Where did Ines go hiking in March 2025?": "cliffs",
        "Where did Ines go hiking in September?": "lake",
        "Which pet did Tom adopt?": "greyhound",
        "When did Tom do the marathon?": "last Sunday",
    }.items():
        best = vault.recall(question, explain=True).results[0]
        assert expected in best.text, question
        assert sum(best.explanation.parts.values()) == pytest.approx(best.score, abs=1e-3)


def test_the_user_leads_unless_the_assistant_is_asked_after(vault, notes):
    turns = [
        ("user", "I keep the orders in Postgres."),
        ("assistant", "I recommend keeping the orders in Postgres."),
    ]
    vault.import_paths(write_talk(notes, {"2025-03-04": turns}))
    assert vault.recall("where are the orders kept?").results[0].speaker == "user"
    assert vault.recall("what did you recommend for the orders?").results[0].speaker == "assistant"


def test_a_later_figure_leads_only_when_the_present_is_asked_about(vault, notes):
    talk = {
        "2025-03-04": [("user", "My weekly running goal is 20 kilometres.")],
        "2025-06-01": [("user", "These days I aim to run 35 kilometres a week.")],
    }
    vault.import_paths(write_talk(notes, talk))
    assert "35" in texts(vault.recall("what is my weekly running goal?"))[0]
    assert "20" in texts(vault.recall("what was my weekly running goal at first?"))[0]


@pytest.mark.parametrize(
    ("speaker", "amount", "question", "leads"),
    [
        ("Ines", "650", "What is the monthly budget for the workshop?", True),
        ("Tom", "650", "What is the monthly budget for the workshop?", False),
        ("Ines", "more", "What is the monthly budget for the workshop?", False),
        ("Ines", "650", "What was the monthly budget for the workshop originally?", False),
        ("Ines", "650", "What was the monthly budget for the workshop in March 2025?", False),
    ],
)
def test_a_later_figure_in_an_aside_leads_and_replaces_nothing(
    vault, notes, speaker, amount, question, leads
):
    aside = f"Which saw should I buy, with a monthly budget of {amount} euros for the workshop?"
    talk = {"2025-03-04": [("Ines", "The monthly budget for the workshop is 400 euros."), (speaker, aside)]}
    vault.import_paths(write_talk(notes, talk))
    first, second = vault.recall(question, explain=True).results
    assert (first.text == aside, "later" in first.explanation.parts) == (leads, leads)
    assert sum(first.explanation.parts.values()) == pytest.approx(first.score, abs=1e-3)
    assert (first.seems_to_update, second.replaced_by) == (None, None)


def test_an_irregular_verb_is_found_by_its_other_forms(vault):
    vault.remember("We decided to keep invoices in Postgres, because reports need joins.")
    assert vault.recall("where are invoices kept?").results


def test_a_turn_that_is_out_of_recall_lends_its_neighbour_nothing(vault, notes):
    vault.import_paths(write_talk(notes, TALK))

    def parts():
        results = vault.recall("Which pet did Tom adopt, a greyhound?", explain=True).results
        return next(result for result in results if "Pickle" in result.text).explanation.parts

    assert {"context", "reply"} <= parts().keys()
    vault.revoke(vault.browse(words="adopting").memories[0].id)
    assert not {"context", "reply"} & parts().keys()


def test_the_shortlist_holds_the_best_rows_of_a_large_corpus(vault, notes):
    vault.import_paths(notes.write("a.md", "".join(f"# {n}\n\nRule {n}.\n\n" for n in range(600))))
    opened = vault.backend.vault
    corpus = corpus_of(opened, opened.store.workspace_id("default"))
    allowed = Gate(corpus, OWNER_CONTRACT).allow(corpus.through, None)
    score = np.random.default_rng(1).random(600)
    score[:300] = -np.inf
    for count in (1, 2, 3, 50, 400):
        assert set(leading_rows(allowed, score, count)) == set(np.argsort(-score)[: min(count, 300)])


def test_deep_reranks_keeps_identifiers_first_and_replays(vault):
    reranker = fetched(reranker_loader)
    answer, other = reranker.relevance(
        "How tall is the tower?", ["The tower is 90 m tall.", "Cats sleep a lot."]
    )
    assert answer > 0 > other
    vault.import_paths(EXAMPLES)
    reply = vault.recall("how do I undo a bad release?", effort="deep", explain=True)
    assert any("reranker" in result.explanation.parts for result in reply.results)
    assert (reply.receipt.reranker, vault.replay(reply.receipt).outcome) == (reranker.version, "exact")
    assert vault.recall("deploys").receipt.reranker is None
    vault.remember("The checksum is made in src/ledger/sum.py.")
    assert (
        "sum.py"
        in texts(vault.recall("are deploys frozen by src/ledger/sum.py on Fridays?", effort="deep"))[0]
    )


def test_without_its_model_deep_says_that_it_ranks_as_fast(vault, monkeypatch):
    def offline():
        raise Unavailable("it could not be downloaded")

    vault.remember("Otters hold hands.")
    monkeypatch.setattr(vault.backend.vault.reranker, "fetch", offline)
    reply = vault.recall("otters", effort="deep")
    assert (texts(reply), reply.notices) == (
        ["Otters hold hands."],
        ("Ranked as `fast` does: it could not be downloaded.",),
    )


def test_each_language_finds_the_other_nearly_as_well_as_english(embedder, tmp_path):
    fetched(multilingual_loader)
    figures = languages.measure(tmp_path)
    english = figures["English alone"]["recall_at_10"]
    assert english >= 0.8
    for name, each in figures.items():
        assert each["recall_at_10"] >= 0.85 * english, name
        assert each["silence"] >= 0.9, name
    with Vault(tmp_path / "home", workspace="mixed-1") as vault:
        vault.remember("明天迁移redis缓存到东京机房")
        assert all("东京" in texts(vault.recall(word))[0] for word in ("缓存", "东京机房", "redis"))
        assert vault.replay(vault.recall("le chat").receipt).outcome == "exact"


def test_polish_notes_are_found_by_an_english_question(vault, notes):
    fetched(multilingual_loader)
    for number in range(39):
        notes.write(
            f"{number}.md", f"Faktura numer {4100 + number} została opłacona przelewem i leży w archiwum."
        )
    vault.import_paths(notes.write("klucz.md", "Zapasowy klucz do domu leży w szopie, obok łopaty.").parent)
    assert texts(vault.recall("where is the spare house key?"))[0].startswith("Zapasowy klucz")


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("what happened on 3 june, 2023?", NamedPeriod(2023, 6, 3)),
        ("and on june 3rd?", NamedPeriod(None, 6, 3)),
        ("que s'est-il passe en mars 2024 ?", NamedPeriod(2024, 3)),
        ("the notes of 2024-02-29", NamedPeriod(2024, 2, 29)),
        ("what changed in 2021?", NamedPeriod(2021)),
        ("may i deploy?", None),
        ("on 31 february or 2024-13-01 or june 0", None),
    ],
)
def test_the_period_that_a_question_names(question, expected):
    assert named_period(question) == expected


def test_an_update_of_an_irrelevant_passage_is_not_served(vault):
    for number in range(12):
        vault.remember(f"Invoice {4100 + number} was paid by bank transfer, and is filed in the archive.")
    vault.remember("The kiln is in the shed behind the studio.")
    assert [each.text for each in vault.recall("where is the kiln?").results] == [
        "The kiln is in the shed behind the studio."
    ]
