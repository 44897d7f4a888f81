import threading

import pytest

from memvault.core.recall import engines
from memvault.core.recall import recall_engine as engine
from memvault.core.recall.api import RECALL, REPLAY, RecallRequest, ReplayRequest
from memvault.core.vault.dispatch import perform
from memvault.domain.contract import CONTRACT_BY_ROLE, Caller, TokenRole
from memvault.domain.engines import Effort, Engine
from memvault.domain.query import Proposal
from memvault.errors import InvalidInput
from tests.support.servers import PATIENCE_SECONDS, eventually
from tests.support.vaults import opened, texts

CHAIN = "In which city does the maintainer of Kestrel live?"
ANSWER = "Lives in the city Tromsø, above a bakery."
READER = Caller("reader", CONTRACT_BY_ROLE[TokenRole.READER].model_copy(update={"workspaces": ("default",)}))

pytestmark = pytest.mark.usefixtures("loaded_models")


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A busy machine must not make an engine late."""
    monkeypatch.setattr(engine, "SECONDS_BY_EFFORT", dict.fromkeys(Effort, PATIENCE_SECONDS))


@pytest.fixture
def linked(vault, notes):
    notes.write("Kestrel.md", "The maintainer of Kestrel is [[Ingrid Vik]].")
    notes.write("Ingrid Vik.md", ANSWER)
    for name in ("Heron", "Osprey", "Plover", "Curlew", "Dunlin", "Petrel"):
        notes.write(f"{name}.md", f"The maintainer of {name} does live in a city.")
    vault.import_paths(notes)
    return vault


@pytest.fixture
def graph(monkeypatch):
    """Puts a function of the test's in the graph's place."""
    return lambda propose: monkeypatch.setattr("memvault.features.graph.engine.propose", lambda *_: propose())


def outcomes(reply):
    return {report.engine: report.outcome for report in reply.engines}


def ranked(reply):
    return [(result.id, result.score) for result in reply.results]


def id_of(vault, text):
    return vault.recall(text).results[0].id


def test_the_graph_adds_the_far_end_of_a_chain_and_keeps_the_local_order(linked):
    alone, routed = linked.recall(CHAIN, limit=4, engines=["local"]), linked.recall(CHAIN, limit=4)
    assert ANSWER not in texts(alone)
    assert [(each.text, each.engine) for each in routed.results if each.engine != "local"] == [
        (ANSWER, "graph")
    ]
    assert [each for each in ranked(routed) if each in ranked(alone)] == ranked(alone)[:3]
    assert outcomes(routed) == {"local": "answered", "graph": "answered"}


def test_a_plain_question_starts_no_thread_and_pins_nothing(linked):
    reply = linked.recall("Who maintains Kestrel?")
    assert outcomes(reply) == {"local": "answered"}
    assert not reply.receipt.proposals
    assert engines.threads_of.__wrapped__ not in opened(linked).parts


@pytest.mark.parametrize(
    "question", ["the maintainer of Kestrel", "the tuning of a violin", "the strings of a violin at Kestrel"]
)
def test_an_engine_with_nothing_real_to_add_changes_nothing(linked, graph, question):
    answer = id_of(linked, ANSWER)
    alone = linked.recall(question, limit=3, engines=["local"])
    graph(lambda: [answer] if not alone.results or "violin" not in question else [alone.results[0].id])
    routed = linked.recall(question, limit=3)
    assert [report.proposed for report in routed.engines if report.engine == "graph"] == [1]
    assert (routed.state, routed.results) == (alone.state, alone.results)


def test_the_gate_decides_on_what_an_engine_proposes(linked, graph):
    secret = linked.remember("The safe is behind the painting.", sensitivity="high").memories[0].id
    retracted = linked.remember("The moon is cheese.").memories[0].id
    linked.retract(retracted)
    linked.workspace = "other"
    foreign = linked.remember("The boat is in Bergen.").memories[0].id
    linked.workspace = "default"
    answer = id_of(linked, ANSWER)
    graph(lambda: [secret, retracted, foreign, "mem_0000000000000000", "'; --", answer, answer])
    reply = perform(opened(linked), READER, RECALL, RecallRequest(query=CHAIN, engines=["graph"]))
    assert texts(reply) == [ANSWER]
    assert [each.ids for each in reply.receipt.proposals] == [(answer,)]
    assert reply.engines[0].proposed == 1

    forged = reply.receipt.model_copy(
        update={"proposals": (Proposal(selection=0, engine=Engine.GRAPH, ids=(secret, foreign, answer)),)}
    )
    assert texts(perform(opened(linked), READER, REPLAY, ReplayRequest(receipt=forged))) == [ANSWER]


def test_a_replay_is_exact_without_asking_the_engine_again(linked, graph):
    reply = linked.recall(CHAIN, limit=4)
    graph(lambda: pytest.fail("it was asked"))
    assert linked.replay(reply.receipt).outcome == "exact"
    assert linked.replay(reply.receipt.model_copy(update={"proposals": ()})).outcome == "mismatch"


def test_a_shared_workspace_has_proposals_of_its_own(linked):
    linked.share()
    linked.workspace = "other"
    linked.remember("The maintainer of Skua does live in a village.")
    reply = linked.recall(CHAIN, limit=4, include_shared=True)
    assert ANSWER in texts(reply)
    assert [each.selection for each in reply.receipt.proposals] == [1]
    assert linked.replay(reply.receipt).outcome == "exact"


def test_a_hung_engine_costs_its_deadline_once_and_comes_back(linked, graph, monkeypatch):
    released, calls = threading.Event(), []
    graph(lambda: calls.append(1) or (released.wait(PATIENCE_SECONDS) and []))
    monkeypatch.setitem(engine.SECONDS_BY_EFFORT, Effort.FAST, 0.2)
    monkeypatch.setattr(engines, "PROBE_EVERY_SECONDS", 0)
    first = linked.recall(CHAIN)
    assert first.notices == ("The engine `graph` gave no answer: it took more than 0.2 s.",)
    assert first.results == linked.recall(CHAIN, engines=["local"]).results

    monkeypatch.setitem(engine.SECONDS_BY_EFFORT, Effort.FAST, PATIENCE_SECONDS)
    assert {outcomes(linked.recall(CHAIN))["graph"] for _ in range(10)} == {"resting"}
    assert len(calls) <= 2
    released.set()
    eventually(lambda: outcomes(linked.recall(CHAIN))["graph"] == "answered")


def test_a_failing_engine_fails_no_recall_and_quotes_nothing(linked, graph, caplog):
    graph(lambda: {}["canary"])
    reply = linked.recall(CHAIN)
    assert reply.results
    assert outcomes(reply) == {"local": "answered", "graph": "failed"}
    assert "KeyError" in caplog.text
    assert "canary" not in caplog.text + reply.model_dump_json()


def test_the_engines_work_at_the_same_time(linked, graph, monkeypatch):
    all_three, embedder = threading.Barrier(3, timeout=PATIENCE_SECONDS), opened(linked).embedder.get()
    vector = embedder.embed_query("Kestrel")

    def meet(answer):
        all_three.wait()
        return answer

    graph(lambda: meet([]))
    monkeypatch.setattr("memvault.features.sessions.working.propose", lambda *_: meet([]))
    monkeypatch.setattr(embedder, "embed_query", lambda text: meet(vector))
    reply = linked.recall("Kestrel", engines=["working", "local", "graph"])
    assert list(outcomes(reply).values()) == ["answered"] * 3


def test_working_memory_puts_the_sessions_own_turns_first(vault):
    def capture(session, minute, kind, text, **more):
        about = {"workspace": "default", "session": session, "agent": "codex"}
        time = f"2026-04-05T12:{minute:02}:00Z"
        vault.capture([{"id": f"e{minute}", "kind": kind, "text": text, "time": time, **about, **more}])

    capture("old", 1, "prompt", "We will keep the invoices in the old archive for seven years.")
    capture("new", 2, "prompt", "Please find out why the nightly export is so slow these days.")
    capture("new", 3, "tool", "3 failed", tool="shell", command="pytest tests/checkout")
    capture("new", 4, "reply", "The cause is a missing index on the orders table, which I added.")
    vault.run_jobs()
    old, new = (vault.list_sessions(session=name).sessions[0].working_set_id for name in ("old", "new"))

    assert vault.recall("where did we leave off?", engines=["local"]).state == "no_evidence"
    latest = vault.recall("where did we leave off?")
    assert [text[:9] for text in texts(latest)] == ["The cause", "Please fi"]
    assert vault.replay(latest.receipt).outcome == "exact"
    assert texts(vault.recall("what did we just say?", working_set_id=old))[0].startswith("We will keep")
    by_its_tool = vault.recall("pytest checkout", working_set_id=new).results[0]
    assert (by_its_tool.text[:9], by_its_tool.engine) == ("The cause", "working")
    assert vault.recall("violin tuning", working_set_id=new).state == "no_evidence"


def test_a_caller_who_names_an_absent_engine_is_told(either_vault):
    either_vault.remember("Deploys are frozen on Fridays.")
    reply = either_vault.recall("deploys", effort="deep", engines=["local", "hindsight"])
    assert texts(reply) == ["Deploys are frozen on Fridays."]
    assert reply.notices == ("The engine `hindsight` gave no answer: the setting `hindsight.url` is empty.",)
    with pytest.raises(InvalidInput, match="engines"):
        either_vault.recall("deploys", engines=["oracle"])
