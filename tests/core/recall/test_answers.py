import json

from tests.support.folders import EXAMPLES
from tests.support.scripted_model import Failure

FROZEN = "Deploys are frozen on Fridays, and from 20 November until 2 January."


def said(answer):
    assert {cite for each in answer.sentences for cite in each.cites} <= {
        side.id for memory in answer.memories for side in (memory, *memory.conflicts)
    }
    return [sentence.text for sentence in answer.sentences]


def test_without_a_provider_answers_and_reflections_are_cited_extracts(cli, vault):
    vault.import_paths(EXAMPLES)
    assert said(vault.ask("when are deploys frozen?")) == [FROZEN]
    assert "Every price is a whole number of cents." in said(vault.ask("prices", angle="decisions"))
    assert any(
        "cannot be rolled back" in text for text in said(vault.ask("rolling back a migration", angle="risks"))
    )
    assert (vault.ask("violin tuning").state, said(vault.ask("violin tuning"))) == ("no_evidence", [])
    assert (
        f"{FROZEN} [1]\n  [1] notes/ops/deploy.md, line 12" in cli("ask", "when are deploys frozen?").stdout
    )


def test_a_timeline_has_the_superseded_values_and_a_conflict_both_sides(vault):
    for tool, year, reliability in (("npm", 2021, "direct_note"), ("pnpm", 2023, "direct_note")):
        vault.remember(
            f"We use {tool}.",
            subject="shop",
            key="tool",
            value=tool,
            valid_from=f"{year}-06-01",
            reliability=reliability,
        )
    assert said(vault.ask("shop tool", angle="timeline")) == [
        "2021-06-01: We use npm.",
        "2023-06-01: We use pnpm.",
    ]
    vault.remember("Try yarn.", subject="shop", key="tool", value="yarn", reliability="email")
    answer = vault.ask("do we use pnpm?")
    assert (answer.state, set(said(answer))) == ("conflicting", {"We use pnpm.", "Try yarn."})


def test_a_written_sentence_that_its_citation_does_not_support_is_dropped(extracting, model):
    def write(request):
        served = json.loads(request.data)["memories"][0]["index"]
        drafts = (
            ("Deploys are frozen on Fridays.", served),
            ("Deploys are frozen on Mondays.", served),
            ("Deploys are frozen.", 99),
        )
        return {"statements": [{"text": text, "cites": [cite]} for text, cite in drafts]}

    model.reply = write
    extracting.import_paths(EXAMPLES)
    answer = extracting.ask("when are deploys frozen?")
    assert (said(answer), answer.written_by, "2 sentence(s)" in answer.notices[0]) == (
        ["Deploys are frozen on Fridays."],
        "openai/scripted",
        True,
    )
    extracting.classify("notes/ops", sensitivity="restricted")
    assert (said(extracting.ask("when are deploys frozen?")), len(model.requests)) == ([FROZEN], 1)
    model.reply = lambda request: Failure(500)
    fallback = extracting.ask("who owns billing?")
    assert (said(fallback)[0], "extracted" in fallback.notices[0]) == (
        "The API team owns billing and orders.",
        True,
    )


def test_a_summary_is_made_of_statements_and_not_of_markup(vault):
    vault.import_paths(EXAMPLES)
    summary = said(vault.ask("deploys", angle="summary"))
    assert (FROZEN in summary, [text for text in summary if not text.endswith(".")]) == (True, [])


def test_an_answer_is_as_sound_as_the_least_sound_memory_that_it_cites(vault):
    vault.remember("The kiln is fired on Mondays.")
    passage = vault.remember("The old kiln stands in Oslo.").id
    about = {"subject": "oven", "key": "place", "value": "Oslo"}
    vault.retract(vault.remember("It is in Oslo.", **about, cites=passage, quote="Oslo").id)
    topic = "kiln fired on Mondays"
    answer = vault.ask(topic, angle="summary")
    assert "The old kiln stands in Oslo." in said(answer)
    assert (vault.recall(topic).state, answer.state) == ("current", "stale")


def test_a_timeline_goes_by_the_documents_own_dates_and_leaves_their_front_matter_out(vault, notes):
    notes.write("a.md", "---\ndate: 2024-05-01\ndomain: shared\n---\nThe kiln was sold.")
    notes.write("b.md", "---\ndate: 2021-03-01\ntags: kiln\n---\nThe kiln was built.")
    vault.import_paths(notes)
    assert said(vault.ask("kiln", angle="timeline")) == [
        "2021-03-01: The kiln was built.",
        "2024-05-01: The kiln was sold.",
    ]
