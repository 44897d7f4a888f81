import hashlib
import unicodedata
from datetime import UTC, datetime
from functools import partial

import pytest

from bench.paths import traced
from memvault import Vault
from memvault.errors import InvalidInput
from tests.support.documents import make_docx, make_pdf
from tests.support.folders import EXAMPLES
from tests.support.vaults import ledger_length, texts


def test_an_answer_cites_its_file_lines_and_bytes(either_vault):
    either_vault.import_paths(EXAMPLES)
    reply = either_vault.recall("when are deploys frozen?")
    result, content = reply.results[0], (EXAMPLES / "ops" / "deploy.md").read_bytes()
    (citation,) = result.citations
    assert (reply.state, result.status, citation.source) == ("current", "fresh", "notes/ops/deploy.md")
    assert citation.snapshot == hashlib.sha256(content).hexdigest()
    assert citation.locator.model_dump() == {"lines": (12, 12), "section": "Release"}
    assert citation.quote == result.text == content.decode().split("\n")[11]
    assert either_vault.original(citation.source_id) == content


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("how do I undo a bad release?", "rolled back"),
        ("how long do we retain database dumps?", "35 days"),
        ("why did people get duplicate emails?", "confirmation"),
        ("what counts as SEV1?", "SEV1"),
    ],
)
def test_other_words_find_the_passage(vault, question, expected):
    vault.import_paths(EXAMPLES)
    assert expected in " ".join(texts(vault.recall(question, limit=3)))


def test_each_format_has_its_own_locator(vault, notes):
    notes.write("report.pdf", make_pdf(["Nothing of note.", "Glaciers retreat every summer."]))
    notes.write("memo.docx", make_docx("# Catering", "Lunch is served at noon."))
    notes.write_conversation(
        "chat.jsonl", {"text": "hello"}, {"speaker": "Ana", "text": "My kayak is yellow."}
    )
    vault.import_paths(notes)
    glaciers, lunch, kayak = (vault.recall(word).results[0] for word in ("glaciers", "lunch", "kayak"))
    assert glaciers.citations[0].locator.page == 2
    assert lunch.citations[0].locator.section == "Catering"
    assert (kayak.citations[0].locator.message, kayak.speaker) == ("2", "Ana")


def test_the_title_and_headings_are_searched_with_the_passage(vault, notes):
    notes.write(
        "Lighthouse.md", "# Upkeep\n\n## Lens\n\nClean it weekly.\n\n## Stairs\n\nClean them yearly.\n"
    )
    notes.write("Garage.md", "Clean it monthly.\n")
    vault.import_paths(notes)
    assert texts(vault.recall("lighthouse lens"))[0] == "Clean it weekly."


@pytest.mark.parametrize("question", ["how do I tune a violin?", "violin tuning", "best soil for tomatoes"])
def test_an_unrelated_question_gets_no_evidence(vault, notes, question):
    notes.write(
        "k8s.md", "Pods restart when the liveness probe fails.\n\nTuning the autoscaler needs metrics.\n"
    )
    vault.import_paths(notes, EXAMPLES)
    reply = vault.recall(question)
    assert (reply.state, reply.results) == ("no_evidence", ())


LITERAL_NOTES = {
    "src/db.py": "Connections are pooled in app/src/db.py for now.",
    "ADR-042": "We followed ADR-042 on this.",
    "C++": "The renderer is written in C++ and will stay so.",
    "don't": "We don't ship on holidays.",
    "NOT": "Filters support NOT as an operator.",
    '"': 'A size is written 5" in the catalogue.',
    "缓存": "明天迁移redis缓存到东京机房",
    "东京机房": "明天迁移redis缓存到东京机房",
    "redis": "明天迁移redis缓存到东京机房",
    "서울": "내일 서울에서 회의가 있습니다",
    "会議": "明日は大阪で会議があります",
    "deploiement": "Le déploiement est gelé le vendredi",
    unicodedata.normalize("NFD", "gelé"): "Le déploiement est gelé le vendredi",
    "what does src/db.py do?": "Connections are pooled in app/src/db.py for now.",
}
LOOKALIKES = [
    "The db layer in src is Python, one py file.",
    "ADR-043 replaced ADR-041.",
    "C and C# are gone.",
    "Don went home.",
]


def test_a_note_that_holds_the_exact_term_comes_first(vault, notes):
    notes.write("all.md", "\n\n".join([*LOOKALIKES, *set(LITERAL_NOTES.values())]))
    vault.import_paths(notes)
    assert {query: texts(vault.recall(query))[:1] for query in LITERAL_NOTES} == {
        query: [text] for query, text in LITERAL_NOTES.items()
    }


def test_awkward_characters_are_accepted(either_vault):
    either_vault.remember("Wrens \0 sing <|endoftext|> at \ud800 dawn 🐦")
    assert texts(either_vault.recall("wrens \udfff \0 <|endoftext|>")) == [
        "Wrens \0 sing <|endoftext|> at \ufffd dawn 🐦"
    ]
    assert either_vault.status().jobs == ()
    assert either_vault.verify().ok


def test_the_end_of_a_huge_paragraph_is_found_by_a_paraphrase(vault, notes):
    filler = " ".join(f"Quarter {n} revenue rose in region {n % 17}." for n in range(1100))
    notes.write("long.txt", f"{filler} Lastly, the spare key is in the shed.")
    vault.import_paths(notes)
    assert "spare key is in the shed" in texts(vault.recall("where is the extra key kept?"))[0]


def test_a_message_is_valid_from_its_own_time(vault, notes):
    notes.write_conversation("chat.jsonl", {"time": "2024-03-10T12:00:00Z", "text": "I adopted a greyhound."})
    vault.import_paths(notes)
    assert texts(vault.recall("greyhound", as_of="2024-03-10T12:00:00Z"))
    assert not texts(vault.recall("greyhound", as_of="2024-03-10"))
    assert not texts(vault.recall("greyhound", known_at="2024-04-01"))


def test_replaced_text_is_only_in_history(vault, notes):
    old = notes.write("wifi.md", "The guest network is called Heron.").read_bytes()
    vault.import_paths(notes)
    before = datetime.now(UTC)
    notes.write("wifi.md", "The guest network is called Egret.")
    vault.import_paths(notes)
    assert texts(vault.recall("guest network")) == ["The guest network is called Egret."]
    (was_true,) = vault.recall("guest network", as_of=before).results
    (was_believed,) = vault.recall("guest network", known_at=before).results
    assert (was_true.status, was_believed.status) == ("historical_only", "fresh")
    assert was_true.citations == was_believed.citations
    assert vault.original("notes/wifi.md", was_true.citations[0].snapshot[:8]) == old


def test_a_token_budget_keeps_whole_results_and_says_what_it_left_out(vault):
    vault.import_paths(EXAMPLES)
    everything, bounded = (vault.recall("deploy freeze", budget_tokens=budget) for budget in (None, 25))
    assert 0 < len(bounded.results) < len(everything.results)
    assert set(texts(bounded)) < set(texts(everything))
    assert "did not fit" in bounded.notices[0]


def test_an_explanation_adds_up_to_the_score(vault):
    vault.import_paths(EXAMPLES)
    reply = vault.recall("deploys frozen zeppelin", explain=True)
    first = reply.results[0]
    assert sum(first.explanation.parts.values()) == pytest.approx(first.score, abs=1e-3)
    assert (first.explanation.matched, reply.unmentioned) == (("deploys", "frozen"), ("zeppelin",))


def test_recall_writes_nothing(vault):
    vault.remember("Otters hold hands.")
    length = ledger_length(vault)
    assert vault.recall("otters").results
    assert ledger_length(vault) == length


def test_workspaces_share_nothing(vault):
    vault.remember("Otters hold hands.")
    with Vault(workspace="other") as other:
        other.remember("Badgers dig.")
        assert texts(other.recall("otters and badgers")) == ["Badgers dig."]


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        ({"query": "  "}, "query"),
        ({"query": "x" * 9000}, "query"),
        ({"query": "x", "limit": 0}, "limit"),
        ({"query": "x", "effort": "hard"}, "effort"),
        ({"query": "x", "as_of": "01/02/2024"}, "as_of"),
        ({"query": "x", "known_at": "soon"}, "known_at"),
    ],
)
def test_bad_input_names_its_field(vault, arguments, field):
    with pytest.raises(InvalidInput, match=f"^{field}: "):
        vault.recall(**arguments)


def test_more_results_cost_no_more_statements(vault, notes):
    for number in range(8):
        notes.write(f"crate-{number}.md", f"Crate {number} holds jars of honey.")
    vault.import_paths(notes)
    assert len(vault.recall("jars of honey").results) == 8
    one, many = (traced(partial(vault.recall, "jars of honey", limit=limit)) for limit in (1, 8))
    assert one.statements.total() == many.statements.total()
