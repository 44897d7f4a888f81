"""What the graph costs, and what it adds to recall.

python -m bench.graph speed [--edges 100000] [--home DIR] [--graphd]
python -m bench.graph recall [--people 600] [--seed 1]
"""

import argparse
import os
import random
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from bench.graph_sets import Fact, Question, company, import_notes, linked, random_facts, write_claims
from memvault import Vault
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.features.graph.index import discard_graphs, graph_in
from memvault.features.graph.mirror import mirror_of
from tests.support.neo4j import Graphd, Neo4j
from tests.support.vaults import opened

EDGES_AN_ENTITY = 4
ROUNDS, WARMING_ROUNDS = 100, 100
RATIO_MAX = 10
POINTS_MIN = 15
LOCAL, WITH_GRAPH = ["local"], ["local", "graph"]


def speed(options: argparse.Namespace, scratch: Path) -> bool:
    facts, home = (
        random_facts(options.edges, options.edges // EDGES_AN_ENTITY),
        options.home or scratch / "home",
    )
    if not home.exists():
        with Vault(home) as vault:
            write_claims(opened(vault), vault.workspace, facts)
    with _graphd(scratch) if options.graphd else nullcontext(), Vault(home) as vault:
        inner = opened(vault)
        workspace = inner.store.workspace_id(vault.workspace)
        if options.graphd:
            print(f"filling Neo4j: {_seconds(_fill_neo4j, inner):.1f} s")
        else:
            discard_graphs(inner)
            started = time.process_time()
            graph_in(inner, workspace)
            print(f"enrichment from nothing: {time.process_time() - started:.1f} s of CPU")
        assert len(graph_in(inner, workspace).edges) == options.edges
        return _time_queries(vault, facts, "graphd" if options.graphd else "embedded") <= RATIO_MAX


def _fill_neo4j(vault: OpenVault) -> None:
    assert mirror_of(vault)
    while not mirror_of(vault).push(workspace_names(vault)):
        pass


@contextmanager
def _graphd(scratch: Path) -> Iterator[None]:
    with Neo4j(scratch / "neo4j", heap="1g", quick_start=False) as neo4j, Graphd(neo4j, scratch) as graphd:
        # A slow answer must count, rather than be replaced by one from this process.
        os.environ.update(graphd.settings, MEMVAULT_GRAPH__TIMEOUT_SECONDS="60")
        yield


def _time_queries(vault: Vault, facts: list[Fact], engine: str) -> float:
    """In turns, so that a busy machine slows each alike. Returns the worse ratio of the two walks."""
    rng, taken, reached = random.Random(2), defaultdict(list), []

    def neighbours(fact: Fact) -> None:
        reply = vault.neighbours(fact.subject, hops=3)
        assert reply.engine == engine, f"{reply.engine} answered"
        reached.append(reply.total)

    queries: dict[str, Callable[[Fact], object]] = {
        "plain recall": lambda fact: vault.recall(f"Where does {fact.subject} live?", engines=LOCAL),
        "neighbours, 3 hops": neighbours,
        "paths, 3 hops": lambda fact: vault.paths(fact.subject, fact.value, hops=3),
        "entities": lambda fact: vault.entities(),
        "recall with the graph": lambda fact: vault.recall(
            f"Where does {fact.subject} live?", engines=WITH_GRAPH
        ),
    }
    for fact in rng.sample(facts, WARMING_ROUNDS + ROUNDS):
        for name, query in queries.items():
            taken[name].append(_seconds(query, fact))
    medians = {name: statistics.median(each[WARMING_ROUNDS:]) for name, each in taken.items()}
    ratios = {name: median / medians["plain recall"] for name, median in medians.items()}
    print(f"{engine}: three hops reach a median of {statistics.median(reached):.0f} edges")
    for name, median in medians.items():
        p95 = statistics.quantiles(taken[name][WARMING_ROUNDS:], n=20)[-1]
        print(f"  {name:24} p50 {1e3 * median:6.1f} ms  p95 {1e3 * p95:6.1f} ms  {ratios[name]:5.1f} times")
    return max(ratios["neighbours, 3 hops"], ratios["paths, 3 hops"])


def _seconds(action: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def recall(options: argparse.Namespace, scratch: Path) -> bool:
    facts, questions = company(options.seed, options.people)
    print(f"{len(facts):,} facts, {len(questions)} questions; the share whose answer is among 10 results")
    with Vault(scratch / "home", workspace="claims") as vault:
        write_claims(opened(vault), vault.workspace, facts)
        vault.run_jobs()
        gains = [_score(vault, questions, lambda fact: fact.sentence)]
    with Vault(scratch / "home", workspace="notes") as vault:
        import_notes(vault, scratch / "notes", facts)
        gains.append(_score(vault, questions, linked))
    return min(gains) >= POINTS_MIN


def _score(vault: Vault, questions: list[Question], text_of: Callable[[Fact], str]) -> float:
    """Returns the points gained on all questions of more than one hop."""
    found = defaultdict(list)
    print(f"{vault.workspace}: {vault.entities().total:,} entities")
    for question in questions:
        answer, hops = text_of(question.chain[-1]), len(question.chain)
        replies = (vault.recall(question.text, limit=10, engines=engines) for engines in (LOCAL, WITH_GRAPH))
        outcome = [any(result.text == answer for result in reply.results) for reply in replies]
        found[f"{hops} hop(s), {'other' if question.is_paraphrased else 'same'} words"].append(outcome)
        found["all of 2 or 3 hops"] += [outcome] if hops > 1 else []
    for kind, outcomes in sorted(found.items()):
        without, with_graph = (100 * statistics.mean(column) for column in zip(*outcomes, strict=True))
        print(f"  {kind:24} {len(outcomes):4}  without {without:5.1f}  with {with_graph:5.1f}")
    return with_graph - without


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", choices=("speed", "recall"))
    parser.add_argument("--edges", type=int, default=100_000)
    parser.add_argument("--home", type=Path, help="keep the large vault here, for another run")
    parser.add_argument("--graphd", action="store_true", help="through graphd and a real Neo4j")
    parser.add_argument("--people", type=int, default=600)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    os.environ["MEMVAULT_PAGES__ENABLED"] = "false"
    with tempfile.TemporaryDirectory() as scratch:
        is_met = (speed if options.benchmark == "speed" else recall)(options, Path(scratch))
    raise SystemExit(0 if is_met else "The target is missed.")


if __name__ == "__main__":
    main()
