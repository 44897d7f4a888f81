import shutil
from datetime import UTC, datetime

import pytest

from memvault import Vault
from memvault.core.search import index
from memvault.core.search.corpus import Corpus
from memvault.core.search.gate import Gate
from memvault.core.search.segment import FOLLOWED_KINDS, Segment
from memvault.domain.contract import OWNER_CONTRACT
from memvault.domain.memory import Vectors
from tests.support.folders import EXAMPLES
from tests.support.vaults import answer, texts

QUESTIONS = ("when are deploys frozen?", "who owns billing", "crate 17", "ADR-042")


def answers(vault, **options):
    return [answer(vault.recall(question, explain=True, **options)) for question in QUESTIONS]


@pytest.fixture
def filled(vault, notes):
    notes.write("stock.md", "".join(f"Crate {n} holds {n * 7 % 31} jars.\n\n" for n in range(150)))
    vault.import_paths(notes, EXAMPLES)
    notes.write("stock.md", "".join(f"Crate {n} holds {n * 5 % 31} jars.\n\n" for n in range(10, 170)))
    vault.import_paths(notes)
    return vault


@pytest.mark.parametrize(
    "harm",
    [
        lambda folder: None,
        shutil.rmtree,
        lambda folder: [path.write_bytes(path.read_bytes()[:-9]) for path in folder.glob("*/*.segment")],
    ],
    ids=["kept", "deleted", "torn"],
)
def test_answers_are_the_same_whatever_became_of_the_saved_index(filled, home, harm):
    expected = answers(filled)
    assert list(home.glob("vault/index/*/*.segment"))
    harm(home / "vault" / "index")
    with Vault() as reopened:
        assert answers(reopened) == expected


def test_answers_do_not_depend_on_how_the_index_is_cut_into_segments(filled, monkeypatch):
    expected, count = answers(filled), filled.status().workspaces[0].memories
    monkeypatch.setattr(index, "BATCH_ENTRIES", 7)
    monkeypatch.setattr(index, "MERGED_SIZE_MAX", 40)
    assert filled.rebuild().memories == count
    assert answers(filled) == expected


def test_later_writes_do_not_change_what_was_known(filled, notes):
    then, expected = datetime.now(UTC), answers(filled)
    notes.write("more.md", "Deploys are frozen all summer.\n\nCrate 17 is lost.\n\nNobody owns billing.\n")
    filled.import_paths(notes)
    assert answers(filled) != expected
    assert answers(filled, known_at=then) == expected


def test_a_write_by_another_process_is_seen_by_the_next_question(vault, cli):
    vault.remember("Otters hold hands.")
    assert not vault.recall("badgers").results
    cli("remember", "Badgers dig.")
    assert texts(vault.recall("badgers")) == ["Badgers dig."]


def test_withheld_memory_changes_no_result_score_or_explanation(server, notes):
    with Vault(url=server.url, token=server.token) as owner:
        owner.import_paths(EXAMPLES)
        with Vault(url=server.url, token=owner.create_token("agent").token) as agent:
            before = [*answers(agent, limit=2), answer(agent.recall("zeppelin", explain=True))]
            notes.write("secret.md", "Deploys are frozen, says the zeppelin.\n\n" * 30)
            owner.import_paths(notes, sensitivity="high")
            assert "zeppelin" in texts(owner.recall("deploys frozen zeppelin"))[0]
            assert [*answers(agent, limit=2), answer(agent.recall("zeppelin", explain=True))] == before


def test_asking_about_the_past_does_not_reopen_what_is_now_withheld(server, notes):
    notes.write("pay.md", "Salaries rise in April.")
    with Vault(url=server.url, token=server.token) as owner:
        owner.import_paths(notes)
        with Vault(url=server.url, token=owner.create_token("agent").token) as agent:
            then = datetime.now(UTC)
            assert agent.recall("salaries").results
            owner.import_paths(notes, sensitivity="restricted")
            assert not agent.recall("salaries", known_at=then).results


def test_the_gate_judges_again_after_a_new_version_and_not_after_vectors(filled):
    filled.revoke(filled.recall("crate 17").results[0].id)
    opened, workspace = filled.backend.vault, filled.backend.vault.store.workspace_id("default")
    corpus, passed, kinds = Corpus(), None, set()
    for entry in opened.ledger.follow(FOLLOWED_KINDS, workspace):
        segment = Segment.of([entry], corpus.through, entry.position, opened.vector_model())
        corpus = corpus.extended([segment], [*corpus.segments, segment])
        earlier, passed = passed, Gate(corpus, OWNER_CONTRACT).allow(entry.position, None).passed
        kinds.add((isinstance(entry.record, Vectors), passed is earlier))
    assert kinds == {(True, True), (False, False)}
    whole = index.corpus_of(opened, workspace)
    assert passed.version.tolist() == Gate(whole, OWNER_CONTRACT).allow(whole.through, None).version.tolist()
    assert corpus.window_row.tolist() == whole.window_row.tolist()
