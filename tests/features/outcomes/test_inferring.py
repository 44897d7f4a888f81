import json

import pytest
from typer.testing import CliRunner

from memvault import Query
from memvault.cli.main import app
from memvault.errors import Unavailable
from memvault.features.outcomes.api import SUMMARIZE, SummarizeRequest
from memvault.models.providers.base import BadReply
from tests.support.outcomes import attempt
from tests.support.vaults import ledger_length, values

KILN, GLAZE = "The kiln is in Oslo.", "The kiln burns gas."
BOTH = "The kiln in Oslo burns gas."


class Inferrer:
    """Proposes what a test has set, citing memories by their text."""

    def __init__(self):
        self.proposals, self.sent, self.meanwhile = [], [], lambda: None

    def proposes(self, statement, *cites, key="fuel", value="gas"):
        claim = {"text": statement, "subject": "kiln", "key": key, "value": value, "type": "fact"}
        self.proposals.append((claim, cites))

    def __call__(self, request):
        self.sent = [memory["text"] for memory in json.loads(request.data)["memories"]]
        self.meanwhile()
        index = {text: number for number, text in enumerate(self.sent)}
        return {
            "statements": [c | {"cites": [index.get(t, 99) for t in cites]} for c, cites in self.proposals]
        }


@pytest.fixture
def extractor():
    return Inferrer()


@pytest.fixture
def inputs(extracting):
    return {extracting.remember(text).id for text in (KILN, GLAZE)}


@pytest.mark.parametrize("infer", [lambda vault: vault.summarize("kiln"), lambda vault: vault.dream()])
def test_a_supported_claim_is_admitted_with_low_confidence_and_cites_its_inputs(
    extracting, extractor, inputs, infer
):
    extracting.remember("The kiln was bought in May.")
    extractor.proposes(BOTH, KILN, GLAZE)

    [claim] = infer(extracting).claims

    [memory] = claim.memories
    assert (claim.outcome, memory.reliability, memory.claim.confidence.mean) == ("admitted", "inference", 0.6)
    assert set(memory.claim.derived_from) == inputs
    assert {citation.quote for citation in memory.citations} == {KILN, GLAZE}
    assert [each.decided_by for each in extracting.inspect(claim.id).attestations] == ["policy"]
    assert extracting.replay(claim.id).outcome == "exact"
    again = infer(extracting)
    assert (again.claims, again.notices) == ((), ("1 proposal(s) had been proposed before.",))
    assert extracting.verify().ok


def test_what_is_unsupported_or_cites_nothing_sent_is_not_kept(extracting, extractor, inputs):
    extractor.proposes("The kiln burns wood.", KILN, GLAZE, value="wood")
    extractor.proposes(BOTH, KILN, "Never sent.")
    extractor.proposes(GLAZE, GLAZE)
    extractor.proposes(" ", KILN, GLAZE)
    reply = extracting.dream()
    assert [(claim.outcome, claim.text) for claim in reply.claims] == [("rejected", "The kiln burns wood.")]
    assert reply.notices[0].startswith("3 proposal(s) were malformed")
    assert values(extracting.query(Query.select())) == []


def test_manual_admission_holds_it_and_a_rejection_stands(model, extractor, open_vault, monkeypatch):
    monkeypatch.setenv("MEMVAULT_ADMISSION", "manual")
    vault = open_vault()
    vault.remember(GLAZE)
    extractor.proposes(GLAZE, GLAZE)
    shown = CliRunner().invoke(app, ["summarize", "kiln"]).output
    assert "waits for the owner's review" in shown
    assert GLAZE in shown
    vault.reject("admission")
    assert vault.summarize("kiln").claims == ()


def test_nothing_is_derived_more_than_three_deep(extracting, extractor):
    said = [
        "The kiln burns gas.",
        "The kiln burns gas as fuel.",
        "Gas is burned by the kiln.",
        "The kiln's fuel is gas.",
    ]
    extracting.remember(said[0])
    for depth in (1, 2, 3):
        extractor.proposals.clear()
        extractor.proposes(said[depth], said[depth - 1], key="fuel" + "_kind" * depth)
        assert [claim.outcome for claim in extracting.summarize("kiln gas").claims] == ["admitted"]
    extractor.proposals.clear()
    extractor.proposes(said[0], said[3], said[0], key="burns")

    for reply in (extracting.summarize("kiln gas"), extracting.dream()):
        assert (reply.claims, reply.notices[0]) == ((), "1 claim(s) were left out, being 3 derivations deep.")
    assert sorted(extractor.sent) == sorted(said[:3])


def test_the_provider_is_sent_nothing_restricted_or_in_doubt(extracting, extractor, inputs):
    extracting.remember("The kiln's door code is on the wall.", sensitivity="restricted")
    for value, reliability in (("red", "direct_note"), ("blue", "email")):
        extracting.remember(
            f"The kiln is {value}.", subject="kiln", key="colour", value=value, reliability=reliability
        )
    for infer in (lambda: extracting.summarize("kiln"), extracting.dream):
        infer()
        assert set(extractor.sent) == {KILN, GLAZE}


def test_a_dream_starts_from_what_has_helped(extracting, extractor):
    extracting.remember(KILN)
    for number in range(12):
        extracting.remember(f"Invoice {number} was paid.")
    extracting.dream()
    assert KILN not in extractor.sent
    attempt(extracting, "where is the kiln?", "success", limit=1)
    extracting.dream()
    assert extractor.sent[0] == KILN


def test_a_purge_during_the_call_is_not_undone(extracting, extractor, inputs):
    purged = min(inputs)
    extractor.proposes(BOTH, KILN, GLAZE)
    extractor.meanwhile = lambda: extracting.forget(purged, confirm=purged)
    reply = extracting.dream()
    assert (reply.claims, reply.notices) == ((), ("1 proposal(s) cited memory that changed meanwhile.",))


def test_a_second_delivery_calls_no_model_and_a_bad_reply_writes_nothing(
    extracting, extractor, model, inputs
):
    extractor.proposes(BOTH, KILN, GLAZE)
    request = SummarizeRequest(topic="kiln")
    assert extracting.backend.call(SUMMARIZE, request) == extracting.backend.call(SUMMARIZE, request)
    assert "too little" in extracting.summarize("violin tuning").notices[0]
    assert len(model.requests) == 1

    model.reply, length = lambda request: "no JSON", ledger_length(extracting)
    with pytest.raises(BadReply):
        extracting.dream()
    assert ledger_length(extracting) == length


def test_without_a_provider_it_says_so(vault):
    with pytest.raises(Unavailable, match=r"provider\.kind"):
        vault.dream()
