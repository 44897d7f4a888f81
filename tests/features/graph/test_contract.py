"""What the graph answers, whether it is walked in process or through graphd and Neo4j."""

import random
from datetime import UTC, datetime
from itertools import combinations, pairwise

import pytest

from memvault.client.local import LocalBackend
from memvault.errors import InvalidInput, NotFound
from memvault.features.graph.api import NEIGHBOURS, PATHS, TIMELINE
from memvault.features.graph.index import graph_in
from memvault.features.graph.mirror import push_graphs
from tests.support.graphs import agent_of, say, triples

pytestmark = pytest.mark.xdist_group("neo4j")  # Each worker would start its own.

CHAIN = [(subject, "knows", far) for subject, far in zip("ABCDEF", "BCDEFG", strict=True)]


@pytest.fixture(params=["embedded", "graphd"])
def owner(request, loaded_models, open_vault, monkeypatch):
    """The follower runs before each walk, and a walk that the other engine answered fails the test."""
    if request.param == "graphd":
        request.getfixturevalue("graphd")
    call = LocalBackend.call

    def call_when_current(backend, operation, asked):
        if operation not in (NEIGHBOURS, PATHS, TIMELINE):
            return call(backend, operation, asked)
        vault = backend.vault
        assert push_graphs(vault) > 0
        reply = call(backend, operation, asked)
        if len(graph_in(vault, vault.store.workspace_id(asked.workspace)).edges):
            assert reply.engine == request.param
        return reply

    monkeypatch.setattr(LocalBackend, "call", call_when_current)
    return open_vault()


def drawn(reply):
    return [path.drawn for path in reply.paths]


def test_a_walk_goes_three_hops_unless_told_and_five_at_most(owner):
    for fact in CHAIN:
        say(owner, *fact)
    assert triples(owner.neighbours("a")) == CHAIN[:3]
    assert [edge.hop for edge in owner.neighbours("D", hops=5).edges] == [1, 1, 2, 2, 3, 3]
    page = owner.neighbours("A", hops=5, offset=3, limit=1)
    assert (page.entity.name, triples(page), page.total) == ("A", CHAIN[3:4], 5)
    assert drawn(owner.paths("D", "A")) == ["D <-knows- C <-knows- B <-knows- A"]
    assert [len(owner.paths("A", far, hops=hops).paths) for far, hops in (("E", 3), ("F", 5))] == [0, 1]
    with pytest.raises(InvalidInput, match=r"hops: .* 5"):
        owner.neighbours("A", hops=6)
    with pytest.raises(InvalidInput, match="the same entity"):
        owner.paths("A", "a")


def test_an_edge_has_both_clocks_its_evidence_and_its_attestation(owner, clock):
    first = say(owner, "Dana", "works_at", "Acme", valid_from="2024-01-01")
    before = clock.advance(days=1)
    learned = clock.advance(days=1)
    say(owner, "Dana", "works_at", "Globex", valid_from="2026-02-01")
    owner.retract(say(owner, "Dana", "knows", "Nobody"))

    def employers(**times):
        return [edge.object.name for edge in owner.neighbours("Dana", **times).edges]

    assert employers() == ["Globex"]
    assert employers(as_of="2025-06-01") == employers(known_at=before) == ["Acme"]
    assert employers(as_of="2023-01-01") == []
    old, new = owner.timeline("Dana").edges
    assert (old.id, old.memory.valid_to) == (f"{first}.0", datetime(2026, 2, 1, tzinfo=UTC))
    assert (new.memory.valid_from, new.memory.recorded_at) == (old.memory.valid_to, learned)
    assert (old.subject.type, old.object.type) == ("person", "organisation")
    assert old.memory.citations[0].quote == "Dana works at Acme."
    assert old.attestation == owner.inspect(first).attestations[-1]
    assert agent_of(owner).timeline("Dana").edges[0].attestation is None


def test_a_path_is_explained_with_when_all_of_it_held(owner):
    say(owner, "Dana", "reports_to", "Omar", valid_from="2025-01-01")
    say(owner, "Omar", "lives_in", "Lyon", valid_from="2020-01-01", valid_to="2025-07-01")
    elsewhere = say(owner, "Li", "knows", "Bo")
    assert drawn(owner.paths("Dana", "Lyon")) == []
    [path] = owner.paths("Lyon", "Dana", as_of="2025-03-01").paths
    ids = [edge.id for edge in path.edges]
    assert owner.explain_path(*ids, as_of="2025-03-01") == path
    today = owner.explain_path(*ids)
    assert (path.holds, today.holds, today.status) == (True, False, "historical_only")
    assert [moment.date().isoformat() for moment in (today.valid_from, today.valid_to)] == [
        "2025-01-01",
        "2025-07-01",
    ]
    with pytest.raises(InvalidInput, match="not a path"):
        owner.explain_path(ids[0], f"{elsewhere}.0")
    for unknown in (f"{elsewhere}.1", elsewhere, "nonsense"):
        with pytest.raises(NotFound, match="no edge"):
            owner.explain_path(unknown)


def test_no_walk_passes_through_what_is_withheld_revoked_or_purged(owner):
    ids = [say(owner, *fact, sensitivity="high" if fact[0] == "B" else "low") for fact in CHAIN[:3]]
    agent = agent_of(owner, max_sensitivity="medium")
    assert (triples(agent.neighbours("A")), agent.neighbours("A").total) == (CHAIN[:1], 1)
    assert (drawn(agent.paths("A", "D")), triples(agent.timeline("B"))) == ([], CHAIN[:1])
    assert [each.edges for each in agent.entities().entities] == [1] * 4
    owner.revoke(ids[1])
    assert triples(owner.neighbours("A")) == triples(owner.timeline("B")) == CHAIN[:1]
    owner.revoke(ids[1], False)
    assert triples(owner.neighbours("A")) == CHAIN[:3]
    owner.forget(ids[1], confirm=ids[1])
    assert (triples(owner.neighbours("A")), triples(owner.neighbours("D"))) == (CHAIN[:1], CHAIN[2:3])


def test_workspaces_share_no_entity(owner):
    say(owner, *CHAIN[0])
    owner.workspace = "other"
    assert owner.neighbours("B").entity is None
    say(owner, *CHAIN[1])
    assert triples(owner.neighbours("B")) == CHAIN[1:2]


def test_wikilinks_and_tags_are_edges_that_follow_their_notes(owner, notes, clock):
    front = "---\ntags: [ops, on call]\n---\n"
    notes.write(
        "Deploy.md", f"{front}Runs on [[infra/Cluster#Nodes|k8s]] ![[a.png]]. #weekly `[[Code]] #no`\n"
    )
    notes.write("infra/Cluster.md", "Ask [[Dana]].\n")
    owner.import_paths(notes)
    tags = {("Deploy", "tagged", tag) for tag in ("#ops", "#on call", "#weekly")}
    links = {("Deploy", "links_to", "Cluster"), ("Cluster", "links_to", "Dana")}
    assert set(triples(owner.neighbours("deploy"))) == tags | links
    [edge] = owner.neighbours("Dana", hops=1).edges
    assert (edge.memory.citations[0].source, edge.subject.type) == ("notes/infra/Cluster.md", "note")
    assert set(triples(owner.neighbours("Deploy", relations=["links_to"]))) == links
    before = clock.advance(days=1)
    clock.advance(days=1)
    notes.write("infra/Cluster.md", "Ask [[Omar]].\n")
    owner.import_paths(notes)
    assert [len(owner.paths("#ops", name).paths) for name in ("Dana", "Omar")] == [0, 1]
    assert len(owner.paths("#ops", "Dana", as_of=before).paths) == 1


def test_an_alias_joins_entities_until_it_is_reverted_and_a_value_joins_none(owner):
    say(owner, "Shop", "uses", "PG")
    say(owner, "Postgres", "timeout", "5 minutes")
    say(owner, "Redis", "timeout", "5 minutes")
    ruling = owner.alias("PG", "Postgres")
    joined = [("Shop", "uses", "Postgres"), ("Postgres", "timeout", "5 minutes")]
    assert triples(owner.neighbours("Shop")) == joined
    assert (owner.neighbours("pg").entity.name, owner.entities().total) == ("Postgres", 3)
    owner.revert(ruling.id)
    assert triples(owner.neighbours("Shop")) == [("Shop", "uses", "PG")]


def test_a_name_is_only_ever_data(owner):
    names = ["x'}) DETACH DELETE n //", "$graph", "東京机房", "<b>C++</b>"]
    for subject, far in pairwise(names):
        say(owner, subject, "`]->() //", far)
    assert [entity.name for entity in owner.paths(names[0], names[-1]).paths[0].entities] == names


def test_walks_of_a_random_graph_agree_with_brute_force(owner):
    rng, names = random.Random(7), [f"N{number}" for number in range(12)]
    pairs = {pair: rng.random() < 0.75 for pair in rng.sample(list(combinations(names, 2)), 24)}
    for (subject, far), is_open in pairs.items():
        say(owner, subject, f"to_{far}", far, sensitivity="low" if is_open else "high")
    agent, visible = agent_of(owner, max_sensitivity="low"), [set(pair) for pair in pairs if pairs[pair]]

    def walks(path, hops):
        yield path
        for name in names if hops else ():
            if name not in path and {path[-1], name} in visible:
                yield from walks((*path, name), hops - 1)

    for start, goal, hops in zip(names, names[5:], (1, 2, 3, 4, 5, 3, 2), strict=False):
        within = {path[-1] for path in walks((start,), hops - 1)}
        found = [{subject, far} for subject, _, far in triples(agent.neighbours(start, hops=hops))]
        assert sorted(map(sorted, found)) == sorted(sorted(pair) for pair in visible if pair & within)
        paths = agent.paths(start, goal, hops=hops, limit=50).paths
        routes = [tuple(entity.name for entity in path.entities) for path in paths]
        assert sorted(routes) == sorted(path for path in walks((start,), hops) if path[-1] == goal)
        assert routes == sorted(routes, key=len)
