import pytest

from memvault.core.memory.views import open_viewer
from memvault.domain.contract import OWNER_CONTRACT
from memvault.features.graph import index as enrichment
from memvault.features.graph.engine import propose
from tests.support.folders import every_byte_under
from tests.support.graphs import agent_of, say, triples
from tests.support.vaults import opened, texts

QUESTION = "In which country does the person that Dana reports to live?"


def test_extracted_relations_become_edges_once_their_claim_is_admitted(
    extractor, model, open_vault, notes, monkeypatch
):
    said = extractor.knows(
        "Dana moved the shop to Fastly with Omar.",
        *("shop", "cdn", "Fastly"),
        entities=["Dana", "shop", "Fastly", "Omar"],
        relations=[{"subject": "Dana", "predicate": "works_on", "object": "shop"}],
    )
    monkeypatch.setenv("MEMVAULT_ADMISSION", "manual")
    owner = open_vault()
    owner.import_paths(notes.write("shop.md", said), extract=True)
    owner.run_jobs()
    assert owner.entities().total == 0
    owner.approve("admission")
    wanted = [("Dana", "works_on", "shop"), ("shop", "cdn", "Fastly"), ("shop", "mentions", "Omar")]
    assert triples(owner.neighbours("Dana")) == wanted


def test_it_resumes_from_its_saved_cursor_which_is_sealed_and_disposable(
    owner, open_vault, notes, home, monkeypatch
):
    monkeypatch.setattr("memvault.features.graph.index.UNSAVED_ENTRIES_MAX", 0)
    monkeypatch.setattr("memvault.features.graph.index.BATCH_ENTRIES", 2)
    owner.import_paths(notes.write("Quokka.md", "".join(f"See [[Wombat {n}]].\n\n" for n in range(5))))
    assert owner.neighbours("Quokka").total == 5
    latest, read = say(owner, "Quokka", "knows", "Emu"), []
    links_in = enrichment.links_in
    monkeypatch.setattr(
        enrichment, "links_in", lambda ledger, e: read.append(e.subject) or links_in(ledger, e)
    )
    assert (open_vault().neighbours("Quokka").total, read) == (6, [latest])
    [saved] = home.glob("vault/index/*/*.graph")
    assert b"wombat" not in every_byte_under(saved.parent).lower()
    saved.write_bytes(saved.read_bytes()[:-1])
    assert (open_vault().neighbours("Quokka").total, len(read)) == (6, 7)
    owner.forget("Quokka.md", confirm="Quokka.md")
    assert triples(owner.neighbours("Quokka")) == [("Quokka", "knows", "Emu")]


@pytest.mark.parametrize(
    "saved", [lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), lambda text: text.encode("utf-16")]
)
def test_a_note_gives_the_same_edges_however_it_was_saved(owner, notes, saved):
    owner.import_paths(notes.write("Café.md", saved("---\ntags:\n  - été\n---\nVoir [[Crème]].\n")))
    assert set(triples(owner.neighbours("cafe"))) == {
        ("Café", "tagged", "#été"),
        ("Café", "links_to", "Crème"),
    }


def test_a_claim_of_an_experimental_type_is_no_edge(owner):
    owner.stage_type("rumour", "experimental")
    say(owner, "Dana", "knows", "Li", type="rumour")
    assert owner.neighbours("Dana").total == 0
    owner.stage_type("rumour", "stable")
    assert owner.neighbours("Dana").total == 1


def test_a_question_is_followed_to_its_answer_and_no_further_than_the_gate_allows(owner):
    first = say(owner, "Dana", "reports_to", "Omar")
    second = say(owner, "Omar", "lives_in", "Lyon", sensitivity="high")
    third = say(owner, "Lyon", "country", "France")
    say(owner, "Dana", "plays", "Chess")

    def proposed(text, contract=OWNER_CONTRACT):
        return propose(opened(owner), open_viewer(opened(owner), contract, "default"), "default", text, 10)

    assert proposed(QUESTION) == [third, second, first]
    assert proposed(QUESTION.replace("person that Dana reports to", "boss of Dana's")) == [
        third,
        second,
        first,
    ]
    assert proposed("Where does Zed live?") == proposed("Does Dana tune violins?") == proposed("?") == []
    agent = agent_of(owner, max_sensitivity="medium")
    assert third not in [result.id for result in agent.recall(QUESTION, engines=["graph"]).results]
    assert third in [result.id for result in owner.recall(QUESTION, engines=["graph"]).results]


def test_a_wikilink_leads_a_question_into_the_note_that_it_names(owner, notes):
    notes.write("结账.md", "Its database is [[Pelican]].")
    notes.write("Pelican.md", "Installed in March.\n\nIt is backed up nightly.")
    notes.write("Heron.md", "It is backed up weekly.")
    owner.import_paths(notes)
    found = texts(owner.recall("When is the database of结账 backed up?", engines=["graph"]))
    assert found == ["It is backed up nightly.", "Its database is [[Pelican]]."]
