"""The copy in Neo4j converges by itself, holds nothing readable, and is never needed."""

import os
import signal
import subprocess
import sys
from functools import partial

import httpx2
import pytest

from memvault import Vault
from memvault.core.vault.settings import load_settings
from memvault.features.backups.restore import restore
from memvault.features.graph import graphd_api as wire
from memvault.features.graph.feature import FEATURE
from memvault.features.graph.mirror import mirror_of, push_graphs
from tests.support.graphs import say, triples
from tests.support.neo4j import Graphd
from tests.support.servers import eventually, free_port, running_server
from tests.support.vaults import opened

pytestmark = pytest.mark.xdist_group("neo4j")  # Each worker would start its own.

FACTS = [("Dana", "reports_to", "Omar"), ("Omar", "lives_in", "Lyon"), ("Lyon", "located_in", "France")]


@pytest.fixture
def owner(graphd, loaded_models, open_vault):
    vault = open_vault()
    for fact in FACTS:
        say(vault, *fact)
    converge(vault)
    return vault


def converge(vault):
    eventually(lambda: partial(push_graphs, opened(vault))() and status(vault).state == "current")


def status(vault):
    return FEATURE.status(opened(vault))


def walked(vault):
    reply = vault.neighbours("Dana", hops=5)
    return reply.engine, triples(reply)


def edges_in(graphd):
    return graphd.neo4j.run("MATCH ()-[edge]->() RETURN count(edge)")[0][0]


def keys_in(graphd):
    return {key for (key,) in graphd.neo4j.run("MATCH (entity:Entity) RETURN entity.key")}


def test_a_server_fills_neo4j_and_fills_it_again_after_a_wipe(graphd, loaded_models, tmp_path):
    with running_server(tmp_path / "server") as server, Vault(url=server.url, token=server.token) as owner:
        for fact in FACTS:
            say(owner, *fact)
        eventually(lambda: walked(owner) == ("graphd", FACTS) and edges_in(graphd) == 3)
        graphd.neo4j.run("DROP CONSTRAINT entity_in_graph")
        graphd.neo4j.run("MATCH (n) DETACH DELETE n")
        assert walked(owner)[1] == FACTS
        eventually(lambda: walked(owner) == ("graphd", FACTS) and edges_in(graphd) == 3)
    assert len(graphd.neo4j.run("SHOW CONSTRAINTS")) == 2


def test_a_copy_that_is_behind_misses_nothing_and_catches_up_in_batches(owner, graphd, monkeypatch):
    more = [("France", "part_of", "Europe"), ("Europe", "part_of", "Earth")]
    for fact in more:
        say(owner, *fact)
    assert (status(owner).state, walked(owner)) == ("behind", ("graphd", FACTS + more))
    monkeypatch.setattr("memvault.features.graph.mirror.BATCH_EDGES_MAX", 1)
    assert (partial(push_graphs, opened(owner))(), edges_in(graphd), status(owner).state) == (0, 4, "behind")
    for _ in range(2):
        FEATURE.resync(opened(owner))
        converge(owner)
        assert (edges_in(graphd), walked(owner)) == (5, ("graphd", FACTS + more))


def test_neo4j_never_holds_a_word_and_a_purge_leaves_none_of_its_numbers(owner, graphd):
    secret = say(owner, "Quokkaville", "wombat_keeper", "Platypusson")
    converge(owner)
    # Neo4j packs short strings, so a search of its files would miss one. It is asked for all that it holds.
    held = graphd.neo4j.run("MATCH (n) OPTIONAL MATCH (n)-[e]->() RETURN properties(n), properties(e)")
    words = {(name, value) for row in held for each in filter(None, row) for name, value in each.items()}
    [(graph, mark)] = graphd.neo4j.run("MATCH (c:Cursor) RETURN c.graph, c.mark")
    assert {each for each in words if not isinstance(each[1], int)} == {("graph", graph), ("mark", mark)}
    assert (graph, len(bytes.fromhex(mark))) == (opened(owner).store.workspace_id("default"), 32)
    before = keys_in(graphd)
    assert len(before) == 6
    assert owner.forget(secret, confirm=secret).outstanding == ()
    assert walked(owner) == ("embedded", FACTS)
    converge(owner)
    assert (edges_in(graphd), keys_in(graphd) & before, walked(owner)) == (3, set(), ("graphd", FACTS))


def test_a_restore_undoes_in_neo4j_what_it_undid_in_the_ledger(owner, graphd, tmp_path):
    backup = owner.create_backup(tmp_path / "backups").id
    say(owner, "France", "part_of", "Europe")
    owner.workspace = "later"
    say(owner, "Li", "knows", "Bo")
    converge(owner)
    owner.close()
    restore(load_settings(), tmp_path / "backups", backup, backup, None)
    with Vault() as restored:
        say(restored, "Dana", "knows", "Li")  # As many edges as before, but not the same.
        truth = {*FACTS, ("Dana", "knows", "Li")}
        assert (walked(restored)[0], set(walked(restored)[1])) == ("embedded", truth)
        converge(restored)
        assert (edges_in(graphd), walked(restored)[0], set(walked(restored)[1])) == (4, "graphd", truth)


def test_a_hung_or_dead_graphd_fails_nothing_and_is_taken_up_again(owner, graphd, open_vault, monkeypatch):
    monkeypatch.setenv("MEMVAULT_GRAPH__TIMEOUT_SECONDS", "0.2")
    hasty = open_vault()
    graphd.process.send_signal(signal.SIGSTOP)
    try:
        assert walked(hasty) == ("embedded", FACTS)
        outage = mirror_of(opened(hasty)).outage
        assert "ReadTimeout" in status(hasty).detail
        assert (walked(hasty)[1], mirror_of(opened(hasty)).outage) == (FACTS, outage)  # Not asked again.
        graphd.kill()
        gone = say(owner, "Dana", "knows", "Li")
        assert owner.recall("Who does Dana know?").results[0].id == gone
        assert owner.forget(gone, confirm=gone).outstanding == ()
        partial(push_graphs, opened(owner))()
        assert (status(owner).state, walked(owner)) == ("down", ("embedded", FACTS))
    finally:
        graphd.kill()
        graphd.start()
    converge(owner)
    assert walked(owner) == ("graphd", FACTS)


@pytest.mark.parametrize(
    ("token", "cause"), [(b"wrong", "GRAPHD_TOKEN_FILE"), (b"", "graph.token_file"), ("é".encode(), "graph")]
)
def test_a_bad_token_is_named_in_the_status(
    graphd, loaded_models, open_vault, monkeypatch, tmp_path, token, cause
):
    (tmp_path / "token").write_bytes(token)
    monkeypatch.setenv("MEMVAULT_GRAPH__TOKEN_FILE", str(tmp_path / "token"))
    vault = open_vault()
    say(vault, *FACTS[0])
    assert (walked(vault), status(vault).state) == (("embedded", FACTS[:1]), "down")
    assert cause in status(vault).detail


def test_graphd_needs_its_token_takes_only_numbers_and_adds_a_batch_once(graphd):
    with httpx2.Client(base_url=graphd.url, trust_env=False, timeout=60) as http:
        paths = [value for name, value in vars(wire).items() if name.endswith("_PATH")]
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            assert {http.post(path, headers=headers).status_code for path in paths} == {401}
        assert "memvault_request_seconds" in http.get("/metrics").text
        http.headers["Authorization"] = f"Bearer {graphd.token}"
        batch = {"graph": "g", "after": {}, "ends": [[1, 2], [2, -3]], "mark": "m"}
        for wrong in ({"graph": "'}) DELETE c //"}, {"ends": [["Dana", 2]]}, {"ends": [[2**63, 1]]}):
            assert http.post(wire.APPEND_PATH, json=batch | wrong).json()["error"]["code"] == "invalid_input"
        for _ in range(2):
            assert http.post(wire.APPEND_PATH, json=batch).json() == {"edges": 2, "mark": "m"}
        found = http.post(wire.NEIGHBOURS_PATH, json={"graph": "g", "entities": [2, 1]}).json()
        assert sorted(found["edges"]) == [0, 1]


def test_without_neo4j_graphd_is_alive_but_not_ready(graphd, tmp_path):
    alone = Graphd(graphd.neo4j, tmp_path)
    alone.environment["GRAPHD_NEO4J_URL"] = f"bolt://127.0.0.1:{free_port()}"
    alone.probe = "/health"
    with alone, httpx2.Client(base_url=alone.url, trust_env=False, timeout=60) as http:
        assert http.get("/ready").status_code == 503
        refusal = http.get(wire.GRAPHS_PATH, headers={"Authorization": f"Bearer {alone.token}"})
        assert "Neo4j cannot be reached" in refusal.json()["error"]["message"]


def test_graphd_does_not_start_without_a_token():
    environment = os.environ | {"GRAPHD_TOKEN_FILE": ""}
    done = subprocess.run(
        [sys.executable, "-m", "memvault_graphd"], env=environment, capture_output=True, text=True
    )
    assert (done.returncode, "GRAPHD_TOKEN_FILE is not set" in done.stderr) == (2, True)
