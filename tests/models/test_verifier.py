import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from bench.admission import SETS, labelled_cases, stories
from memvault.core.memory.admission import decide
from memvault.core.vault.settings import load_settings
from memvault.domain.admission import Mismatch, Outcome, Reason, Signals
from memvault.errors import Unavailable
from memvault.models.catalogue import ENTAILMENT_MODEL, entailment_loader
from memvault.models.entailer import GRAPH_VERSION, Entailer
from memvault.models.loader import ModelLoader
from memvault.models.providers.base import Generated, ProviderOutage, Usage
from memvault.models.runtime import built_apart
from memvault.models.verifier import Verifier, needs_provider
from tests.support.cases import case
from tests.support.needs import lacking

ENGLISH = case("Ann took over billing in May.", "Ann is in charge of billing.", "billing/owner/Ann")
GERMAN = case("Das Büro ist am Freitag zu.", "Das Büro ist freitags geschlossen.", "Büro/closed/freitags")


class Judge:
    version = "judge/1"

    def __init__(self, reply):
        self.reply = reply
        self.prompts = []

    def generate(self, prompt, shape):
        self.prompts.append(prompt)
        if isinstance(self.reply, Exception):
            raise self.reply
        return Generated(shape(**self.reply), Usage())


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return load_settings(tmp_path_factory.mktemp("settings")).model_cache


@pytest.fixture(scope="module")
def local(cache):
    loader = entailment_loader(cache)
    try:
        loader.fetch()
    except Unavailable as cause:
        lacking(f"the entailment model: {cause}")
    return loader


@pytest.fixture
def missing(tmp_path):
    return ModelLoader(tmp_path, tmp_path, lambda folder: Entailer(folder, "none"))


def outcome(local, claim):
    return decide(Signals(verification=Verifier(local, None).verify(claim))).outcome


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (ENGLISH, Outcome.AUTO_ACTIVATE),
        (case("Je vis à Lyon.", "Léa habite Lyon.", "Léa/city/Lyon", speaker="Léa"), Outcome.AUTO_ACTIVATE),
        (case("Ann joined the club.", "Ann founded the club.", "club/founder/Ann"), Outcome.DISCARD),
        (case("La salle est fermée.", "La salle est ouverte.", "salle/state/ouverte"), Outcome.DISCARD),
        (case("We moved from npm to pnpm.", "We use npm.", "team/installer/npm"), Outcome.DISCARD),
        (case("Ann has asthma.", "Ann has asthma.", "Ann/condition/asthma"), Outcome.QUARANTINE),
        (case("Ann lives in Oslo.", "Ann lives in Oslo.", "Ann/favourite_food/Oslo"), Outcome.QUARANTINE),
    ],
)
def test_the_real_model_and_rules_sort_claims(local, claim, expected):
    assert outcome(local, claim) == expected


def test_the_graph_scores_as_the_published_model_does(local):
    premise = "Angela Merkel ist eine Politikerin in Deutschland und Vorsitzende der CDU"
    by_pytorch = 0.824  # A middling score moves with any fault in the graph.
    score = local.get().entailment(premise, "Emmanuel Macron is the President of France")
    assert score == pytest.approx(by_pytorch, abs=0.08)


def test_a_quote_at_the_end_of_a_long_passage_is_read(local):
    passage = "The weather was mild that week. " * 500 + ENGLISH.passage
    claim = case(passage, ENGLISH.statement, "billing/owner/Ann", quote=ENGLISH.passage)
    assert outcome(local, claim) == Outcome.AUTO_ACTIVATE


def test_a_sentence_too_long_to_read_whole_is_left_to_the_owner(local):
    passage = "Ann owns billing" + ", and more" * 600
    claim = case(passage, "Ann owns billing.", "billing/owner/Ann", quote="Ann owns billing")
    assert outcome(local, claim) == Outcome.QUARANTINE


def test_without_a_provider_another_language_admits_only_whole_sentences(local):
    verbatim = case(GERMAN.passage, GERMAN.passage, "Büro/closed/Freitag")
    assert outcome(local, verbatim) == Outcome.AUTO_ACTIVATE
    assert outcome(local, GERMAN) == Outcome.QUARANTINE


def test_english_never_reaches_the_provider(local):
    judge = Judge(ProviderOutage("down"))
    verifier = Verifier(local, judge)
    assert not needs_provider(ENGLISH)
    assert verifier.verify(ENGLISH).verifier.startswith("mdeberta")


@pytest.mark.parametrize(
    ("verdict", "reasons"),
    [
        ("supported", (Reason.LEGAL,)),
        ("uncertain", (Reason.UNCERTAIN, Reason.LEGAL)),
        ("unsupported", (Reason.UNSUPPORTED,)),
    ],
)
def test_the_provider_judges_another_language(missing, verdict, reasons):
    judge = Judge({"verdict": verdict, "risks": ["legal"]})
    verification = Verifier(missing, judge).verify(GERMAN)
    assert decide(Signals(verification=verification)).reasons == reasons
    assert verification.verifier.startswith(judge.version)
    [prompt] = judge.prompts
    assert json.loads(prompt.data)["evidence"]["passage"] == GERMAN.passage
    assert "Büro" not in prompt.instructions


def test_a_providers_error_is_let_through(missing):
    with pytest.raises(ProviderOutage):
        Verifier(missing, Judge(ProviderOutage("down"))).verify(GERMAN)


def test_a_missing_model_gives_no_verdict(missing):
    with pytest.raises(Unavailable, match="entailment model"):
        Verifier(missing, None).verify(ENGLISH)


@pytest.mark.parametrize("quote", ["Bob took over", " "])
def test_a_quote_that_is_not_in_its_passage_needs_no_model(missing, quote):
    claim = case(ENGLISH.passage, ENGLISH.statement, "billing/owner/Ann", quote=quote)
    assert Verifier(missing, None).verify(claim).mismatches == (Mismatch.QUOTE,)


def test_a_damaged_graph_is_built_again_once_by_loaders_that_start_together(
    local, cache, tmp_path, monkeypatch
):
    folder, graph = ENTAILMENT_MODEL.folder_in(cache), f"{GRAPH_VERSION}.onnx"
    for name in ENTAILMENT_MODEL.sha256_by_file:
        (tmp_path / name).symlink_to(folder / name)
    (tmp_path / graph).write_bytes(b"cut short")
    builds = []

    def counted(builder, weights):
        builds.append(weights)
        return built_apart(builder, weights)

    monkeypatch.setattr("memvault.models.entailer.built_apart", counted)
    with ThreadPoolExecutor(2) as pool:
        models = list(pool.map(Entailer, [tmp_path] * 2, ["test"] * 2))
    (tmp_path / graph).unlink()  # It is large, and pytest keeps its folders.
    assert len(builds) == 1
    assert all(model.entailment("Ann has a cat.", "Ann has a pet.") > 0.9 for model in models)


def test_the_held_out_exchanges_share_no_turn_with_those_that_the_model_was_tuned_on():
    tuning, held_out = ({tuple(each.exchanges) for each in stories(name)} for name in SETS)
    assert tuning.isdisjoint(held_out)


def test_calibration_cases_quote_their_passages_and_the_sets_share_none():
    tuning, held_out = ([labelled.case for labelled in labelled_cases(name)] for name in SETS)
    assert min(len(tuning), len(held_out)) >= 150
    assert {one.passage for one in tuning}.isdisjoint(one.passage for one in held_out)
    assert [one.quote for one in tuning + held_out if not one.quotes_its_passage] == []
